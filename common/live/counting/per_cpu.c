/* The back end of counting on whole CPUs: their events, hotplug, and their rings as one stream. */

#include "back_ends.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"
#include "cpu_counters.h"
#include "engine/ring_merge.h"
#include "live/wakeups.h"
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

/* A virtual CPU may be away for long. Its open slice becomes a gap after this. */
#define END_TIMEOUT_NS (200 * NS_PER_MS)
#define END_STEP_NS (5 * NS_PER_MS)
/* Without naps, a thousand CPUs would wake us thousands of times a second. */
#define NAP_NS_PER_CPU (20 * NS_PER_US)
/* A shorter one would cost as much as the wake-up that it saves. */
#define SHORTEST_NAP_NS (200 * NS_PER_US)
/* While no task starts or ends, and so an alarm would tell. */
#define QUIET_POLL_NS WAKEUP_BEAT_NS
/* After an alarm, polling takes its place for this long, which spares a stream of forks its cost.
 */
#define ALARM_REST_NS (40 * NS_PER_MS)

struct per_cpu {
	struct counting base;
	struct rate_limits rate_limits;
	ARRAY(struct cpu_counters *) cpus;
	ARRAY(uint64_t) switch_rates;
	struct ring_merge merge;
	uint64_t end_ns;
	uint64_t alarms_due_ns; /* when they are to be set; 0 while they are */
	bool idle_hides_tasks, cpus_changed, was_reopened;
	bool missed_a_cpu; /* it was offline, and the topology may never show that */
};

static struct per_cpu *per_cpu_of(struct counting *counting)
{
	return (struct per_cpu *)counting;
}

static bool is_wanted(const struct per_cpu *per_cpu, int cpu)
{
	return per_cpu->base.options.live->with_isolated_cpus ||
	       !idset_has(&per_cpu->base.options.machine->topology.isolated, cpu);
}

static void free_cpu(struct cpu_counters *cpu)
{
	cpu_counters_close(cpu);
	free(cpu);
}

static int add_cpu(struct per_cpu *per_cpu, int cpu, size_t ring_bytes)
{
	struct cpu_counters *added = emalloc(sizeof(*added));
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET,
				      .data.u32 = WAKEUP_FIRST_CPU + (uint32_t)cpu };
	int rc = cpu_counters_open(added, cpu, machine_plan_for(per_cpu->base.options.machine, cpu),
				   &per_cpu->rate_limits, ring_bytes);

	if (!rc && epoll_ctl(per_cpu->base.options.epoll_fd, EPOLL_CTL_ADD,
			     added->events[EVENT_PLAIN_SWITCH].fd, &wakeup))
		rc = -errno;
	if (rc < 0) {
		free_cpu(added);
		per_cpu->missed_a_cpu |= rc == -ENODEV;
		return rc;
	}
	array_append(&per_cpu->cpus, added);
	array_reserve(&per_cpu->switch_rates, per_cpu->cpus.count);
	return 0;
}

static void remove_all_cpus(struct per_cpu *per_cpu)
{
	array_for_each(cpu, &per_cpu->cpus)
		free_cpu(*cpu);
	per_cpu->cpus.count = 0;
}

static size_t descriptors_for(const struct per_cpu *per_cpu, int cpu)
{
	unsigned int counters = machine_plan_for(per_cpu->base.options.machine, cpu)->counters;

	return counters ? (size_t)__builtin_popcount(counters) + 3 : 2;
}

static int add_all_cpus(struct per_cpu *per_cpu)
{
	idset_for_each(cpu, &per_cpu->base.options.machine->topology.online) {
		int rc = is_wanted(per_cpu, cpu)
				 ? add_cpu(per_cpu, cpu, per_cpu->rate_limits.ring_bytes)
				 : 0;

		/* ENODEV: it has just gone offline. */
		if (rc < 0 && rc != -ENODEV) {
			remove_all_cpus(per_cpu);
			return rc;
		}
	}
	return 0;
}

static int open_all_cpus(struct per_cpu *per_cpu)
{
	struct machine *machine = per_cpu->base.options.machine;
	struct feature *feature = &machine->features[FEATURE_SYSTEM_WIDE];
	size_t descriptors = 0, page = (size_t)getpagesize();
	int rc;

	idset_for_each(cpu, &machine->topology.online)
		descriptors += is_wanted(per_cpu, cpu) ? descriptors_for(per_cpu, cpu) : 0;
	if (descriptors_reserve(&machine->root, descriptors) < 0) {
		feature_deny(feature, CAUSE_RESTRICTED, "raise ulimit -Hn",
			     "%zu perf events exceed the limit on open files", descriptors);
		return -EMFILE;
	}
	per_cpu->rate_limits.ring_bytes = MAX(per_cpu->rate_limits.ring_bytes, page);
	while ((rc = add_all_cpus(per_cpu)) == -EPERM && per_cpu->rate_limits.ring_bytes > page)
		per_cpu->rate_limits.ring_bytes /= 2;
	if (rc == -EPERM)
		feature_deny(feature, CAUSE_RESTRICTED,
			     "raise ulimit -l or kernel.perf_event_mlock_kb",
			     "no locked memory is left for perf rings");
	else if (rc < 0)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN, "see numatop doctor",
			     "cannot open perf events on every CPU: %s", strerror(-rc));
	else
		log_write(LOG_EVENTS, "watching %zu CPUs, with rings of %zu KiB",
			  per_cpu->cpus.count, (size_t)(per_cpu->rate_limits.ring_bytes / KIB));
	return rc;
}

static void start_cpu(const struct per_cpu *per_cpu, struct cpu_counters *cpu)
{
	cpu_counters_start(cpu, per_cpu->base.options.tasks);
	cpu->attribution.node = topology_node_of(&per_cpu->base.options.machine->topology, cpu->id);
}

static void start(struct counting *counting)
{
	struct per_cpu *per_cpu = per_cpu_of(counting);

	array_for_each(cpu, &per_cpu->cpus)
		start_cpu(per_cpu, *cpu);
}

static void release(struct counting *counting)
{
	struct per_cpu *per_cpu = per_cpu_of(counting);

	remove_all_cpus(per_cpu);
	array_free(&per_cpu->cpus);
	array_free(&per_cpu->switch_rates);
	ring_merge_free(&per_cpu->merge);
}

static void take_record(const struct record *record, void *ring_context)
{
	struct cpu_counters *cpu = ring_context;

	if (record->kind != RECORD_SAMPLE)
		tasks_apply(cpu->attribution.tasks, record);
	cpu_counters_feed(cpu, record);
}

static uint64_t drain(struct per_cpu *per_cpu, uint64_t latest_ns)
{
	uint64_t now_ns = monotonic_ns();

	now_ns = MIN(now_ns, latest_ns);
	array_for_each(cpu, &per_cpu->cpus)
		ring_merge_add(&per_cpu->merge, &(*cpu)->ring, CPU_SAMPLE_TYPE,
			       (*cpu)->attribution.node, *cpu);
	ring_merge_drain(&per_cpu->merge, now_ns, take_record);
	return now_ns;
}

/* The kernel wakes us for each watermark's worth of records, even if they have been read since. */
static bool is_filling(struct per_cpu *per_cpu, int cpu)
{
	/* Unless CPUs are left out or were added, it is at its own number. */
	for (size_t i = MIN((size_t)cpu + 1, per_cpu->cpus.count); i--;)
		if (per_cpu->cpus.items[i]->id == cpu)
			return cpu_counters_is_filling(per_cpu->cpus.items[i]);
	return true;
}

/* Drains the rings, and adapts each CPU to what came. Returns whether all are exact. */
static bool adapt_cpus(struct per_cpu *per_cpu)
{
	uint64_t now_ns = drain(per_cpu, UINT64_MAX), limit;
	bool all_exact = true;

	for (size_t i = 0; i < per_cpu->cpus.count; i++) {
		cpu_counters_measure(per_cpu->cpus.items[i], now_ns);
		per_cpu->switch_rates.items[i] = per_cpu->cpus.items[i]->switch_rate;
	}
	limit = rate_limits_switch_limit(&per_cpu->rate_limits, per_cpu->switch_rates.items,
					 per_cpu->cpus.count);
	array_for_each(cpu, &per_cpu->cpus) {
		cpu_counters_adapt(*cpu, limit, now_ns);
		all_exact &= !cpu_counters_is_statistical(*cpu);
	}
	return all_exact;
}

/* After a wake-up that was for nothing, further ones wait a little. */
static bool needs_poll(struct counting *counting, const struct epoll_event *woken, int count,
		       uint64_t max_nap_ns)
{
	struct per_cpu *per_cpu = per_cpu_of(counting);
	struct timespec nap = timespec_of(MIN(per_cpu->cpus.count * NAP_NS_PER_CPU, max_nap_ns));

	for (int i = 0; i < count; i++)
		if (woken[i].data.u32 >= WAKEUP_FIRST_CPU &&
		    is_filling(per_cpu, (int)(woken[i].data.u32 - WAKEUP_FIRST_CPU)))
			return true;
	if (per_cpu->rate_limits.precision != PRECISION_HIGH && ns_of(nap) >= SHORTEST_NAP_NS)
		nanosleep(&nap, NULL);
	return false;
}

/* A CPU whose alarm does not open keeps the polling eager. */
static void set_alarms(struct per_cpu *per_cpu)
{
	const struct counting_options *options = &per_cpu->base.options;
	size_t missing = 0;
	bool has_room;

	array_for_each(cpu, &per_cpu->cpus)
		missing += !(*cpu)->has_tried_alarm;
	has_room = missing && !descriptors_reserve(&options->machine->root, missing);
	array_for_each(cpu, &per_cpu->cpus) {
		if (has_room && !(*cpu)->has_tried_alarm)
			birth_alarm_open(&(*cpu)->alarm, (*cpu)->id, options->epoll_fd);
		(*cpu)->has_tried_alarm = true;
		birth_alarm_set(&(*cpu)->alarm);
	}
}

/* Whether an alarm will tell of every task that the drain which has just ended did not see. */
static bool is_quiet(struct per_cpu *per_cpu, uint64_t now_ns)
{
	if (per_cpu->alarms_due_ns) {
		if (now_ns >= per_cpu->alarms_due_ns) {
			set_alarms(per_cpu);
			per_cpu->alarms_due_ns = 0;
		}
		return false;
	}
	array_for_each(cpu, &per_cpu->cpus)
		if (birth_alarm_has_rung(&(*cpu)->alarm))
			per_cpu->alarms_due_ns = now_ns + ALARM_REST_NS;
	return !per_cpu->alarms_due_ns;
}

static struct counting_poll poll_rings(struct counting *counting, uint64_t now_ns)
{
	const struct live_options *live = counting->options.live;
	struct counting_poll result = { .is_busy = !adapt_cpus(per_cpu_of(counting)) };

	if (live->request.needs & NEED_GROUPS) {
		uint64_t every_ns = live->identify_ns;

		if (!every_ns)
			every_ns = is_quiet(per_cpu_of(counting), now_ns) ? QUIET_POLL_NS
									  : EAGER_POLL_NS;
		result.deadline_ns = next_multiple_ns(now_ns, every_ns);
	}
	return result;
}

static void coalesce(struct counting *counting, const struct idmap *heirs)
{
	array_for_each(cpu, &per_cpu_of(counting)->cpus)
		attribution_coalesce(&(*cpu)->attribution, heirs);
}

static bool has_live_events(const struct per_cpu *per_cpu, int cpu)
{
	array_for_each(known, &per_cpu->cpus)
		if ((*known)->id == cpu && !(*known)->is_dead)
			return true;
	return false;
}

/* Opens events on the CPUs that lack them. */
static void add_missing_cpus(struct per_cpu *per_cpu)
{
	const struct machine *machine = per_cpu->base.options.machine;

	per_cpu->missed_a_cpu = false;
	array_for_each(cpu, &per_cpu->cpus) {
		if (!(*cpu)->is_dead && !idset_has(&machine->topology.online, (*cpu)->id))
			cpu_counters_abandon(*cpu);
	}
	idset_for_each(cpu, &machine->topology.online) {
		size_t ring_bytes = per_cpu->rate_limits.ring_bytes;
		int rc;

		if (!is_wanted(per_cpu, cpu) || has_live_events(per_cpu, cpu))
			continue;
		descriptors_reserve(&machine->root, descriptors_for(per_cpu, cpu));
		while ((rc = add_cpu(per_cpu, cpu, ring_bytes)) == -EPERM &&
		       ring_bytes > (size_t)getpagesize())
			ring_bytes /= 2;
		log_write(LOG_EVENTS, "CPU %d came online: %s", cpu, strerror(-rc));
		per_cpu->cpus_changed = true;
		if (rc < 0)
			continue;
		start_cpu(per_cpu, per_cpu->cpus.items[per_cpu->cpus.count - 1]);
		per_cpu->base.cpus_have_changed = true;
	}
}

static void follow_cpus(struct counting *counting)
{
	add_missing_cpus(per_cpu_of(counting));
	counting->cpus_have_changed = true;
}

static void follow_plans(struct counting *counting)
{
	struct per_cpu *per_cpu = per_cpu_of(counting);

	array_for_each(cpu, &per_cpu->cpus)
		cpu_counters_stop(*cpu);
	drain(per_cpu, UINT64_MAX);
	per_cpu->was_reopened = true;
	follow_cpus(counting);
}

/* In small steps, so that if we are stopped here, that time goes to the next interval. */
static void wait_for_owners(struct per_cpu *per_cpu)
{
	for (uint64_t drained_ns = per_cpu->end_ns;;) {
		bool all_ready = true;

		drained_ns = drain(per_cpu, drained_ns + END_STEP_NS);
		array_for_each(cpu, &per_cpu->cpus)
			all_ready &= cpu_counters_can_end_interval(*cpu);
		if (all_ready || drained_ns > per_cpu->end_ns + END_TIMEOUT_NS)
			return;
		usleep(1200);
	}
}

/* A CPU that left and came back has two sets of events. The kernel's account goes to the first. */
static void close_attribution(struct per_cpu *per_cpu, struct cpu_counters *cpu,
			      struct frame *frame, struct cpu_time kernel_time)
{
	const struct platform *platform = per_cpu->base.options.machine->platform;
	/* Not the topology's, where an offline CPU is in no node. */
	int node = cpu->attribution.node;

	if (idset_has(&per_cpu->base.covered, cpu->id))
		kernel_time = (struct cpu_time){ 0 };
	else if (cpu->is_dead && !kernel_time.is_known)
		kernel_time.is_known = true;
	attribution_close_interval(&cpu->attribution,
				   &(struct attribution_close){ node, frame_find_node(frame, node),
								kernel_time,
								per_cpu->idle_hides_tasks });
	frame->samples += cpu->seen.samples;
	frame->lost += cpu->seen.lost;
	frame->task_counters |= cpu->attribution.counters;
	frame->node_counters |= cpu->attribution.counters;
	idset_add(&per_cpu->base.covered, cpu->id);
	if (cpu->seen.was_contended && platform->sampler_needs_rma_counter)
		notes_add(&frame->notes, NOTE_SAMPLER_SHARES_COUNTER, .subject = platform->title);
	else if (cpu->seen.was_contended)
		notes_add(&frame->notes, NOTE_COUNTERS_CONTENDED);
	if (cpu->seen.was_throttled)
		notes_add(&frame->notes, NOTE_COUNTERS_THROTTLED);
}

/* It also replaces the events that a CPU has lost by going offline, if only for a moment. */
static void credit_cpus(struct per_cpu *per_cpu, struct frame *frame)
{
	const struct cpu_times *before = &per_cpu->base.previous, *after = &per_cpu->base.latest;
	int statistical_cpus = 0;
	size_t kept = 0;

	wait_for_owners(per_cpu);
	per_cpu->base.covered.count = 0;
	array_for_each(entry, &per_cpu->cpus) {
		struct cpu_counters *cpu = *entry;

		cpu_counters_end_interval(cpu);
		close_attribution(per_cpu, cpu, frame, cpu_time_between(before, after, cpu->id));
		statistical_cpus += cpu->seen.was_statistical;
		cpu->seen = (struct cpu_events_seen){ 0 };
		if (cpu->is_dead)
			free_cpu(cpu);
		else
			per_cpu->cpus.items[kept++] = cpu;
	}
	frame->statistical_cpus = MAX(frame->statistical_cpus, statistical_cpus);
	if (per_cpu->was_reopened)
		notes_add(&frame->notes, NOTE_KVM_RELOADED);
	else if (per_cpu->cpus_changed || kept < per_cpu->cpus.count)
		notes_add(&frame->notes, NOTE_HOTPLUG);
	per_cpu->cpus_changed = per_cpu->was_reopened = false;
	if (kept < per_cpu->cpus.count || per_cpu->missed_a_cpu) {
		per_cpu->cpus.count = kept;
		add_missing_cpus(per_cpu);
	}
}

static int take_readings(struct counting *counting, struct frame *frame)
{
	struct per_cpu *per_cpu = per_cpu_of(counting);

	array_for_each(cpu, &per_cpu->cpus)
		cpu_counters_take_reading(*cpu);
	per_cpu->end_ns = monotonic_ns();
	counting_read_cpu_times(counting, frame);
	credit_cpus(per_cpu, frame);
	return counting->reads_proc ? counting_credit_from_proc(counting, frame) : 0;
}

/* Forks and exits may be among the lost records. */
static int settle(struct counting *counting, struct frame *frame)
{
	return frame->lost && !counting->reads_proc ? counting_scan(counting, SCAN_LIST) : 0;
}

static const struct counting_ops per_cpu_ops = {
	.access = ACCESS_SYSTEM,
	.start = start,
	.release = release,
	.needs_poll = needs_poll,
	.poll = poll_rings,
	.follow_cpus = follow_cpus,
	.follow_plans = follow_plans,
	.coalesce = coalesce,
	.take_readings = take_readings,
	.settle = settle,
};

struct counting *per_cpu_open(const struct counting_options *options)
{
	const struct machine *machine = options->machine;
	struct per_cpu *per_cpu = ecalloc(1, sizeof(*per_cpu));

	per_cpu->base = (struct counting){ &per_cpu_ops, *options };
	if (!options->live->with_isolated_cpus && idset_size(&machine->topology.isolated)) {
		per_cpu->base.reads_proc = true;
		per_cpu->base.proc_cpus = &machine->topology.isolated;
	}
	per_cpu->rate_limits =
		rate_limits_for(options->live->precision, idset_size(&machine->topology.online));
	per_cpu->idle_hides_tasks = task_ids_hide_others(&machine->root);
	per_cpu->merge.has_samples = true;
	per_cpu->merge.clock_offset_ns = task_clock_offset_ns(&machine->root);
	if (!open_all_cpus(per_cpu))
		return &per_cpu->base;
	counting_close(&per_cpu->base);
	return NULL;
}
