#include "live/counting/per_cpu.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/util.h"
#include "cpu_counters.h"
#include "engine/ring_merge.h"
#include "live/wakeups.h"
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

/* A virtual CPU may be away for long. Its open slice becomes a gap after this. */
#define CUT_TIMEOUT_NS (200 * NS_PER_MS)
#define CUT_STEP_NS (5 * NS_PER_MS)
/* Without naps, a thousand CPUs would wake us thousands of times a second. */
#define NAP_NS_PER_CPU (20 * NS_PER_US)

struct per_cpu {
	struct per_cpu_options options;
	struct rate_limits rate_limits;
	ARRAY(struct cpu_counters *) cpus;
	ARRAY(uint64_t) switch_rates;
	struct ring_merge merge;
	struct idset covered;
	uint64_t late_watches, cut_ns;
	bool idle_hides_tasks, cpus_changed, was_reopened;
	bool missed_a_cpu; /* it was offline, and the topology may never show that */
};

static bool is_wanted(const struct per_cpu *watch, int cpu)
{
	return watch->options.with_isolated_cpus ||
	       !idset_has(&watch->options.machine->topology.isolated, cpu);
}

static void free_cpu(struct cpu_counters *cpu)
{
	if (cpu)
		cpu_counters_close(cpu);
	free(cpu);
}

static int add_cpu(struct per_cpu *watch, int cpu, size_t ring_bytes)
{
	struct cpu_counters *added = memory_noted(malloc(sizeof(*added)));
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET,
				      .data.u32 = WAKEUP_FIRST_CPU + (uint32_t)cpu };
	int rc = -ENOMEM;

	if (added)
		rc = cpu_counters_open(added, cpu, machine_plan_for(watch->options.machine, cpu),
				       &watch->rate_limits, ring_bytes);
	if (!rc && epoll_ctl(watch->options.epoll_fd, EPOLL_CTL_ADD,
			     added->events[EVENT_PLAIN_SWITCH].fd, &wakeup))
		rc = -errno;
	if (!rc && (!array_reserve(&watch->switch_rates, watch->cpus.count + 1) ||
		    !ring_merge_reserve(&watch->merge, watch->cpus.count + 1) ||
		    !array_append(&watch->cpus, added)))
		rc = -ENOMEM;
	if (rc < 0)
		free_cpu(added);
	watch->missed_a_cpu |= rc == -ENODEV;
	return rc;
}

static void remove_all_cpus(struct per_cpu *watch)
{
	array_for_each(cpu, &watch->cpus)
		free_cpu(*cpu);
	watch->cpus.count = 0;
}

static size_t descriptors_for(const struct per_cpu *watch, int cpu)
{
	unsigned int counters = machine_plan_for(watch->options.machine, cpu)->counters;

	return counters ? (size_t)__builtin_popcount(counters) + 3 : 2;
}

static int add_all_cpus(struct per_cpu *watch)
{
	idset_for_each(cpu, &watch->options.machine->topology.online) {
		int rc = is_wanted(watch, cpu) ? add_cpu(watch, cpu, watch->rate_limits.ring_bytes)
					       : 0;

		/* ENODEV: it has just gone offline. */
		if (rc < 0 && rc != -ENODEV) {
			remove_all_cpus(watch);
			return rc;
		}
	}
	return 0;
}

static int open_all_cpus(struct per_cpu *watch, struct error *err)
{
	const struct machine *machine = watch->options.machine;
	size_t descriptors = 0, page = (size_t)getpagesize();
	int rc;

	idset_for_each(cpu, &machine->topology.online)
		descriptors += is_wanted(watch, cpu) ? descriptors_for(watch, cpu) : 0;
	if (descriptors_reserve(&machine->root, descriptors) < 0)
		return error_set(err, -EMFILE,
				 "%zu perf events exceed the limit on open files; raise ulimit -Hn",
				 descriptors);
	watch->rate_limits.ring_bytes = MAX(watch->rate_limits.ring_bytes, page);
	while ((rc = add_all_cpus(watch)) == -EPERM && watch->rate_limits.ring_bytes > page)
		watch->rate_limits.ring_bytes /= 2;
	if (rc == -EPERM)
		return error_set(err, rc,
				 "no locked memory is left for perf rings; raise ulimit -l or "
				 "kernel.perf_event_mlock_kb");
	if (rc < 0)
		return error_errno(err, rc, "cannot open perf events on every CPU");
	log_write(LOG_EVENTS, "watching %zu CPUs, with rings of %zu KiB", watch->cpus.count,
		  (size_t)(watch->rate_limits.ring_bytes / KIB));
	return 0;
}

int per_cpu_open(struct per_cpu **out, const struct per_cpu_options *options, struct error *err)
{
	struct per_cpu *watch = memory_noted(calloc(1, sizeof(*watch)));
	int rc;

	if (!watch)
		return error_no_memory(err);
	watch->options = *options;
	watch->merge.has_samples = true;
	watch->rate_limits =
		rate_limits_for(options->precision, idset_size(&options->machine->topology.online));
	watch->idle_hides_tasks = task_ids_hide_others(&options->machine->root);
	watch->merge.clock_offset_ns = task_clock_offset_ns(&options->machine->root);
	rc = open_all_cpus(watch, err);
	if (rc < 0)
		per_cpu_close(watch);
	else
		*out = watch;
	return rc;
}

static void start_cpu(const struct per_cpu *watch, struct cpu_counters *cpu)
{
	cpu_counters_start(cpu, watch->options.tasks);
	cpu->attribution.node = topology_node_of(&watch->options.machine->topology, cpu->cpu);
}

void per_cpu_start(struct per_cpu *watch)
{
	array_for_each(cpu, &watch->cpus)
		start_cpu(watch, *cpu);
}

void per_cpu_close(struct per_cpu *watch)
{
	if (!watch)
		return;
	remove_all_cpus(watch);
	array_free(&watch->cpus);
	array_free(&watch->switch_rates);
	array_free(&watch->covered);
	ring_merge_free(&watch->merge);
	free(watch);
}

static void take_record(const struct record *record, void *ring_context)
{
	struct cpu_counters *cpu = ring_context;

	if (record->kind != RECORD_SAMPLE)
		tasks_apply(cpu->attribution.tasks, record);
	cpu_counters_feed(cpu, record);
}

static uint64_t drain(struct per_cpu *watch, uint64_t latest_ns)
{
	uint64_t now_ns = monotonic_ns();

	now_ns = MIN(now_ns, latest_ns);
	array_for_each(cpu, &watch->cpus)
		ring_merge_add(&watch->merge, &(*cpu)->ring, CPU_SAMPLE_TYPE,
			       (*cpu)->attribution.node, *cpu);
	ring_merge_drain(&watch->merge, now_ns, take_record);
	return now_ns;
}

bool per_cpu_is_filling(struct per_cpu *watch, int cpu)
{
	/* Unless CPUs are left out or were added, it is at its own number. */
	for (size_t i = MIN((size_t)cpu + 1, watch->cpus.count); i--;)
		if (watch->cpus.items[i]->cpu == cpu)
			return cpu_counters_is_filling(watch->cpus.items[i]);
	return true;
}

uint64_t per_cpu_nap_ns(const struct per_cpu *watch)
{
	return watch->rate_limits.precision == PRECISION_HIGH ? 0
							      : watch->cpus.count * NAP_NS_PER_CPU;
}

bool per_cpu_poll(struct per_cpu *watch)
{
	uint64_t now_ns = drain(watch, UINT64_MAX), limit;
	bool all_exact = true;

	for (size_t i = 0; i < watch->cpus.count; i++) {
		cpu_counters_measure(watch->cpus.items[i], now_ns);
		watch->switch_rates.items[i] = watch->cpus.items[i]->switch_rate;
	}
	limit = rate_limits_switch_limit(&watch->rate_limits, watch->switch_rates.items,
					 watch->cpus.count);
	array_for_each(cpu, &watch->cpus) {
		cpu_counters_adapt(*cpu, limit, now_ns);
		all_exact &= !cpu_counters_is_statistical(*cpu);
	}
	return all_exact;
}

void per_cpu_coalesce(struct per_cpu *watch, const struct idmap *heirs)
{
	array_for_each(cpu, &watch->cpus)
		attribution_coalesce(&(*cpu)->attribution, heirs);
}

static bool has_live_watch(const struct per_cpu *watch, int cpu)
{
	array_for_each(known, &watch->cpus)
		if ((*known)->cpu == cpu && !(*known)->is_dead)
			return true;
	return false;
}

void per_cpu_follow_cpus(struct per_cpu *watch)
{
	const struct machine *machine = watch->options.machine;

	watch->missed_a_cpu = false;
	array_for_each(cpu, &watch->cpus) {
		if (!(*cpu)->is_dead && !idset_has(&machine->topology.online, (*cpu)->cpu))
			cpu_counters_abandon(*cpu);
	}
	idset_for_each(cpu, &machine->topology.online) {
		size_t ring_bytes = watch->rate_limits.ring_bytes;
		int rc;

		if (!is_wanted(watch, cpu) || has_live_watch(watch, cpu))
			continue;
		descriptors_reserve(&machine->root, descriptors_for(watch, cpu));
		while ((rc = add_cpu(watch, cpu, ring_bytes)) == -EPERM &&
		       ring_bytes > (size_t)getpagesize())
			ring_bytes /= 2;
		log_write(LOG_EVENTS, "CPU %d came online: %s", cpu, strerror(-rc));
		watch->cpus_changed = true;
		if (rc < 0)
			continue;
		start_cpu(watch, watch->cpus.items[watch->cpus.count - 1]);
		watch->late_watches++;
	}
}

void per_cpu_reopen(struct per_cpu *watch)
{
	array_for_each(cpu, &watch->cpus)
		cpu_counters_stop(*cpu);
	drain(watch, UINT64_MAX);
	watch->was_reopened = true;
	per_cpu_follow_cpus(watch);
}

uint64_t per_cpu_late_watches(const struct per_cpu *watch)
{
	return watch->late_watches;
}

/* In small steps, so that if we are stopped here, that time goes to the next interval. */
static void wait_for_owners(struct per_cpu *watch)
{
	for (uint64_t drained_ns = watch->cut_ns;;) {
		bool all_ready = true;

		drained_ns = drain(watch, drained_ns + CUT_STEP_NS);
		array_for_each(cpu, &watch->cpus)
			all_ready &= cpu_counters_cut_is_ready(*cpu);
		if (all_ready || drained_ns > watch->cut_ns + CUT_TIMEOUT_NS)
			return;
		usleep(1200);
	}
}

static int add_notes(struct frame *frame, const struct cpu_events_seen *seen)
{
	int rc = 0;

	if (seen->was_contended)
		rc = (notes_add(&frame->notes, NOTE_COUNTERS_CONTENDED), 0);
	if (!rc && seen->was_throttled)
		rc = (notes_add(&frame->notes, NOTE_COUNTERS_THROTTLED), 0);
	return rc;
}

/* A CPU that left and came back has two watches. The kernel's account goes to the first. */
static int close_attribution(struct per_cpu *watch, struct cpu_counters *cpu, struct frame *frame,
			     struct cpu_time kernel_time)
{
	/* Not the topology's, where an offline CPU is in no node. */
	int node = cpu->attribution.node;

	if (idset_has(&watch->covered, cpu->cpu))
		kernel_time = (struct cpu_time){ 0 };
	else if (cpu->is_dead && !kernel_time.is_known)
		kernel_time.is_known = true;
	attribution_close_interval(&cpu->attribution,
				   &(struct attribution_close){ node, frame_find_node(frame, node),
								kernel_time,
								watch->idle_hides_tasks });
	frame->samples += cpu->seen.samples;
	frame->lost += cpu->seen.lost;
	frame->task_counters |= cpu->attribution.counters;
	frame->node_counters |= cpu->attribution.counters;
	return idset_add(&watch->covered, cpu->cpu) ?: add_notes(frame, &cpu->seen);
}

void per_cpu_begin_cut(struct per_cpu *watch)
{
	array_for_each(cpu, &watch->cpus)
		cpu_counters_begin_cut(*cpu);
	watch->cut_ns = monotonic_ns();
}

int per_cpu_end_cut(struct per_cpu *watch, struct frame *frame, const struct cpu_times *before,
		    const struct cpu_times *after)
{
	int rc = 0, statistical_cpus = 0;
	size_t kept = 0;

	wait_for_owners(watch);
	watch->covered.count = 0;
	array_for_each(entry, &watch->cpus) {
		struct cpu_counters *cpu = *entry;

		cpu_counters_end_cut(cpu);
		rc = close_attribution(watch, cpu, frame, cpu_time_between(before, after, cpu->cpu))
			     ?: rc;
		statistical_cpus += cpu->seen.was_statistical;
		cpu->seen = (struct cpu_events_seen){ 0 };
		if (cpu->is_dead)
			free_cpu(cpu);
		else
			watch->cpus.items[kept++] = cpu;
	}
	frame->statistical_cpus = MAX(frame->statistical_cpus, statistical_cpus);
	if (!rc && watch->was_reopened)
		rc = (notes_add(&frame->notes, NOTE_KVM_RELOADED), 0);
	else if (!rc && (watch->cpus_changed || kept < watch->cpus.count))
		rc = (notes_add(&frame->notes, NOTE_HOTPLUG), 0);
	watch->cpus_changed = watch->was_reopened = false;
	if (kept < watch->cpus.count || watch->missed_a_cpu) {
		watch->cpus.count = kept;
		per_cpu_follow_cpus(watch);
	}
	return rc;
}

bool per_cpu_covers(const struct per_cpu *watch, int cpu)
{
	return idset_has(&watch->covered, cpu);
}
