#include "collector.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"
#include "live/counting/capacity.h"
#include "live/counting/coalesce.h"
#include "live/counting/counting.h"
#include "live/counting/guests.h"
#include "live/counting/migrations.h"
#include "live/counting/page_events.h"
#include "live/counting/proc_scan.h"
#include "live/sampling/sampling.h"
#include "live/uncore/resctrl_monitor.h"
#include "live/uncore/uncore_counters.h"
#include "live/wakeups.h"
#include "notes.h"
#include "owners.h"
#include "symbols/symbols.h"

/* A storm wakes us through its ring, so these are only for what moves slowly. */
#define CALM_POLL_NS NS_PER_S
#define POLL_NS (2 * WAKEUP_BEAT_NS)
/* Soon after the start, to find out whether the counters are free. */
#define FIRST_POLL_NS (60 * NS_PER_MS)
#define NAMING_NS (20 * NS_PER_MS)

struct collector {
	struct live_options options;
	struct machine machine;
	struct process_lookup *lookup;
	struct tasks tasks;
	struct counting *counting;
	struct sampling *sampling;
	struct uncore_counters uncore;
	struct resctrl_monitor cache;
	struct page_events page_events;
	struct migrations migrations;
	struct capacity capacity;
	struct coalesce coalesce;
	struct guests guests;
	struct clocks clocks;
	uint64_t started_ns, self_cpu_ns, chores_ns;
	size_t activations, last_activations; /* of processes, in this interval and the last */
};

static void identify_active(struct collector *collector)
{
	unsigned int needs = collector->options.request.needs;
	bool wants_groups =
		needs & NEED_ACTIVE_GROUPS && collector->machine.topology.nodes.count > 1;
	uint32_t now_s = (uint32_t)(monotonic_ns() / NS_PER_S);

	collector->activations += collector->tasks.active.count;
	array_for_each(process, &collector->tasks.active) {
		bool is_due = wants_groups &&
			      owners_take_turn(*process, now_s, collector->last_activations);

		owners_identify(*process, &collector->tasks,
				is_due ? NEED_OWNERS | NEED_CGROUPS : needs);
		if (needs & NEED_EARLY_COMMANDS && (*process)->live_threads)
			process_lookup_request(collector->lookup, (*process)->key, true,
					       NEED_EARLY_COMMANDS);
		(*process)->is_active = false;
	}
	collector->tasks.active.count = 0;
}

static void identify_all(struct collector *collector)
{
	array_for_each(process, &collector->tasks.all)
		owners_identify(*process, &collector->tasks, collector->options.request.needs);
}

static void open_uncore(struct collector *collector)
{
	unsigned int needs = collector->options.request.needs;

	resctrl_sweep(&collector->machine.root);
	collector->cache.root = &collector->machine.root;
	collector->uncore = (struct uncore_counters){
		&collector->machine,
		.with_details = needs & UNCORE_NEEDS,
		.with_directions = needs & NEED_DRAM_DIRECTIONS,
		.only_bytes = needs & NEED_ONLY_UNCORE_BYTES,
		.with_isolated_cpus = collector->options.with_isolated_cpus,
	};
	if (collector->machine.access == ACCESS_SYSTEM)
		uncore_counters_open(&collector->uncore);
}

static void begin_first_interval(struct collector *collector)
{
	const struct machine *machine = &collector->machine;

	migrations_request(&collector->migrations, collector->options.request.needs);
	page_events_end_interval(&collector->page_events, &machine->topology, &machine->root, NULL);
	counting_read_baseline(collector->counting);
	clocks_start(&collector->clocks);
	collector->started_ns = collector->capacity.since_ns = collector->clocks.end_ns;
	collector->self_cpu_ns = own_cpu_ns();
	collector->counting->ops->start(collector->counting);
	sampling_flush(collector->sampling);
}

static int start(struct collector *collector, struct symbolizer *symbolizer, int epoll_fd,
		 struct error *err)
{
	const struct live_options *options = &collector->options;
	struct machine *machine = &collector->machine;
	struct counting_options counting = { machine, &collector->tasks, options,
					     &collector->clocks, epoll_fd };
	int rc;

	collector->tasks.root = &machine->root;
	collector->tasks.command_pid = options->command_pid;
	collector->tasks.followed = options->with_descendants ? options->pids : NULL;
	collector->migrations.tasks = &collector->tasks;
	collector->tasks.boot_offset_ns = clocks_boot_offset_ns();
	rc = counting_open(&collector->counting, &counting, err);
	if (rc < 0)
		return rc;
	collector->coalesce =
		(struct coalesce){ &collector->tasks, options->pids, collector->counting,
				   collector->lookup, collector->counting->reads_proc };
	identify_all(collector);
	rc = sampling_open(
		&collector->sampling,
		&(struct stream_set_options){ machine, &collector->tasks, options, epoll_fd },
		symbolizer, err);
	if (rc < 0)
		return rc;
	/* Before counting starts, because opening an event briefly takes the others off the PMU. */
	sampling_request(collector->sampling, options->request);
	sampling_expect_command(collector->sampling);
	open_uncore(collector);
	begin_first_interval(collector);
	return 0;
}

int collector_open(struct collector **out, const struct live_options *options,
		   struct process_lookup *lookup, struct symbolizer *symbolizer, int epoll_fd,
		   struct error *err)
{
	struct collector *collector = ecalloc(1, sizeof(*collector));
	int rc;

	collector->options = *options;
	collector->lookup = lookup;
	rc = machine_probe(&collector->machine, NULL, err);
	if (!rc)
		rc = start(collector, symbolizer, epoll_fd, err);
	if (rc < 0) {
		collector_close(collector);
		return rc;
	}
	log_write(LOG_EVENTS, "%s, %zu nodes, %zu processes", collector->machine.platform->title,
		  collector->machine.topology.nodes.count, collector->tasks.all.count);
	*out = collector;
	return 0;
}

bool collector_close(struct collector *collector)
{
	bool has_stopped;

	if (!collector)
		return true;
	has_stopped = sampling_close(collector->sampling);
	uncore_counters_close(&collector->uncore);
	resctrl_monitor_set(&collector->cache, 0, 0);
	counting_close(collector->counting);
	idmap_free_all(&collector->page_events.last);
	migrations_free(&collector->migrations);
	tasks_free(&collector->tasks);
	array_free(&collector->guests);
	capacity_free(&collector->capacity);
	machine_close(&collector->machine);
	free(collector);
	return has_stopped;
}

/* A CPU that was offline only for a moment shows in nothing but its broken counters. */
static void follow_counters(struct collector *collector)
{
	if (collector->counting->cpus_have_changed)
		sampling_reopen(collector->sampling);
	collector->counting->cpus_have_changed = false;
}

static void follow_hotplug(struct collector *collector)
{
	struct machine *machine = &collector->machine;
	struct topology changed;

	if (!topology_read_if_changed(&changed, &machine->topology, &machine->root))
		return;
	/* While the CPUs that have left are still in their nodes. */
	sampling_flush(collector->sampling);
	capacity_add(&collector->capacity, &machine->topology, monotonic_ns());
	topology_free(&machine->topology);
	machine->topology = changed;
	if (collector->counting->ops->follow_cpus)
		collector->counting->ops->follow_cpus(collector->counting);
	uncore_counters_follow_cpus(&collector->uncore);
	follow_counters(collector);
}

static void follow_kvm(struct collector *collector)
{
	/* Without a PMU there is none for KVM to mediate. */
	if (collector->machine.plans.count && machine_follow_kvm(&collector->machine) &&
	    collector->counting->ops->follow_plans)
		collector->counting->ops->follow_plans(collector->counting);
	follow_counters(collector);
}

static uint64_t poll_counting(struct collector *collector)
{
	uint64_t now_ns = monotonic_ns();
	struct counting_poll polled = { 0 };

	collector->tasks.boot_offset_ns = clocks_boot_offset_ns();
	if (collector->counting->ops->poll)
		polled = collector->counting->ops->poll(collector->counting, now_ns);
	identify_active(collector);
	coalesce_poll(&collector->coalesce, now_ns);
	if (now_ns >= collector->chores_ns) {
		collector->chores_ns = next_multiple_ns(now_ns, CALM_POLL_NS);
		follow_hotplug(collector);
		follow_kvm(collector);
		if (collector->options.request.needs & NEED_IDLE_TASKS)
			polled.is_busy |= !proc_scan_names(&collector->tasks, now_ns + NAMING_NS);
	}
	if (polled.is_busy)
		collector->chores_ns = MIN(collector->chores_ns, next_multiple_ns(now_ns, POLL_NS));
	if (polled.deadline_ns)
		return polled.deadline_ns;
	return now_ns < collector->started_ns + FIRST_POLL_NS
		       ? collector->started_ns + FIRST_POLL_NS
		       : collector->chores_ns;
}

bool collector_wait(struct collector *collector, int epoll_fd, uint64_t deadline_ns)
{
	struct counting *counting = collector->counting;
	struct epoll_event woken[256];

	for (;;) {
		int count = epoll_wait(epoll_fd, woken, COUNT_OF(woken), ms_until(deadline_ns));
		bool has_work = count <= 0 || !counting->ops->needs_poll, has_samples = false;
		uint64_t left_ns;

		for (int i = 0; i < count; i++) {
			has_samples |= woken[i].data.u32 == WAKEUP_SAMPLES;
			has_work |= woken[i].data.u32 == WAKEUP_REQUEST || has_samples;
			/* Not at once, because a new task may be about to join its cgroup. */
			if (woken[i].data.u32 == WAKEUP_BIRTH)
				deadline_ns = MIN(deadline_ns,
						  next_multiple_ns(monotonic_ns(), EAGER_POLL_NS));
		}
		left_ns = has_work ? 0 : excess(deadline_ns, monotonic_ns());
		if (!left_ns || counting->ops->needs_poll(counting, woken, count, left_ns))
			return has_samples;
	}
}

uint64_t collector_poll(struct collector *collector, bool samples_are_waiting)
{
	/* First, so that the tasks of the samples are known. */
	uint64_t counting_ns = poll_counting(collector),
		 sampling_ns = sampling_poll(collector->sampling, samples_are_waiting);

	return MIN(counting_ns, sampling_ns);
}

bool collector_request(struct collector *collector, struct frame_request request)
{
	unsigned int known = collector->options.request.needs;
	bool wants_more = request.needs & UNCORE_NEEDS && !collector->uncore.with_details &&
			  collector->uncore.plan.count;

	collector->options.request = request;
	collector->options.request.needs |= known & TASK_NEEDS;
	if (request.needs & TASK_NEEDS & ~known) {
		identify_all(collector);
		wants_more = true;
	}
	migrations_request(&collector->migrations, request.needs);
	uncore_counters_set_details(&collector->uncore, request.needs & UNCORE_NEEDS);
	wants_more |= resctrl_monitor_set(&collector->cache, request.monitored_pid,
					  request.monitored_tid);
	return sampling_request(collector->sampling, request) || wants_more;
}

/* Makes @frame last until now, and credits it and the tasks with what was used meanwhile. */
static int take_readings(struct collector *collector, struct frame *frame)
{
	struct machine *machine = &collector->machine;
	int rc;

	clocks_end_interval(&collector->clocks, frame);
	uncore_counters_end_interval(&collector->uncore, frame);
	capacity_end_interval(&collector->capacity, &machine->topology, &machine->root, frame);
	page_events_end_interval(&collector->page_events, &machine->topology, &machine->root,
				 frame);
	rc = collector->counting->ops->take_readings(collector->counting, frame);
	follow_counters(collector);
	return rc;
}

/* If we were stopped among the readings, the interval goes on to a second set of them. */
static int end_interval(struct collector *collector, struct frame *frame)
{
	int rc = take_readings(collector, frame);

	if (!rc && collector->clocks.are_readings_late)
		rc = take_readings(collector, frame);
	if (!rc)
		rc = collector->counting->ops->settle(collector->counting, frame);
	resctrl_monitor_end_interval(&collector->cache, frame);
	clocks_note_lateness(&collector->clocks, frame);
	return rc;
}

static void fill_frame(struct collector *collector, struct frame *frame,
		       const struct ending *ending)
{
	const struct machine *machine = &collector->machine;
	unsigned int needs = collector->options.request.needs;

	frame->access = collector->counting->ops->access;
	snprintf(frame->cpu_title, sizeof(frame->cpu_title), "%s", machine->platform->title);
	gethostname(frame->host, sizeof(frame->host) - 1);
	snprintf(frame->kernel, sizeof(frame->kernel), "%.64s", machine->kernel_release);
	sampling_flush(collector->sampling);
	identify_active(collector);
	collector->last_activations = collector->activations;
	collector->activations = 0;
	tasks_export(&collector->tasks, frame, needs & NEED_IDLE_TASKS);
	migrations_end_interval(&collector->migrations, frame, needs);
	if (needs & NEED_OWNERS)
		owners_add_names(frame, &machine->root);
	if (machine->excludes_guests && machine->mediated_pmu != MEDIATED_PMU_UNKNOWN &&
	    frame->task_counters)
		guests_withhold_counts(&collector->guests, frame, &machine->root);
	sampling_end_interval(collector->sampling, frame, ending);
	counting_end_interval(collector->counting, frame);
	tasks_end_interval(&collector->tasks, frame->end_ns);
	frame->self_cpu_ns = own_cpu_ns() - collector->self_cpu_ns;
	collector->self_cpu_ns += frame->self_cpu_ns;
	coalesce_end_interval(&collector->coalesce, frame);
	machine_add_notes(frame, machine, &collector->options);
}

int collector_end_interval(struct collector *collector, const struct ending *ending,
			   struct frame **out, struct error *err)
{
	struct frame *frame = *out ?: ecalloc(1, sizeof(*frame));
	int rc;

	follow_hotplug(collector);
	rc = end_interval(collector, frame);
	if (rc < 0) {
		frame_free(frame);
		return error_errno(err, rc, "cannot collect the interval");
	}
	fill_frame(collector, frame, ending);
	log_write(LOG_DETAIL,
		  "interval of %.3f s: %llu records, %llu lost, %zu processes, own CPU %.1f ms",
		  seconds_of(frame->interval_ns), (unsigned long long)frame->samples,
		  (unsigned long long)frame->lost, frame->live_processes,
		  seconds_of(frame->self_cpu_ns) * 1000);
	*out = frame;
	return 0;
}
