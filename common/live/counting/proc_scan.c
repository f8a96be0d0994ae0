#include "live/counting/proc_scan.h"

#include "base/clock.h"
#include "base/util.h"
#include "base/worker.h"

/* /proc lags a running thread by up to a scheduler tick, so a smaller difference is not real. */
#define LAG_NS (10 * NS_PER_MS)

/* The stat files of so many processes take about 20 ms, which is worth a second thread. */
#define MANY_PROCESSES 1000

/* A stat that cannot be read stays zeroed, and so has no threads. */
struct stat_slice {
	const struct sysroot *root;
	const pid_t *pids;
	struct task_stat *stats;
	size_t count;
};

struct scan_pass {
	const struct proc_scan *scan;
	enum scan_purpose purpose;
	uint64_t now_ns;
	struct ids tids;
};

static void credit(const struct scan_pass *pass, struct thread *thread, int cpu, uint64_t cpu_ns)
{
	struct usage usage = { .cpu_ns = cpu_ns, .flags = USAGE_FROM_PROC | USAGE_GUESSED_NODE };

	tasks_credit(pass->scan->tasks, thread, topology_node_of(pass->scan->topology, cpu),
		     &usage);
}

/* A thread that calls exec takes the main thread's id, and brings along time that is paid for. */
static uint64_t within_process(const struct scan_pass *pass, const struct thread *thread,
			       uint64_t owed_ns)
{
	const struct process *process = thread->process;
	uint64_t clock_ns;

	if (thread->key.id != process->key.id || owed_ns <= LAG_NS || !pass->scan->has_cpu_clocks ||
	    task_process_cpu_ns(process->key.id, &clock_ns) < 0)
		return owed_ns;
	return MIN(owed_ns, excess(clock_ns, process->clock_ns));
}

static void account_thread(const struct scan_pass *pass, struct thread *thread,
			   const struct task_stat *stat)
{
	const struct proc_scan *scan = pass->scan;
	uint64_t total_ns = task_thread_cpu_ns(scan->tasks->root, thread->process->key.id,
					       thread->key.id, stat);
	uint64_t given_ns = excess(thread_cpu_ns(thread), thread->scanned_cpu_ns);
	uint64_t owed_ns = excess(excess(total_ns, thread->proc_cpu_ns), given_ns);

	thread->proc_cpu_ns = total_ns;
	if (pass->purpose == SCAN_CREDIT &&
	    owed_ns > (given_ns || thread->has_events ? LAG_NS : 0) &&
	    (!scan->only_cpus || idset_has(scan->only_cpus, stat->last_cpu)))
		credit(pass, thread, stat->last_cpu, within_process(pass, thread, owed_ns));
	thread->scanned_cpu_ns = thread_cpu_ns(thread);
}

static void scan_threads(struct scan_pass *pass, struct process *process,
			 const struct task_stat *leader)
{
	struct tasks *tasks = pass->scan->tasks;
	pid_t pid = process->key.id;

	pass->tids.count = 0;
	if (leader->threads == 1)
		array_append(&pass->tids, pid);
	else
		sysroot_list_ids(tasks->root, &pass->tids, "", "proc/%d/task", pid);
	for (struct thread *thread = process->threads; thread; thread = thread->next)
		if (!thread->last_seen_ns && !ids_contain(&pass->tids, thread->key.id))
			tasks_retire(thread, pass->now_ns);
	array_for_each(tid, &pass->tids) {
		struct task_stat stat = *leader;

		if (pass->purpose == SCAN_LIST)
			tasks_list(tasks, process, *tid);
		else if (*tid == pid || !task_read_stat(tasks->root, pid, *tid, &stat))
			account_thread(pass, tasks_observe(tasks, pid, *tid, &stat), &stat);
	}
}

static void scan_process(struct scan_pass *pass, pid_t pid)
{
	struct tasks *tasks = pass->scan->tasks;
	struct process *process = idmap_get(&tasks->processes, (uint64_t)pid);
	uint64_t clock_ns = 0, unexplained_ns;
	struct task_stat stat;

	if (pass->scan->has_cpu_clocks && !task_process_cpu_ns(pid, &clock_ns) && process &&
	    process->clock_ns == clock_ns && process->live_threads)
		return;
	if (task_read_stat(tasks->root, pid, pid, &stat) < 0)
		return;
	process = tasks_observe(tasks, pid, pid, &stat)->process;
	scan_threads(pass, process, &stat);
	process->clock_ns = clock_ns;
	if (pass->purpose == SCAN_BASELINE)
		process->credited_ns = clock_ns;
	/* What the process's clock has beyond its threads' is from those that have exited. */
	unexplained_ns = excess(clock_ns, process->credited_ns);
	if (pass->purpose == SCAN_CREDIT && !pass->scan->only_cpus && unexplained_ns > LAG_NS)
		credit(pass, tasks_others_of(tasks, process), stat.last_cpu, unexplained_ns);
}

static void *read_stats(void *argument)
{
	const struct stat_slice *slice = argument;

	for (size_t i = 0; i < slice->count; i++)
		task_read_stat(slice->root, slice->pids[i], slice->pids[i], &slice->stats[i]);
	return NULL;
}

/* Nearly all the time goes to the kernel's making of the files, so two threads share that. */
static void list_processes(struct scan_pass *pass, const struct ids *pids)
{
	struct tasks *tasks = pass->scan->tasks;
	struct task_stat *stats = ecalloc(pids->count, sizeof(*stats));
	struct stat_slice own = { tasks->root, pids->items, stats, pids->count };
	struct stat_slice helper_slice = own;
	struct error ignored;
	pthread_t helper;
	bool has_helper;

	helper_slice.count /= 2;
	has_helper = pids->count >= MANY_PROCESSES &&
		     !thread_start(&helper, read_stats, &helper_slice, &ignored);
	if (has_helper)
		own = (struct stat_slice){ tasks->root, pids->items + helper_slice.count,
					   stats + helper_slice.count,
					   pids->count - helper_slice.count };
	read_stats(&own);
	if (has_helper)
		pthread_join(helper, NULL);
	for (size_t i = 0; i < pids->count; i++) {
		pid_t pid = pids->items[i];

		if (stats[i].threads)
			scan_threads(pass, tasks_observe(tasks, pid, pid, &stats[i])->process,
				     &stats[i]);
	}
	free(stats);
}

static void retire_missing(const struct scan_pass *pass, const struct ids *pids)
{
	array_for_each(process, &pass->scan->tasks->all) {
		bool is_listed = ids_contain(pids, (*process)->key.id);

		if (is_listed && (*process)->live_threads)
			continue;
		/* A zombie is kept, or the next scan would count all its time again. */
		for (struct thread *thread = (*process)->threads; thread; thread = thread->next)
			if (is_listed ? thread->key.id == (*process)->key.id
				      : !thread->last_seen_ns)
				tasks_retire(thread, pass->now_ns);
	}
}

int proc_scan(const struct proc_scan *scan, enum scan_purpose purpose)
{
	struct scan_pass pass = { .scan = scan, .purpose = purpose, .now_ns = monotonic_ns() };
	struct ids pids = { 0 };
	int rc = sysroot_list_ids(scan->tasks->root, &pids, "", "proc");

	if (!rc) {
		if (purpose == SCAN_LIST)
			list_processes(&pass, &pids);
		else
			array_for_each(pid, &pids)
				scan_process(&pass, *pid);
		retire_missing(&pass, &pids);
	}
	array_free(&pids);
	array_free(&pass.tids);
	return rc;
}

bool proc_scan_names(struct tasks *tasks, uint64_t deadline_ns)
{
	for (size_t i = 0; tasks->only_listed && i < tasks->all.count; i++) {
		const struct process *process = tasks->all.items[i];

		for (struct thread *thread = process->threads; thread; thread = thread->next) {
			struct task_stat stat;

			if (!thread->is_only_listed || thread->last_seen_ns)
				continue;
			if (monotonic_ns() > deadline_ns)
				return false;
			if (task_read_stat(tasks->root, process->key.id, thread->key.id, &stat) < 0)
				tasks_retire(thread, monotonic_ns());
			else
				tasks_observe(tasks, process->key.id, thread->key.id, &stat);
		}
	}
	return true;
}
