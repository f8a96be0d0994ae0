/* What a live task table learns from /proc, where records do not tell. */
#include "tasks_internal.h"

#include "symbols/symbols.h"
#include <unistd.h>

static void set_start(struct tasks *tasks, struct thread *thread, uint64_t start_ns)
{
	tasks->only_listed -= thread->is_only_listed;
	thread->is_only_listed = false;
	thread->key.start_ns = start_ns;
}

/* Our children are the command, its orphans, those that we had before it, and symbol parsers. */
static bool is_command_or_its_orphan(const struct tasks *tasks, pid_t pid,
				     const struct task_stat *stat)
{
	if (!tasks->command_pid || !tasks->root->is_host || stat->parent != getpid())
		return false;
	return pid == tasks->command_pid ||
	       (tasks->knows_earlier_children && strcmp(stat->name, SYMBOLS_CHILD_NAME) != 0);
}

/* The thread must belong to a process that we know, unless it leads one. */
static struct thread *observe(struct tasks *tasks, pid_t pid, pid_t tid,
			      const struct task_stat *stat)
{
	struct process *process = idmap_get(&tasks->processes, (uint64_t)pid);
	struct thread *thread = tasks_find(tasks, pid, tid);
	struct task_key key = { tid, stat->start_ns };

	if (tid == pid && (!process || started_after(tasks, stat->start_ns, process->key))) {
		process = tasks_add_process(tasks, key,
					    idmap_get(&tasks->processes, (uint64_t)stat->parent));
		thread = NULL;
		if (is_command_or_its_orphan(tasks, pid, stat))
			process->in_command = true;
	}
	if (thread && thread->is_only_listed)
		set_start(tasks, thread, stat->start_ns);
	if (!process)
		return NULL;
	if (!thread || started_after(tasks, stat->start_ns, thread->key))
		thread = tasks_add_thread(tasks, process, key);
	thread_rename(thread, task_name_of(stat->name));
	thread->process->is_kernel = stat->is_kernel;
	if (stat->has_exited && !thread->last_seen_ns)
		tasks_retire(thread, monotonic_ns());
	/* A set-user-ID exec ends a task's own events with an EXIT record, yet it lives on. */
	if (thread->last_seen_ns && !stat->has_exited && !stat->is_exiting) {
		thread->last_seen_ns = 0;
		thread->process->live_threads++;
	}
	return thread;
}

struct thread *tasks_observe(struct tasks *tasks, pid_t pid, pid_t tid,
			     const struct task_stat *stat)
{
	struct task_stat leader;

	if (tid != pid && !idmap_get(&tasks->processes, (uint64_t)pid) &&
	    !task_read_stat(tasks->root, pid, pid, &leader))
		observe(tasks, pid, pid, &leader);
	return observe(tasks, pid, tid, stat);
}

void tasks_list(struct tasks *tasks, struct process *process, pid_t tid)
{
	if (tasks_find(tasks, process->key.id, tid))
		return;
	tasks_add_thread(tasks, process, (struct task_key){ .id = tid })->is_only_listed = true;
	tasks->only_listed++;
}

/* For a thread that /proc no longer shows, or never did. It has ids, but no name. */
static struct thread *add_unseen(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct process *process = idmap_get(&tasks->processes, (uint64_t)pid);
	uint64_t start_ns = time_ns + tasks->boot_offset_ns;
	struct thread *thread;

	if (!process || !process->live_threads)
		process = tasks_add_process(tasks, (struct task_key){ pid, start_ns }, NULL);
	thread = tasks_add_thread(tasks, process, (struct task_key){ tid, start_ns });
	tasks_retire(thread, time_ns);
	return thread;
}

struct thread *tasks_look_up(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct thread *thread = tasks_find(tasks, pid, tid);
	struct task_stat stat;

	/* After a loss, the id of an exited thread may have passed on without our seeing it. */
	if (thread && !thread->is_only_listed &&
	    (!thread->last_seen_ns || thread->last_seen_ns >= tasks->last_loss_ns))
		return thread;
	if (!task_read_stat(tasks->root, pid, tid, &stat) &&
	    stat.start_ns <= time_ns + tasks->boot_offset_ns + SAME_START_NS)
		return tasks_observe(tasks, pid, tid, &stat);
	if (!thread || !thread->is_only_listed)
		return add_unseen(tasks, pid, tid, time_ns);
	set_start(tasks, thread, thread->process->key.start_ns);
	return thread;
}
