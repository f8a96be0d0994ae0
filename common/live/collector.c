#include "collector.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"
#include "clocks.h"
#include "live/counting/capacity.h"
#include "live/counting/coalesce.h"
#include "live/counting/command_totals.h"
#include "live/counting/guests.h"
#include "live/counting/page_events.h"
#include "live/counting/per_cpu.h"
#include "live/counting/per_task.h"
#include "live/counting/proc_scan.h"
#include "live/sampling/sampling.h"
#include "live/uncore/resctrl_monitor.h"
#include "live/uncore/uncore_counters.h"
#include "live/wakeups.h"
#include "notes.h"
#include "owners.h"
#include <string.h>

/* A storm wakes us through its ring, so these are only for what moves slowly. */
#define CALM_POLL_NS NS_PER_S
#define POLL_NS (250 * NS_PER_MS)
/* To catch short-lived tasks while /proc still has them. */
#define EAGER_POLL_NS (10 * NS_PER_MS)
/* Soon after the start, to find out whether the counters are free. */
#define FIRST_POLL_NS (60 * NS_PER_MS)
#define NAMING_NS (20 * NS_PER_MS)

struct collector {
	struct live_options options;
	struct machine machine;
	struct process_lookup *details;
	struct tasks tasks;
	struct per_cpu *system; /* or */
	struct per_task *own;	/* or neither */
	struct sampling *sampling;
	struct uncore_counters uncore;
	struct resctrl_monitor cache;
	struct page_events page_events;
	struct command_totals command;
	struct cpu_times cpu_times;
	struct capacity capacity;
	struct coalesce coalesce;
	struct guests guests;
	struct clocks clocks;
	uint64_t started_ns, self_cpu_ns, chores_ns;
};

/* NULL where every CPU, or none, has events. */
static const struct idset *skipped_cpus(const struct collector *collector)
{
	const struct idset *isolated = &collector->machine.topology.isolated;

	return collector->system && !collector->options.with_isolated_cpus && idset_size(isolated)
		       ? isolated
		       : NULL;
}

static bool times_come_from_proc(const struct collector *collector)
{
	return !collector->system || skipped_cpus(collector);
}

static int scan(struct collector *collector, enum scan_purpose purpose)
{
	return proc_scan(&(struct proc_scan){ &collector->tasks, &collector->machine.topology,
					      collector->machine.ids_are_ours,
					      skipped_cpus(collector) },
			 purpose);
}

/* A main thread that has exited follows no change of user or cgroup. */
static pid_t live_id_of(const struct tasks *tasks, const struct process *process)
{
	const struct thread *leader = idmap_get(&tasks->threads, (uint64_t)process->key.id);

	return leader && !leader->last_seen_ns ? process->key.id
					       : task_live_id(tasks->root, process->key.id);
}

/* A process that is gone keeps what it inherited. */
static void identify(struct collector *collector, struct process *process)
{
	const struct sysroot *root = &collector->machine.root;
	unsigned int needs = collector->options.request.needs;
	struct task_status status;
	char *cgroups;
	pid_t id;

	if (!process->live_threads || !(needs & (NEED_OWNERS | NEED_CGROUPS)))
		return;
	id = live_id_of(&collector->tasks, process);
	if (needs & NEED_OWNERS && !task_read_status(root, id, &status))
		process->uid = status.uid;
	if (needs & NEED_OWNERS && !process->tree)
		owners_find_tree(process, root);
	if (needs & NEED_CGROUPS && (cgroups = task_read_cgroups(root, id))) {
		free(process->cgroups);
		process->cgroups = cgroups;
	}
}

static void identify_active(struct collector *collector)
{
	array_for_each(process, &collector->tasks.active) {
		identify(collector, *process);
		if (collector->options.request.needs & NEED_EARLY_COMMANDS &&
		    (*process)->live_threads)
			process_lookup_request(collector->details, (*process)->key, true,
					       NEED_EARLY_COMMANDS);
		(*process)->is_active = false;
	}
	collector->tasks.active.count = 0;
}

static void open_per_cpu(struct collector *collector, int epoll_fd)
{
	struct machine *machine = &collector->machine;
	struct per_cpu_options options = {
		.machine = machine,
		.tasks = &collector->tasks,
		.precision = collector->options.precision,
		.with_isolated_cpus = collector->options.with_isolated_cpus,
		.epoll_fd = epoll_fd,
	};
	struct error why;
	char *fix;

	if (!per_cpu_open(&collector->system, &options, &why))
		return;
	fix = strstr(why.text, "; ");
	if (fix)
		*fix = '\0';
	feature_deny(&machine->features[FEATURE_SYSTEM_WIDE], CAUSE_DOES_NOT_OPEN,
		     fix ? fix + 2 : "see numatop doctor", "%s", why.text);
	machine->access = ACCESS_PROC;
}

static int start(struct collector *collector, struct symbolizer *symbolizer, int epoll_fd,
		 struct error *err)
{
	const struct live_options *options = &collector->options;
	struct machine *machine = &collector->machine;
	int rc;

	collector->tasks.root = &machine->root;
	collector->tasks.command_pid = options->command_pid;
	collector->tasks.boot_offset_ns = clocks_boot_offset_ns();
	if (machine->access == ACCESS_SYSTEM)
		open_per_cpu(collector, epoll_fd);
	if (machine->access == ACCESS_OWN_TASKS && (options->pids->count || options->command_pid) &&
	    !(collector->own = per_task_open(machine, &collector->tasks, options->pids)))
		return error_no_memory(err);
	rc = scan(collector, times_come_from_proc(collector) ? SCAN_BASELINE : SCAN_LIST);
	if (rc < 0)
		return error_errno(err, rc, "cannot read /proc");
	collector->tasks.knows_earlier_children = true;
	collector->tasks.births = 0;
	collector->coalesce =
		(struct coalesce){ &collector->tasks, options->pids, collector->system,
				   collector->details, times_come_from_proc(collector) };
	array_for_each(process, &collector->tasks.all)
		identify(collector, *process);
	rc = sampling_open(
		&collector->sampling,
		&(struct stream_set_options){ machine, &collector->tasks, options, epoll_fd },
		symbolizer, err);
	if (rc < 0)
		return rc;
	/* Before counting starts, because opening an event takes the others off the PMU for a
	 * moment. */
	sampling_request(collector->sampling, options->request);
	resctrl_sweep(&machine->root);
	collector->cache.root = &machine->root;
	collector->uncore = (struct uncore_counters){
		machine,
		.with_details = options->request.needs & UNCORE_NEEDS,
		.with_directions = options->request.needs & NEED_DRAM_DIRECTIONS,
		.only_bytes = options->request.needs & NEED_ONLY_UNCORE_BYTES,
		.with_isolated_cpus = options->with_isolated_cpus,
	};
	if (machine->access == ACCESS_SYSTEM && uncore_counters_open(&collector->uncore) < 0)
		return error_no_memory(err);

	page_events_end_interval(&collector->page_events, &machine->topology, &machine->root, NULL);
	cpu_times_read(&collector->cpu_times, &machine->root);
	clocks_start(&collector->clocks);
	collector->started_ns = collector->capacity.since_ns = collector->clocks.end_ns;
	collector->self_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (collector->system)
		per_cpu_start(collector->system);
	else if (options->command_pid)
		command_totals_open(&collector->command, machine, options->command_pid);
	if (collector->own)
		per_task_attach_all(collector->own);
	sampling_flush(collector->sampling);
	return 0;
}

int collector_open(struct collector **out, const struct live_options *options,
		   struct process_lookup *details, struct symbolizer *symbolizer, int epoll_fd,
		   struct error *err)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	int rc;

	if (!collector)
		return error_no_memory(err);
	collector->options = *options;
	collector->details = details;
	rc = machine_probe(&collector->machine, NULL, err)
		     ?: start(collector, symbolizer, epoll_fd, err);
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
	per_cpu_close(collector->system);
	per_task_close(collector->own);
	command_totals_close(&collector->command);
	idmap_free_all(&collector->page_events.last);
	tasks_free(&collector->tasks);
	array_free(&collector->cpu_times);
	array_free(&collector->guests);
	capacity_free(&collector->capacity);
	machine_close(&collector->machine);
	free(collector);
	return has_stopped;
}

static void follow_hotplug(struct collector *collector)
{
	struct machine *machine = &collector->machine;
	struct idset online = { 0 };
	struct topology changed;
	struct error ignored;
	bool is_same = topology_read_online(&machine->root, &online) < 0 ||
		       idset_equal(&online, &machine->topology.online);

	array_free(&online);
	if (is_same || topology_read(&changed, &machine->root, &ignored) < 0)
		return;
	/* While the CPUs that have left are still in their nodes. */
	sampling_flush(collector->sampling);
	collector->tasks.out_of_memory |=
		capacity_add(&collector->capacity, &machine->topology, monotonic_ns()) < 0;
	topology_free(&machine->topology);
	machine->topology = changed;
	if (collector->system) {
		per_cpu_follow_cpus(collector->system);
		collector->uncore.is_stale = true;
		sampling_reopen(collector->sampling);
	}
}

static void follow_kvm(struct collector *collector)
{
	if (!machine_follow_kvm(&collector->machine) || !collector->system)
		return;
	per_cpu_reopen(collector->system);
	sampling_reopen(collector->sampling);
}

static uint64_t poll_counting(struct collector *collector)
{
	uint64_t now_ns = monotonic_ns();
	bool is_calm;

	collector->tasks.boot_offset_ns = clocks_boot_offset_ns();
	is_calm = !collector->system || per_cpu_poll(collector->system);
	if (collector->own)
		per_task_poll(collector->own);
	identify_active(collector);
	coalesce_poll(&collector->coalesce, now_ns);
	if (now_ns >= collector->chores_ns) {
		collector->chores_ns = next_multiple_ns(now_ns, CALM_POLL_NS);
		follow_hotplug(collector);
		follow_kvm(collector);
		if (collector->options.request.needs & NEED_IDLE_TASKS)
			is_calm &= proc_scan_names(&collector->tasks, now_ns + NAMING_NS);
	}
	if (!is_calm)
		collector->chores_ns = MIN(collector->chores_ns, now_ns + POLL_NS);
	if (collector->own)
		return now_ns + EAGER_POLL_NS;
	if (collector->system && collector->options.request.needs & NEED_GROUPS)
		return next_multiple_ns(now_ns, collector->options.identify_ns ?: EAGER_POLL_NS);
	return now_ns < collector->started_ns + FIRST_POLL_NS
		       ? collector->started_ns + FIRST_POLL_NS
		       : collector->chores_ns;
}

bool collector_wait(struct collector *collector, int epoll_fd, uint64_t deadline_ns)
{
	return wakeups_wait(collector->system, epoll_fd, deadline_ns);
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
		array_for_each(process, &collector->tasks.all)
			identify(collector, *process);
		wants_more = true;
	}
	collector->tasks.out_of_memory |=
		uncore_counters_set_details(&collector->uncore, request.needs & UNCORE_NEEDS) < 0;
	wants_more |= resctrl_monitor_set(&collector->cache, request.monitored_pid,
					  request.monitored_tid);
	return sampling_request(collector->sampling, request) || wants_more;
}

static int add_nodes(struct collector *collector, struct frame *frame)
{
	struct machine *machine = &collector->machine;

	if (capacity_end_interval(&collector->capacity, &machine->topology, &machine->root, frame) <
	    0)
		return -ENOMEM;
	page_events_end_interval(&collector->page_events, &machine->topology, &machine->root,
				 frame);
	return 0;
}

/* For the CPUs without events, a node's time is the kernel's figure, less what threads explain. */
static void add_unwatched_time(const struct collector *collector, struct frame *frame,
			       const struct cpu_times *now)
{
	const struct topology *topology = &collector->machine.topology;

	idset_for_each(cpu, &topology->online) {
		struct frame_node *node = frame_find_node(frame, topology_node_of(topology, cpu));
		struct usage busy = {
			.cpu_ns = cpu_time_between(&collector->cpu_times, now, cpu).busy_ns,
			.flags = USAGE_FROM_PROC
		};

		if (!node || (collector->system && per_cpu_covers(collector->system, cpu)))
			continue;
		usage_add(&node->total, &busy);
		usage_add(&node->unattributed, &busy);
	}
	if (!times_come_from_proc(collector))
		return;
	array_for_each(node, &frame->nodes) {
		uint64_t explained_ns = 0;

		array_for_each(usage, &frame->usages)
			explained_ns += usage->node == node->node.id ? usage->usage.cpu_ns : 0;
		node->unattributed.cpu_ns = excess(node->total.cpu_ns, explained_ns);
	}
}

/* A CPU that was offline only for a moment shows in nothing but its broken events. */
static int cut_per_cpu(struct collector *collector, struct frame *frame,
		       const struct cpu_times *before, const struct cpu_times *after)
{
	uint64_t late_watches = per_cpu_late_watches(collector->system);
	int rc = per_cpu_end_cut(collector->system, frame, before, after);

	if (per_cpu_late_watches(collector->system) != late_watches)
		sampling_reopen(collector->sampling);
	return rc;
}

struct readings {
	struct cpu_times cpu_times;
	bool are_late; /* so they are not all of the moment at which the frame ends */
};

/* Makes @frame last until now, and credits it and the tasks with what was used since @before. */
static int take_readings(struct collector *collector, struct frame *frame,
			 const struct cpu_times *before, struct readings *readings)
{
	int rc = clocks_end_interval(&collector->clocks, frame)
			 ?: uncore_counters_end_interval(&collector->uncore, frame) ?: add_nodes(collector, frame);

	if (rc < 0)
		return rc;
	if (collector->system)
		per_cpu_begin_cut(collector->system);
	cpu_times_read(&readings->cpu_times, &collector->machine.root);
	readings->are_late = clocks_were_held_up(&collector->clocks, frame);
	if (collector->system)
		rc = cut_per_cpu(collector, frame, before, &readings->cpu_times);
	else if (collector->own)
		rc = per_task_end_interval(collector->own, frame);
	if (rc < 0 || !times_come_from_proc(collector))
		return rc;
	rc = scan(collector, SCAN_CREDIT);
	readings->are_late = clocks_were_held_up(&collector->clocks, frame);
	return rc;
}

/* If we were stopped among the readings, the interval goes on to a second set of them. */
static int end_interval(struct collector *collector, struct frame *frame, struct readings *readings)
{
	int rc = take_readings(collector, frame, &collector->cpu_times, readings);

	if (!rc && readings->are_late) {
		struct cpu_times first = readings->cpu_times;

		readings->cpu_times = (struct cpu_times){ 0 };
		rc = take_readings(collector, frame, &first, readings);
		array_free(&first);
	}
	if (collector->command.pid) {
		command_totals_end_interval(&collector->command, &collector->machine,
					    &collector->tasks);
		readings->are_late = clocks_were_held_up(&collector->clocks, frame);
	}
	resctrl_monitor_end_interval(&collector->cache, frame);
	return rc ?: clocks_note_lateness(&collector->clocks, frame, readings->are_late);
}

static int export_tasks(struct collector *collector, struct frame *frame)
{
	/* Forks and exits may be among the lost records. */
	int rc = frame->lost && !times_come_from_proc(collector) ? scan(collector, SCAN_LIST) : 0;

	if (collector->own)
		per_task_attach_all(collector->own);
	sampling_flush(collector->sampling);
	identify_active(collector);
	if (rc < 0 || collector->tasks.out_of_memory)
		return rc ?: -ENOMEM;
	return tasks_export(&collector->tasks, frame,
			    collector->options.request.needs & NEED_IDLE_TASKS);
}

static int fill_frame(struct collector *collector, struct frame *frame, const struct ending *ending)
{
	const struct machine *machine = &collector->machine;
	struct readings readings = { 0 };
	int rc;

	frame->access = collector->system ? ACCESS_SYSTEM
			: collector->own  ? ACCESS_OWN_TASKS
					  : ACCESS_PROC;
	snprintf(frame->cpu_title, sizeof(frame->cpu_title), "%s", machine->platform->title);
	rc = end_interval(collector, frame, &readings) ?: export_tasks(collector, frame);
	if (!rc && collector->options.request.needs & NEED_OWNERS)
		rc = owners_add_names(frame, &machine->root);
	if (!rc && machine->excludes_guests && machine->mediated_pmu != MEDIATED_PMU_UNKNOWN &&
	    frame->task_counters)
		rc = guests_withhold_counts(&collector->guests, frame, &machine->root);
	rc = rc ?: sampling_end_interval(collector->sampling, frame, ending);
	add_unwatched_time(collector, frame, &readings.cpu_times);
	array_free(&collector->cpu_times);
	collector->cpu_times = readings.cpu_times;
	tasks_end_interval(&collector->tasks, frame->end_ns);
	frame->self_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - collector->self_cpu_ns;
	collector->self_cpu_ns += frame->self_cpu_ns;
	coalesce_end_interval(&collector->coalesce, frame);
	machine_add_notes(frame, machine, &collector->options);
	return rc;
}

int collector_end_interval(struct collector *collector, const struct ending *ending,
			   struct frame **out, struct error *err)
{
	struct frame *frame = calloc(1, sizeof(*frame));
	int rc;

	follow_hotplug(collector);
	rc = frame ? fill_frame(collector, frame, ending) : -ENOMEM;
	if (rc < 0) {
		frame_free(frame);
		return error_errno(err, rc, "cannot collect the interval");
	}
	log_write(LOG_DETAIL,
		  "interval of %.3f s: %llu records, %llu lost, %zu processes, own CPU %.1f ms",
		  seconds_of(frame->interval_ns), (unsigned long long)frame->samples,
		  (unsigned long long)frame->lost, frame->live_processes,
		  seconds_of(frame->self_cpu_ns) * 1000);
	*out = frame;
	return 0;
}
