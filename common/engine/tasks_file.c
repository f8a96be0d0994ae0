/* What a task table does without /proc: it believes any ids, and stays bounded. */
#include "tasks_internal.h"

#define CHANGES_BETWEEN_SWEEPS (1 << 16)

bool tasks_are_full(struct tasks *tasks)
{
	if (MAX(tasks->threads.count, tasks->all.count) < MAX_THREADS &&
	    tasks->sampled.count < MAX_THREADS)
		return false;
	limit_passed(&tasks->passed, MAX_THREADS, "threads");
	return true;
}

/* No record names the idle task. This is what perf calls it. */
static struct task_name first_name(pid_t id)
{
	return id == ID_IDLE ? task_name_of("swapper") : (struct task_name){ 0 };
}

struct thread *tasks_assume(struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct thread *thread = tasks_find(tasks, pid, tid);
	struct process *process;

	/* A thread of the process that had this PID before is another thread. */
	if (thread && thread->last_seen_ns &&
	    thread->process != idmap_get(&tasks->processes, (uint64_t)pid))
		thread = NULL;
	/* Past the limit, all new tasks are the one that is not known. */
	if (!thread && tasks_are_full(tasks)) {
		pid = tid = NO_TASK;
		thread = tasks_find(tasks, pid, tid);
	}
	if (thread)
		return thread;
	process = idmap_get(&tasks->processes, (uint64_t)pid);
	if (!process) {
		process = tasks_add_process(tasks, (struct task_key){ .id = pid }, NULL);
		process->name = first_name(pid);
		idmap_put(&tasks->processes, (uint64_t)pid, process);
	}
	thread = tasks_add_thread(tasks, process, (struct task_key){ tid, process->key.start_ns });
	thread->name = first_name(tid);
	return thread;
}

/* A long build starts more tasks than the table may hold. */
bool tasks_forget_exited(struct tasks *tasks)
{
	if (tasks->births + tasks->exits - tasks->swept_exits < CHANGES_BETWEEN_SWEEPS)
		return false;
	tasks->births = 0;
	tasks->swept_exits = tasks->exits;
	array_for_each(process, &tasks->all)
		if ((*process)->has_exited_threads)
			tasks_sweep_threads(tasks, *process, 0);
	tasks_sweep_processes(tasks);
	return true;
}

struct thread *tasks_sampled_thread(struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct thread *thread = tasks_assume(tasks, MAX(pid, NO_TASK), MAX(tid, NO_TASK));

	if (!thread->usages)
		array_append(&tasks->sampled, thread);

	return thread;
}
