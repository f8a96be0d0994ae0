#include "task_table.h"

#include "perfdata/format.h"

#define EXITS_BETWEEN_SWEEPS (1 << 16)
/* A task is still sampled for a moment after its exit record, so the last ones to exit stay. */
#define EXITS_KEPT (1 << 12)

static void drop_mappings(struct task_table *table, struct recorded_process *process)
{
	struct shared_space *shared = process->mappings;

	process->mappings = NULL;
	if (!shared || --shared->users)
		return;
	table->mappings -= shared->space.count;
	table->name_bytes -= shared->space.name_bytes;
	address_space_free(&shared->space);
	free(shared);
}

void task_table_begin(struct task_table *table, struct frame *frame)
{
	table->frame = frame;
	table->serial++;
	idmap_free(&table->usages);
}

void task_table_free(struct task_table *table)
{
	struct recorded_process *process;

	idmap_for_each(process, &table->processes)
		drop_mappings(table, process);
	idmap_free_all(&table->processes);
	idmap_free_all(&table->threads);
	idmap_free(&table->usages);
}

/* No record names the idle task. This is what perf calls it. */
static struct task_name first_name(pid_t id)
{
	return id == ID_IDLE ? task_name_of("swapper") : (struct task_name){ 0 };
}

static struct recorded_process *process_for(struct task_table *table, pid_t pid)
{
	struct recorded_process *process = idmap_get(&table->processes, (uint32_t)pid);

	if (process)
		return process;
	process = idmap_put_new(&table->processes, (uint32_t)pid, sizeof(*process));
	if (process)
		*process = (struct recorded_process){ .key.id = pid, .name = first_name(pid) };
	return process;
}

/* A real TID is unique, but 0 and -1 occur in many processes. */
static uint64_t thread_id(pid_t pid, pid_t tid)
{
	if (pid > 0 && tid > 0)
		return (uint64_t)tid;
	return ((uint64_t)(uint32_t)pid + 2) << 32 | (uint32_t)tid;
}

static void begin_thread(struct recorded_thread *thread, struct recorded_process *process,
			 struct task_key key)
{
	*thread = (struct recorded_thread){ key, process->key, process, first_name(key.id) };
	process->live_threads += key.id > 0;
}

static bool is_current(const struct recorded_thread *thread, pid_t pid, pid_t tid)
{
	return thread && thread->key.id == tid && thread->process_key.id == pid &&
	       task_key_equal(thread->process_key, thread->process->key);
}

/* Past the limit, all new tasks are the one that is not known. NULL if memory ran out. */
static struct recorded_thread *thread_for(struct task_table *table, pid_t pid, pid_t tid)
{
	struct recorded_thread *thread;
	struct recorded_process *process;

	pid = MAX(pid, NO_TASK);
	tid = MAX(tid, NO_TASK);
	thread = idmap_get(&table->threads, thread_id(pid, tid));
	if (is_current(thread, pid, tid))
		return thread;
	if (MAX(table->threads.count, table->processes.count) >= MAX_THREADS) {
		limit_passed(&table->passed, MAX_THREADS, "threads");
		pid = tid = NO_TASK;
		thread = idmap_get(&table->threads, thread_id(pid, tid));
		if (thread)
			return thread;
	}
	process = process_for(table, pid);
	if (process && !thread)
		thread = idmap_put_new(&table->threads, thread_id(pid, tid), sizeof(*thread));
	if (!process || !thread)
		return NULL;
	begin_thread(thread, process, (struct task_key){ tid, process->key.start_ns });
	return thread;
}

static bool is_in_frame(const struct task_table *table, struct frame_row row)
{
	return table->frame && row.serial == table->serial;
}

static void update_rows(const struct task_table *table, const struct recorded_thread *thread)
{
	const struct recorded_process *process = thread->process;

	if (is_in_frame(table, thread->row)) {
		table->frame->threads.items[thread->row.index].name = thread->name;
		table->frame->threads.items[thread->row.index].has_exited = thread->has_exited;
	}
	if (is_in_frame(table, process->row)) {
		table->frame->processes.items[process->row.index].name = process->name;
		table->frame->processes.items[process->row.index].has_exited = process->has_exited;
	}
}

static void take_fork(struct task_table *table, struct recorded_thread *thread,
		      const struct record *record)
{
	const struct recorded_thread *parent =
		idmap_get(&table->threads, thread_id(record->parent.pid, record->parent.tid));
	struct recorded_process *process = thread->process;
	struct task_key key = { record->tid, record->time_ns };
	struct task_name name = parent ? parent->name : (struct task_name){ 0 };

	/* perf makes up such records, without a time, for the tasks that were there before it. */
	if (!record->time_ns || task_key_equal(thread->key, key))
		return;
	process->live_threads -= !thread->has_exited && process->live_threads;
	if (record->pid == record->tid) {
		drop_mappings(table, process);
		*process = (struct recorded_process){ key, name };
		process->mappings = parent ? parent->process->mappings : NULL;
		if (process->mappings)
			process->mappings->users++;
	}
	begin_thread(thread, process, key);
	thread->name = name;
}

static void take_exit(struct task_table *table, struct recorded_thread *thread)
{
	struct recorded_process *process = thread->process;

	if (thread->has_exited)
		return;
	thread->has_exited = true;
	thread->exit_number = ++table->exits;
	process->live_threads -= process->live_threads > 0;
	process->has_exited = !process->live_threads && process->name.is_known;
	if (process->has_exited)
		drop_mappings(table, process);
}

static void take_name(struct task_table *table, struct recorded_thread *thread,
		      const struct record *record)
{
	struct recorded_process *process = thread->process;

	thread->name = task_name_of(record->name.text);
	if (record->pid == record->tid)
		process->name = thread->name;
	if (!record->name.is_exec)
		return;
	/* A thread that execs outlives the others, and takes the main thread's id. */
	drop_mappings(table, process);
	process->live_threads = 1;
	process->has_exited = thread->has_exited = false;
}

static int map_within_limits(struct task_table *table, struct shared_space *shared,
			     const struct maps_entry *entry)
{
	size_t count = shared->space.count, bytes = shared->space.name_bytes;
	int rc;

	if (table->mappings >= MAX_MAPPINGS)
		return limit_passed(&table->passed, MAX_MAPPINGS, "mappings");
	if (count >= MAX_MAPPINGS_OF_PROCESS)
		return limit_passed(&table->passed, MAX_MAPPINGS_OF_PROCESS,
				    "mappings in a process");
	if (table->name_bytes >= MAX_MAPPING_NAME_BYTES)
		return limit_passed(&table->passed, MAX_MAPPING_NAME_BYTES / MIB, "MiB of paths");
	rc = address_space_map(&shared->space, entry);
	table->mappings += shared->space.count - count;
	table->name_bytes += shared->space.name_bytes - bytes;
	return rc;
}

static int unshare_mappings(struct task_table *table, struct recorded_process *process)
{
	struct shared_space *old = process->mappings, *own = calloc(1, sizeof(*own));
	int rc = 0;

	if (!own)
		return -ENOMEM;
	own->users = 1;
	process->mappings = own;
	if (!old)
		return 0;
	old->users--;
	address_space_for_each(mapping, &old->space)
		rc = rc ?: map_within_limits(table, own, &mapping->entry);
	return rc;
}

static int take_mapping(struct task_table *table, struct recorded_process *process,
			const struct maps_entry *entry)
{
	int rc = process->mappings && process->mappings->users == 1
			 ? 0
			 : unshare_mappings(table, process);

	rc = rc ?: map_within_limits(table, process->mappings, entry);
	if (rc != -E2BIG)
		return rc;
	/* Better no mappings than one that has been replaced. */
	drop_mappings(table, process);
	return 0;
}

static bool release_thread(void *value, void *context)
{
	struct recorded_thread *thread = value;
	const struct task_table *table = context;

	if (!thread->has_exited || table->exits - thread->exit_number < EXITS_KEPT) {
		thread->process->needed_at = table->exits;
		return false;
	}
	free(thread);
	return true;
}

static bool release_process(void *value, void *context)
{
	struct recorded_process *process = value;
	struct task_table *table = context;

	if (process->needed_at == table->exits || !process->has_exited)
		return false;
	drop_mappings(table, process);
	free(process);
	return true;
}

/* A long build starts more tasks than the table may hold. */
static void forget_exited(struct task_table *table)
{
	idmap_sweep(&table->threads, release_thread, table);
	idmap_sweep(&table->processes, release_process, table);
	table->last_sampled = NULL;
	table->swept_exits = table->exits;
}

int task_table_apply(struct task_table *table, const struct record *record)
{
	struct recorded_thread *thread;

	if (record->pid <= 0 || record->tid <= 0)
		return 0;
	thread = thread_for(table, record->pid, record->tid);
	if (!thread)
		return -ENOMEM;
	if (thread->key.id == NO_TASK)
		return 0;
	if (record->kind == RECORD_MAP)
		return take_mapping(table, thread->process, &record->mapping);
	if (record->kind == RECORD_FORK)
		take_fork(table, thread, record);
	else if (record->kind == RECORD_EXIT)
		take_exit(table, thread);
	else
		take_name(table, thread, record);
	update_rows(table, thread);
	if (table->exits - table->swept_exits == EXITS_BETWEEN_SWEEPS)
		forget_exited(table);
	return 0;
}

static bool add_rows(struct task_table *table, struct recorded_thread *thread)
{
	struct recorded_process *process = thread->process;
	struct frame *frame = table->frame;

	if (!is_in_frame(table, process->row)) {
		if (!array_append(&frame->processes,
				  (struct frame_process){ .key = process->key, .uid = NO_UID }))
			return false;
		process->row =
			(struct frame_row){ table->serial, (uint32_t)frame->processes.count - 1 };
	}
	if (!array_append(&frame->threads,
			  (struct frame_thread){ thread->key, process->row.index }))
		return false;
	thread->row = (struct frame_row){ table->serial, (uint32_t)frame->threads.count - 1 };
	thread->last_usage = NO_ENTRY;
	update_rows(table, thread);
	return true;
}

static bool find_usage(struct task_table *table, struct recorded_thread *thread, int node)
{
	uint64_t id = (uint64_t)thread->row.index << 32 | (uint32_t)node;
	ptrdiff_t index = idmap_get_index(&table->usages, id);

	if (index < 0) {
		index = (ptrdiff_t)table->frame->usages.count;
		if (!array_append(&table->frame->usages,
				  (struct frame_usage){ thread->row.index, node }) ||
		    idmap_put_index(&table->usages, id, (size_t)index) < 0)
			return false;
	}
	thread->last_node = node;
	thread->last_usage = (uint32_t)index;
	return true;
}

struct recorded_thread *task_table_count(struct task_table *table, pid_t pid, pid_t tid, int node)
{
	struct recorded_thread *thread = table->last_sampled;

	if (!is_current(thread, pid, tid))
		thread = table->last_sampled = thread_for(table, pid, tid);
	/* Ids are reused, so one frame can have more threads than the table. */
	if (thread && !is_in_frame(table, thread->row) &&
	    table->frame->threads.count >= MAX_THREADS) {
		limit_passed(&table->passed, MAX_THREADS, "threads");
		thread = thread_for(table, NO_TASK, NO_TASK);
	}
	if (!thread || (!is_in_frame(table, thread->row) && !add_rows(table, thread)))
		return NULL;
	if ((thread->last_usage == NO_ENTRY || thread->last_node != node) &&
	    !find_usage(table, thread, node))
		return NULL;
	table->frame->usages.items[thread->last_usage].usage.samples++;
	return thread;
}

pid_t task_table_pid_of(const struct task_table *table, pid_t tid)
{
	const struct recorded_thread *thread =
		tid > 0 ? idmap_get(&table->threads, (uint64_t)tid) : NULL;

	if (tid == ID_IDLE)
		return ID_IDLE;
	return thread ? thread->process_key.id : NO_TASK;
}
