#include "engine/tasks.h"

#include "base/clock.h"
#include "base/util.h"
#include "symbols/symbols.h"
#include <string.h>
#include <unistd.h>

/* A FORK record's time and the start time in /proc, which is in ticks, differ by less. */
#define SAME_START_NS (100 * NS_PER_MS)
/* A thread runs on for a moment after its EXIT record. */
#define LINGER_NS (500 * NS_PER_MS)

static void *give_up(struct tasks *tasks, void *unused)
{
	tasks->out_of_memory = true;
	free(unused);
	return NULL;
}

static void rename_thread(struct thread *thread, struct task_name name)
{
	thread->name = name;
	if (thread->key.id == thread->process->key.id)
		thread->process->name = name;
}

static void mark_active(struct tasks *tasks, struct process *process)
{
	if (process->is_active)
		return;
	process->is_active = array_append(&tasks->active, process);
	tasks->out_of_memory |= !process->is_active;
}

void tasks_retire(struct thread *thread, uint64_t time_ns)
{
	thread->process->live_threads -= !thread->last_seen_ns;
	thread->process->has_exited_threads = true;
	thread->last_seen_ns = MAX(thread->last_seen_ns, MAX(time_ns, 1));
}

struct process *tasks_add_process(struct tasks *tasks, struct task_key key,
				  const struct process *parent)
{
	struct process *process = calloc(1, sizeof(*process));
	struct process *previous = idmap_get(&tasks->processes, (uint64_t)key.id);

	if (!process || !array_append(&tasks->all, process))
		return give_up(tasks, process);
	*process = (struct process){ .key = key, .uid = NO_UID };
	if (parent) {
		process->uid = parent->uid;
		process->tree = parent->key.id > 1 ? parent->tree : 0;
		process->tree_name = parent->tree_name;
		process->is_kernel = parent->is_kernel;
		process->in_command = parent->in_command;
		tasks->out_of_memory |= frame_set_text(&process->cgroups, parent->cgroups) < 0;
	}
	for (struct thread *thread = previous ? previous->threads : NULL; thread;
	     thread = thread->next)
		tasks_retire(thread, 0);
	if (key.id > 0 && idmap_put(&tasks->processes, (uint64_t)key.id, process) < 0)
		return give_up(tasks, NULL);
	return process;
}

static struct thread *add_thread(struct tasks *tasks, struct process *process, struct task_key key)
{
	struct thread *previous = idmap_get(&tasks->threads, (uint64_t)key.id), *thread;

	if (!process)
		return NULL;
	thread = calloc(1, sizeof(*thread));
	if (!thread || (key.id > 0 && idmap_put(&tasks->threads, (uint64_t)key.id, thread) < 0))
		return give_up(tasks, thread);
	if (previous)
		tasks_retire(previous, 0);
	*thread = (struct thread){ .key = key, .process = process, .next = process->threads };
	process->threads = thread;
	process->live_threads++;
	tasks->births++;
	return thread;
}

static struct thread *find(const struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct thread *thread = idmap_get(&tasks->threads, (uint64_t)tid);

	return thread && thread->process->key.id == pid ? thread : NULL;
}

static void set_start(struct tasks *tasks, struct thread *thread, uint64_t start_ns)
{
	tasks->only_listed -= thread->is_only_listed;
	thread->is_only_listed = false;
	thread->key.start_ns = start_ns;
}

/* Whether a task that started at @start_ns is another than the one with @key. */
static bool started_after(uint64_t start_ns, struct task_key key)
{
	return start_ns > key.start_ns + SAME_START_NS;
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
	struct thread *thread = find(tasks, pid, tid);
	struct task_key key = { tid, stat->start_ns };

	if (tid == pid && (!process || started_after(stat->start_ns, process->key))) {
		process = tasks_add_process(tasks, key,
					    idmap_get(&tasks->processes, (uint64_t)stat->parent));
		thread = NULL;
		if (process && is_command_or_its_orphan(tasks, pid, stat))
			process->in_command = true;
	}
	if (thread && thread->is_only_listed)
		set_start(tasks, thread, stat->start_ns);
	if (!thread || started_after(stat->start_ns, thread->key))
		thread = add_thread(tasks, process, key);
	if (!thread)
		return NULL;
	rename_thread(thread, task_name_of(stat->name));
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
	struct thread *thread;

	if (find(tasks, process->key.id, tid))
		return;
	thread = add_thread(tasks, process, (struct task_key){ .id = tid });
	if (thread) {
		thread->is_only_listed = true;
		tasks->only_listed++;
	}
}

/* For a thread that /proc no longer shows, or never did. It has ids, but no name. */
static struct thread *add_unseen(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct process *process = idmap_get(&tasks->processes, (uint64_t)pid);
	uint64_t start_ns = time_ns + tasks->boot_offset_ns;
	struct thread *thread;

	if (!process || !process->live_threads)
		process = tasks_add_process(tasks, (struct task_key){ pid, start_ns }, NULL);
	thread = add_thread(tasks, process, (struct task_key){ tid, start_ns });
	if (thread)
		tasks_retire(thread, time_ns);
	return thread;
}

static struct thread *look_up(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct thread *thread = find(tasks, pid, tid);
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

struct thread *tasks_running(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct thread *thread = look_up(tasks, pid, tid, time_ns);

	if (!thread)
		return NULL;
	if (thread->last_seen_ns)
		tasks_retire(thread, time_ns);
	if (!thread->process->has_run) {
		thread->process->has_run = true;
		mark_active(tasks, thread->process);
	}
	return thread;
}

static struct thread *apply_fork(struct tasks *tasks, const struct record *record)
{
	struct task_key key = { record->tid, record->time_ns + tasks->boot_offset_ns };
	struct thread *thread = find(tasks, record->pid, record->tid), *parent = NULL;
	struct process *process;

	/* A scan of /proc may have found it first. */
	if (thread && !thread->last_seen_ns &&
	    (thread->is_only_listed || !started_after(key.start_ns, thread->key)))
		return thread;
	if (record->parent.pid > 0 && record->parent.tid > 0)
		parent = tasks_running(tasks, record->parent.pid, record->parent.tid,
				       record->time_ns);
	if (record->tid == record->pid)
		process = tasks_add_process(tasks, key, parent ? parent->process : NULL);
	else
		process = idmap_get(&tasks->processes, (uint64_t)record->pid);
	thread = add_thread(tasks, process, key);
	if (thread && parent)
		rename_thread(thread, parent->name);
	if (thread)
		mark_active(tasks, process);
	return thread;
}

static struct thread *apply_name(struct tasks *tasks, const struct record *record)
{
	struct thread *thread = look_up(tasks, record->pid, record->tid, record->time_ns);

	if (!thread)
		return NULL;
	rename_thread(thread, task_name_of(record->name.text));
	if (!record->name.is_exec)
		return thread;
	/* Whichever thread calls exec takes over the leader's id, and is the only one left. */
	for (struct thread *other = thread->process->threads; other; other = other->next)
		if (other != thread)
			tasks_retire(other, record->time_ns);
	thread->last_seen_ns = 0;
	thread->process->live_threads = 1;
	thread->process->is_kernel = false;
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
	if (record->kind != RECORD_EXIT)
		return NULL;
	thread = tasks_running(tasks, record->pid, record->tid, record->time_ns);
	if (thread)
		tasks_retire(thread, record->time_ns);
	return thread;
}

struct thread *tasks_others_of(struct tasks *tasks, struct process *process)
{
	if (process && !process->others) {
		process->others = add_thread(tasks, process, (struct task_key){ .id = NO_TASK });
		if (process->others) {
			process->others->name = task_name_of("(other threads)");
			tasks_retire(process->others, 0);
		}
	}
	return process ? process->others : NULL;
}

struct thread *tasks_command_rest(struct tasks *tasks)
{
	if (!tasks->command_rest) {
		tasks->command_rest =
			tasks_add_process(tasks, (struct task_key){ .id = NO_TASK }, NULL);
		if (!tasks->command_rest)
			return NULL;
		tasks->command_rest->name = task_name_of("(command)");
		tasks->command_rest->in_command = true;
	}
	return tasks_others_of(tasks, tasks->command_rest);
}

void tasks_credit(struct tasks *tasks, struct thread *thread, int node, const struct usage *usage)
{
	struct node_usage *entry;

	if (!thread)
		return;
	for (entry = thread->usages; entry && entry->node != node;)
		entry = entry->next;
	if (!entry) {
		entry = calloc(1, sizeof(*entry));
		if (!entry) {
			tasks->out_of_memory = true;
			return;
		}
		entry->node = node;
		entry->next = thread->usages;
		thread->usages = entry;
	}
	usage_add(&entry->usage, usage);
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

static void free_usages(struct thread *thread)
{
	for (struct node_usage *entry; (entry = thread->usages); free(entry))
		thread->usages = entry->next;
	thread->scanned_cpu_ns = 0;
}

void tasks_forget_thread(struct tasks *tasks, struct thread *thread)
{
	if (idmap_get(&tasks->threads, (uint64_t)thread->key.id) == thread)
		idmap_remove(&tasks->threads, (uint64_t)thread->key.id);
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
	       !thread->is_watched;
}

static void sweep_threads(struct tasks *tasks, struct process *process, uint64_t now_ns, bool all)
{
	process->has_exited_threads = false;
	for (struct thread **link = &process->threads, *thread; (thread = *link);) {
		free_usages(thread);
		if (all || tasks_may_forget(thread, now_ns)) {
			*link = thread->next;
			tasks_forget_thread(tasks, thread);
		} else {
			link = &thread->next;
			process->has_exited_threads |= thread->last_seen_ns != 0;
		}
	}
}

void tasks_end_interval(struct tasks *tasks, uint64_t now_ns)
{
	size_t kept = 0;

	array_for_each(process, &tasks->all) {
		if ((*process)->has_run || (*process)->has_exited_threads ||
		    (*process)->is_active) {
			sweep_threads(tasks, *process, now_ns, false);
			(*process)->has_run = (*process)->is_active = (*process)->was_sampled =
				false;
		}
		if ((*process)->threads)
			tasks->all.items[kept++] = *process;
		else
			tasks_forget_process(tasks, *process);
	}
	tasks->all.count = kept;
	tasks->active.count = tasks->births = 0;
}

void tasks_free(struct tasks *tasks)
{
	array_for_each(process, &tasks->all) {
		sweep_threads(tasks, *process, 0, true);
		tasks_forget_process(tasks, *process);
	}
	array_free(&tasks->all);
	array_free(&tasks->active);
	idmap_free(&tasks->processes);
	idmap_free(&tasks->threads);
}
