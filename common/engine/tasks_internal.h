/* What the files of the task table share. */
#ifndef NUMATOP_ENGINE_TASKS_INTERNAL_H
#define NUMATOP_ENGINE_TASKS_INTERNAL_H
#include "base/clock.h"
#include "engine/tasks.h"

/* A FORK record's time and the start time in /proc, which is in ticks, differ by less. */
#define SAME_START_NS (100 * NS_PER_MS)

/* A real TID is unique, but 0 and -1 occur in many processes. */
static inline uint64_t thread_number(pid_t pid, pid_t tid)
{
	if (pid > 0 && tid > 0)
		return (uint64_t)tid;
	return ((uint64_t)(uint32_t)pid + 2) << 32 | (uint32_t)tid;
}

static inline struct thread *tasks_find(const struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct thread *thread = idmap_get(&tasks->threads, thread_number(pid, tid));

	return thread && thread->process->key.id == pid ? thread : NULL;
}

/* Whether a task that started at @start_ns is another than the one with @key. */
static inline bool started_after(const struct tasks *tasks, uint64_t start_ns, struct task_key key)
{
	return start_ns > key.start_ns + (tasks->root ? SAME_START_NS : 0);
}

struct thread *tasks_add_thread(struct tasks *tasks, struct process *process, struct task_key key);
void thread_rename(struct thread *thread, struct task_name name);
void thread_free_usages(struct thread *thread);
/* Forgets the threads of @process that tasks_may_forget() allows, and that have no usage. */
void tasks_sweep_threads(struct tasks *tasks, struct process *process, uint64_t now_ns);
/* Forgets the processes that have no thread left. */
void tasks_sweep_processes(struct tasks *tasks);

/* Whether a file's table has no room for another task, which is then noted. */
bool tasks_are_full(struct tasks *tasks);
/* The thread with these ids, which is added if need be: by what /proc says, or by the ids alone. */
struct thread *tasks_look_up(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns);
struct thread *tasks_assume(struct tasks *tasks, pid_t pid, pid_t tid);
#endif
