#include "back_ends.h"

#include "base/util.h"

static struct counting *open_back_end(const struct counting_options *options)
{
	struct machine *machine = options->machine;
	const struct live_options *live = options->live;

	if (machine->access == ACCESS_SYSTEM) {
		struct counting *counting = per_cpu_open(options);

		if (counting)
			return counting;
		machine->access = ACCESS_PROC;
	}
	if (machine->access == ACCESS_OWN_TASKS && (live->pids->count || live->command_pid))
		return per_task_open(options);
	return proc_counting_open(options);
}

int counting_open(struct counting **out, const struct counting_options *options, struct error *err)
{
	struct counting *counting = *out = open_back_end(options);
	int rc = counting_scan(counting, counting->reads_proc ? SCAN_BASELINE : SCAN_LIST);

	if (rc < 0)
		return error_errno(err, rc, "cannot read /proc");
	options->tasks->knows_earlier_children = true;
	options->tasks->births = 0;
	return 0;
}

void counting_close(struct counting *counting)
{
	if (!counting)
		return;
	counting->ops->release(counting);
	array_free(&counting->covered);
	array_free(&counting->began);
	array_free(&counting->previous);
	array_free(&counting->latest);
	free(counting);
}

int counting_scan(struct counting *counting, enum scan_purpose purpose)
{
	const struct machine *machine = counting->options.machine;
	struct proc_scan scan = { counting->options.tasks, &machine->topology,
				  machine->ids_are_ours, counting->proc_cpus };

	return proc_scan(&scan, purpose);
}

static void begin_interval(struct counting *counting)
{
	counting->began.count = 0;
	array_for_each(time, &counting->latest)
		array_append(&counting->began, *time);
}

void counting_read_baseline(struct counting *counting)
{
	cpu_times_read(&counting->latest, &counting->options.machine->root);
	begin_interval(counting);
}

void counting_read_cpu_times(struct counting *counting, const struct frame *frame)
{
	struct cpu_times spare = counting->previous;

	counting->previous = counting->latest;
	counting->latest = spare;
	cpu_times_read(&counting->latest, &counting->options.machine->root);
	clocks_check_readings(counting->options.clocks, frame);
}

int counting_credit_from_proc(struct counting *counting, const struct frame *frame)
{
	int rc = counting_scan(counting, SCAN_CREDIT);

	clocks_check_readings(counting->options.clocks, frame);
	return rc;
}

/* For the CPUs without events, a node's time is the kernel's figure, less what threads explain. */
void counting_end_interval(struct counting *counting, struct frame *frame)
{
	const struct topology *topology = &counting->options.machine->topology;

	idset_for_each(cpu, &topology->online) {
		struct frame_node *node = frame_find_node(frame, topology_node_of(topology, cpu));
		struct cpu_time time = cpu_time_between(&counting->began, &counting->latest, cpu);
		struct usage busy = { .cpu_ns = time.busy_ns, .flags = USAGE_FROM_PROC };

		if (!node || idset_has(&counting->covered, cpu))
			continue;
		usage_add(&node->total, &busy);
		usage_add(&node->unattributed, &busy);
	}
	begin_interval(counting);
	if (!counting->reads_proc)
		return;
	array_for_each(node, &frame->nodes) {
		uint64_t explained_ns = 0;

		array_for_each(usage, &frame->usages)
			explained_ns += usage->node == node->node.id ? usage->usage.cpu_ns : 0;
		node->unattributed.cpu_ns = excess(node->total.cpu_ns, explained_ns);
	}
}
