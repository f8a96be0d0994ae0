#include "tasks_internal.h"

/* A thread runs on for a moment after its EXIT record. */
#define LINGER_NS (500 * NS_PER_MS)
/* The same for a file, whose records need not have times: so many of the last to exit stay. */
#define EXITS_KEPT (1 << 12)

void thread_rename(struct thread *thread, struct task_name name)
{
	thread->name = name;
	if (thread->key.id == thread->process->key.id)
		thread->process->name = name;
}

static void mark_active(struct tasks *tasks, struct process *process)
{
	/* Only a live table has somebody who empties the list. */
	if (process->is_active || !tasks->root)
		return;
	array_append(&tasks->active, process);
	process->is_active = true;
}

void tasks_retire(struct thread *thread, uint64_t time_ns)
{
	struct process *process = thread->process;

	if (!thread->last_seen_ns && thread->key.id > 0 && !--process->live_threads)
		process->last_to_exit = thread->key.id;
	process->has_exited_threads = true;
	thread->last_seen_ns = MAX(thread->last_seen_ns, MAX(time_ns, 1));
}

bool tasks_has_exited(const struct tasks *tasks, const struct process *process)
{
	if (process->live_threads)
		return false;
	/* A file has told of all the threads only if it has named the process. */
	return tasks->root || (process->last_to_exit && process->name.is_known);
}

struct process *tasks_add_process(struct tasks *tasks, struct task_key key,
				  const struct process *parent)
{
	struct process *process = emalloc(sizeof(*process));
	struct process *previous = idmap_get(&tasks->processes, (uint64_t)key.id);

	array_append(&tasks->all, process);
	*process = (struct process){ .key = key, .uid = NO_UID };
	if (parent) {
		process->uid = parent->uid;
		process->tree = parent->key.id > 1 ? parent->tree : 0;
		process->tree_name = parent->tree_name;
		process->is_kernel = parent->is_kernel;
		process->in_command = parent->in_command;
		process->is_descendant = parent->is_descendant;
		process->cgroups = estrdup(parent->cgroups);
	}
	for (struct thread *thread = previous ? previous->threads : NULL; thread;
	     thread = thread->next)
		tasks_retire(thread, 0);
	if (key.id > 0)
		idmap_put(&tasks->processes, (uint64_t)key.id, process);
	return process;
}

struct thread *tasks_add_thread(struct tasks *tasks, struct process *process, struct task_key key)
{
	uint64_t number = thread_number(process->key.id, key.id);
	struct thread *previous = idmap_get(&tasks->threads, number);
	struct thread *thread = emalloc(sizeof(*thread));

	if (previous)
		tasks_retire(previous, 0);
	/* Live, a thread without an id is a sum, which no record is about. */
	if (key.id > 0 || !tasks->root)
		idmap_put(&tasks->threads, number, thread);
	*thread = (struct thread){ .key = key, .process = process, .next = process->threads };
	process->threads = thread;
	process->live_threads += key.id > 0;
	tasks->births++;
	return thread;
}

static struct thread *find_or_add(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	return tasks->root ? tasks_look_up(tasks, pid, tid, time_ns)
			   : tasks_assume(tasks, pid, tid);
}

struct thread *tasks_running(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct thread *thread = find_or_add(tasks, pid, tid, time_ns);

	if (thread && thread->last_seen_ns)
		tasks_retire(thread, time_ns);
	if (thread && !thread->process->has_run) {
		thread->process->has_run = true;
		mark_active(tasks, thread->process);
	}
	return thread;
}

pid_t tasks_pid_of(const struct tasks *tasks, const struct record *sample)
{
	const struct thread *thread;

	if (sample->pid != ID_RELEASED || sample->tid < 0)
		return sample->pid;
	if (sample->tid == ID_IDLE)
		return ID_IDLE;
	thread = idmap_get(&tasks->threads, (uint64_t)sample->tid);
	return thread ? thread->process->key.id : ID_RELEASED;
}

static struct thread *apply_fork(struct tasks *tasks, const struct record *record)
{
	struct task_key key = { record->tid, record->time_ns + tasks->boot_offset_ns };
	struct thread *thread = tasks_find(tasks, record->pid, record->tid), *parent = NULL;
	struct process *process;

	/* perf makes up such records, without a time, for the tasks that were there before it. */
	if (!tasks->root && (!record->time_ns || tasks_are_full(tasks)))
		return tasks_assume(tasks, record->pid, record->tid);
	/* A scan of /proc, or another event's record, may have told of it first. */
	if (thread && task_key_equal(thread->key, key))
		return thread;
	if (thread && !thread->last_seen_ns &&
	    (thread->is_only_listed || !started_after(tasks, key.start_ns, thread->key)))
		return thread;
	if (record->parent.pid > 0 && record->parent.tid > 0)
		parent = tasks_running(tasks, record->parent.pid, record->parent.tid,
				       record->time_ns);
	if (record->tid == record->pid)
		process = tasks_add_process(tasks, key, parent ? parent->process : NULL);
	else
		process = idmap_get(&tasks->processes, (uint64_t)record->pid);
	if (!process)
		return NULL;
	thread = tasks_add_thread(tasks, process, key);
	if (parent)
		thread_rename(thread, parent->name);
	if (parent && record->tid == record->pid && parent->process->key.id > 1)
		process->family = parent->process->family ?: parent->process->key.id;
	mark_active(tasks, process);
	return thread;
}

static struct thread *apply_name(struct tasks *tasks, const struct record *record)
{
	struct thread *thread = find_or_add(tasks, record->pid, record->tid, record->time_ns);

	if (!thread || thread->key.id != record->tid)
		return NULL;
	thread_rename(thread, task_name_of(record->name.text));
	/* Whichever thread calls exec has taken over the leader's id, and is the only one left. */
	if (!record->name.is_exec || record->tid != record->pid)
		return thread;
	for (struct thread *other = thread->process->threads;
	     other && thread->process->live_threads > !thread->last_seen_ns; other = other->next)
		if (other != thread)
			tasks_retire(other, record->time_ns);
	thread->last_seen_ns = 0;
	thread->process->live_threads = 1;
	thread->process->is_kernel = false;
	thread->process->family = record->pid;
	thread->process->identified_s = 0;
	mark_active(tasks, thread->process);
	return thread;
}

struct thread *tasks_apply(struct tasks *tasks, const struct record *record)
{
	struct thread *thread;

	if (record->kind == RECORD_LOST) {
		tasks->last_loss_ns = MAX(tasks->last_loss_ns, record->time_ns);
		return NULL;
	}
	if (record->pid < 1 || record->tid < 1)
		return NULL;
	if (record->kind == RECORD_FORK)
		return apply_fork(tasks, record);
	if (record->kind == RECORD_NAME)
		return apply_name(tasks, record);
	/* A file may tell of a process by nothing but its mappings. */
	if (record->kind == RECORD_MAP && !tasks->root)
		return tasks_assume(tasks, record->pid, record->tid);
	if (record->kind != RECORD_EXIT)
		return NULL;
	thread = tasks_running(tasks, record->pid, record->tid, record->time_ns);
	if (!thread || thread->key.id != record->tid)
		return NULL;
	if (!thread->last_seen_ns && !tasks->root)
		thread->exit_number = ++tasks->exits;
	tasks_retire(thread, record->time_ns);
	return thread;
}

struct thread *tasks_others_of(struct tasks *tasks, struct process *process)
{
	if (process && !process->others) {
		process->others =
			tasks_add_thread(tasks, process, (struct task_key){ .id = NO_TASK });
		process->others->name = task_name_of("(other threads)");
		tasks_retire(process->others, 0);
	}
	return process ? process->others : NULL;
}

struct thread *tasks_command_rest(struct tasks *tasks)
{
	if (!tasks->command_rest) {
		tasks->command_rest =
			tasks_add_process(tasks, (struct task_key){ .id = NO_TASK }, NULL);

		tasks->command_rest->name = task_name_of("(command)");
		tasks->command_rest->in_command = true;
	}
	return tasks_others_of(tasks, tasks->command_rest);
}

struct usage *thread_usage_on(struct thread *thread, int node)
{
	struct node_usage **link = &thread->usages;

	while (*link && (*link)->node != node)
		link = &(*link)->next;
	if (!*link) {
		*link = ecalloc(1, sizeof(**link));
		(*link)->node = node;
	}
	return &(*link)->usage;
}

void tasks_credit(struct tasks *tasks, struct thread *thread, int node, const struct usage *usage)
{
	if (!thread)
		return;
	usage_add(thread_usage_on(thread, node), usage);
	thread->process->credited_ns += usage->cpu_ns;
	if (!thread->process->has_run)
		mark_active(tasks, thread->process);
	thread->process->has_run = true;
}

uint64_t thread_cpu_ns(const struct thread *thread)
{
	uint64_t cpu_ns = 0;

	for (const struct node_usage *entry = thread->usages; entry; entry = entry->next)
		cpu_ns += entry->usage.cpu_ns;
	return cpu_ns;
}

uint64_t process_cpu_ns(const struct process *process)
{
	uint64_t cpu_ns = 0;

	for (const struct thread *thread = process->threads; thread; thread = thread->next)
		cpu_ns += thread_cpu_ns(thread);
	return cpu_ns;
}

void thread_free_usages(struct thread *thread)
{
	for (struct node_usage *entry; (entry = thread->usages); free(entry))
		thread->usages = entry->next;
	thread->scanned_cpu_ns = 0;
}

void tasks_forget_thread(struct tasks *tasks, struct thread *thread)
{
	uint64_t number = thread_number(thread->process->key.id, thread->key.id);

	if (idmap_get(&tasks->threads, number) == thread)
		idmap_remove(&tasks->threads, number);
	if (thread == thread->process->others)
		thread->process->others = NULL;
	tasks->only_listed -= thread->is_only_listed;
	free(thread);
}

void tasks_forget_process(struct tasks *tasks, struct process *process)
{
	if (idmap_get(&tasks->processes, (uint64_t)process->key.id) == process)
		idmap_remove(&tasks->processes, (uint64_t)process->key.id);
	if (process == tasks->command_rest)
		tasks->command_rest = NULL;
	free(process->cgroups);
	free(process);
}

bool tasks_may_forget(const struct thread *thread, uint64_t now_ns)
{
	/* /proc still lists such a main thread, and a scan would count all its time again. */
	if (thread->key.id == thread->process->key.id && thread->process->live_threads)
		return false;
	return thread->last_seen_ns && thread->last_seen_ns + LINGER_NS < now_ns &&
	       !thread->has_events;
}

static bool is_past(const struct tasks *tasks, const struct thread *thread, uint64_t now_ns)
{
	if (tasks->root)
		return tasks_may_forget(thread, now_ns);
	return thread->last_seen_ns &&
	       (!thread->exit_number || tasks->exits - thread->exit_number >= EXITS_KEPT);
}

void tasks_sweep_threads(struct tasks *tasks, struct process *process, uint64_t now_ns)
{
	process->has_exited_threads = false;
	for (struct thread **link = &process->threads, *thread; (thread = *link);) {
		if (!thread->usages && is_past(tasks, thread, now_ns)) {
			*link = thread->next;
			tasks_forget_thread(tasks, thread);
		} else {
			link = &thread->next;
			process->has_exited_threads |= thread->last_seen_ns != 0;
		}
	}
}

void tasks_sweep_processes(struct tasks *tasks)
{
	size_t kept = 0;

	array_for_each(process, &tasks->all) {
		if ((*process)->threads)
			tasks->all.items[kept++] = *process;
		else
			tasks_forget_process(tasks, *process);
	}
	tasks->all.count = kept;
}

void tasks_end_interval(struct tasks *tasks, uint64_t now_ns)
{
	bool is_any_gone = false;

	array_for_each(entry, &tasks->all) {
		struct process *process = *entry;

		if (process->has_run || process->has_exited_threads || process->is_active) {
			for (struct thread *thread = process->threads; thread;
			     thread = thread->next)
				thread_free_usages(thread);
			tasks_sweep_threads(tasks, process, now_ns);
			process->has_run = process->is_active = process->was_sampled = false;
		}
		is_any_gone |= !process->threads;
	}
	if (is_any_gone)
		tasks_sweep_processes(tasks);
	tasks->active.count = tasks->births = 0;
}

void tasks_free(struct tasks *tasks)
{
	array_for_each(process, &tasks->all) {
		for (struct thread *thread; (thread = (*process)->threads); free(thread)) {
			(*process)->threads = thread->next;
			thread_free_usages(thread);
		}
		tasks_forget_process(tasks, *process);
	}
	array_free(&tasks->all);
	array_free(&tasks->active);
	array_free(&tasks->sampled);
	idmap_free(&tasks->processes);
	idmap_free(&tasks->threads);
}
