#include "live/counting/command_totals.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

/* The totals and the tasks are read at different moments, and /proc counts in ticks. */
#define NOISE_NS (20 * NS_PER_MS)

/* Who ran in this interval. */
struct runners {
	uint64_t cpu_ns;
	struct process *busiest;
	uint64_t busiest_ns;
};

void command_totals_open(struct command_totals *totals, const struct machine *machine, pid_t pid)
{
	*totals = (struct command_totals){ .pid = pid, .counters.clock_fd = NO_EVENT };
	if (machine->access == ACCESS_OWN_TASKS &&
	    task_counters_open(&totals->counters, pid, machine, true) < 0)
		task_counters_close(&totals->counters);
}

void command_totals_close(struct command_totals *totals)
{
	if (totals->pid)
		task_counters_close(&totals->counters);
}

static struct runners find_runners(const struct tasks *tasks)
{
	struct runners runners = { 0 };

	array_for_each(process, &tasks->all) {
		uint64_t cpu_ns = (*process)->in_command ? process_cpu_ns(*process) : 0;

		runners.cpu_ns += cpu_ns;
		if (cpu_ns > runners.busiest_ns) {
			runners.busiest = *process;
			runners.busiest_ns = cpu_ns;
		}
	}
	return runners;
}

/* Its only thread that ran, or the stand-in for several. */
static struct thread *sole_runner(struct tasks *tasks, struct process *process)
{
	struct thread *runner = NULL;

	for (struct thread *thread = process->threads; thread; thread = thread->next) {
		if (thread->usages && runner)
			return tasks_others_of(tasks, process);
		runner = thread->usages ? thread : runner;
	}
	return runner;
}

/* The counts go where the process ran, in proportion. The time has been credited already. */
static void credit_process(struct tasks *tasks, struct process *process, struct usage counted,
			   const struct topology *topology)
{
	struct thread *target = sole_runner(tasks, process);
	uint64_t left_ns = process_cpu_ns(process);
	struct usage time = usage_share(&counted, left_ns, counted.cpu_ns);

	time.cpu_ns = 0;
	memcpy(time.counts, counted.counts, sizeof(time.counts));
	array_for_each(node, &topology->nodes) {
		uint64_t node_ns = 0;
		struct usage share;

		for (const struct thread *thread = process->threads; thread; thread = thread->next)
			for (const struct node_usage *entry = thread->usages; entry;
			     entry = entry->next)
				node_ns += entry->node == node->id ? entry->usage.cpu_ns : 0;
		if (!node_ns)
			continue;
		time.flags |= node_ns < left_ns ? USAGE_GUESSED_NODE : 0;
		share = usage_split(&time, node_ns, &left_ns);
		tasks_credit(tasks, target, node->id, &share);
	}
}

static struct usage take_totals(struct command_totals *totals, const struct sysroot *root)
{
	struct usage used = { .flags = USAGE_FROM_PROC };
	struct task_stat stat;
	uint64_t own_ns;

	if (totals->counters.clock_fd >= 0)
		used = task_counters_take(&totals->counters);
	else if (!task_read_stat(root, totals->pid, totals->pid, &stat) &&
		 !task_process_cpu_ns(totals->pid, &own_ns))
		used.cpu_ns = excess(own_ns + stat.reaped_cpu_ns, totals->used_ns);
	totals->used_ns += used.cpu_ns;
	return used;
}

/*
 * A task's counters close before it frees its memory, which is much of a short process's life. The
 * kernel's account of the children that were waited for has all of it.
 */
static uint64_t take_uncounted(struct command_totals *totals, const struct sysroot *root)
{
	uint64_t own_ns, more_ns;
	struct task_stat stat;

	if (totals->counters.clock_fd < 0 ||
	    task_read_stat(root, totals->pid, totals->pid, &stat) < 0 || !stat.reaped_cpu_ns ||
	    task_process_cpu_ns(totals->pid, &own_ns) < 0)
		return 0;
	more_ns = excess(own_ns + stat.reaped_cpu_ns, totals->credited_ns + totals->uncounted_ns);
	more_ns = more_ns > NOISE_NS ? more_ns : 0;
	totals->uncounted_ns += more_ns;
	return more_ns;
}

void command_totals_end_interval(struct command_totals *totals, const struct machine *machine,
				 struct tasks *tasks)
{
	struct usage used = take_totals(totals, &machine->root);
	struct runners runners = find_runners(tasks);
	bool has_counts = used.counting_ns;
	uint64_t unseen_ns;

	totals->credited_ns += runners.cpu_ns;
	unseen_ns = excess(totals->used_ns, totals->credited_ns);
	unseen_ns = unseen_ns > NOISE_NS ? unseen_ns : 0;
	totals->credited_ns += unseen_ns;
	/* The counts cannot be split among processes, unless one did nearly all of the work. */
	if (has_counts && runners.busiest &&
	    runners.busiest_ns >= (runners.cpu_ns + unseen_ns) / 100 * 99) {
		used.flags |=
			runners.busiest_ns < runners.cpu_ns + unseen_ns ? USAGE_SAMPLED_COUNTS : 0;
		credit_process(tasks, runners.busiest, used, &machine->topology);
		used = (struct usage){ 0 };
		has_counts = false;
	}
	used.cpu_ns = unseen_ns + take_uncounted(totals, &machine->root);
	if (has_counts || used.cpu_ns)
		tasks_credit(tasks, tasks_command_rest(tasks), NO_NODE, &used);
}
