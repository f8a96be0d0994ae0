#include "live/counting/coalesce.h"

#include "base/log.h"

struct coalesce_pass {
	const struct coalesce *coalesce;
	uint64_t now_ns;
	struct idmap rows;  /* by their start time */
	struct idmap heirs; /* by the thread that is coalesced: the one that takes over its usage */
};

/* A row's start time stands for its kind, so that a total adds up the rows of its intervals. */
static uint64_t start_for(const struct process *kind)
{
	uint64_t flags = kind->is_descendant << 2 | kind->in_command << 1 | kind->is_kernel;
	uint64_t hash = hash_word(hash_word(kind->uid, (uint64_t)kind->tree << 3 | flags),
				  (uint64_t)kind->family);

	return hash_text(hash_text(hash, kind->name.text), kind->cgroups ?: "") >> 1 | 1ULL << 32;
}

static struct process *row_for(struct coalesce_pass *pass, const struct process *process)
{
	struct tasks *tasks = pass->coalesce->tasks;
	struct process kind = *process, *row;

	kind.tree = process->tree == process->key.id ? 0 : process->tree;
	kind.family = process->family == process->key.id ? 0 : process->family;
	if (pass->rows.count >= MAX_COALESCED_ROWS && !idmap_get(&pass->rows, start_for(&kind)))
		kind = (struct process){ .key = process->key,
					 .uid = NO_UID,
					 .name = { "(exited)", true },
					 .in_command = process->in_command,
					 .is_descendant = process->is_descendant };
	row = idmap_get(&pass->rows, start_for(&kind));
	if (row)
		return row;
	row = tasks_add_process(tasks, (struct task_key){ NO_TASK, start_for(&kind) }, &kind);
	row->name = kind.name;
	row->family = kind.family;
	idmap_put(&pass->rows, row->key.start_ns, row);
	return row;
}

static bool may_coalesce_whole(const struct coalesce_pass *pass, const struct process *process)
{
	const struct coalesce *coalesce = pass->coalesce;
	struct task_stat stat;

	if (process->live_threads || process->is_active || process->was_sampled ||
	    ids_contain(coalesce->pids, process->key.id))
		return false;
	for (const struct thread *thread = process->threads; thread; thread = thread->next)
		if (!tasks_may_forget(thread, pass->now_ns))
			return false;
	return !coalesce->keeps_zombies ||
	       task_read_stat(coalesce->tasks->root, process->key.id, process->key.id, &stat) < 0 ||
	       !stat.has_exited;
}

static void name_heirs(struct coalesce_pass *pass, struct process *process)
{
	struct tasks *tasks = pass->coalesce->tasks;
	bool is_whole = may_coalesce_whole(pass, process);
	struct process *row = is_whole ? row_for(pass, process) : process;

	for (struct thread *thread = process->threads; thread; thread = thread->next) {
		if (!is_whole && (thread == process->others || thread->key.id == process->key.id ||
				  !tasks_may_forget(thread, pass->now_ns)))
			continue;
		idmap_put(&pass->heirs, (uintptr_t)thread, tasks_others_of(tasks, row));
	}
}

static void hand_over(struct tasks *tasks, struct thread *thread, struct thread *heir)
{
	/* The time has been credited once. */
	uint64_t credited_ns = heir->process->credited_ns;

	for (struct node_usage *entry; (entry = thread->usages); free(entry)) {
		tasks_credit(tasks, heir, entry->node, &entry->usage);
		thread->usages = entry->next;
	}
	heir->process->credited_ns = credited_ns;
}

/* Returns whether the process is left. */
static bool forget_coalesced(const struct coalesce_pass *pass, struct process *process)
{
	struct tasks *tasks = pass->coalesce->tasks;

	for (struct thread **link = &process->threads, *thread; (thread = *link);) {
		struct thread *heir = idmap_get(&pass->heirs, (uintptr_t)thread);

		if (!heir) {
			link = &thread->next;
			continue;
		}
		hand_over(tasks, thread, heir);
		*link = thread->next;
		tasks_forget_thread(tasks, thread);
	}
	if (process->threads || process->is_active)
		return true;
	if (pass->coalesce->lookup)
		process_lookup_forget(pass->coalesce->lookup, process->key);
	tasks_forget_process(tasks, process);
	return false;
}

void coalesce_poll(struct coalesce *coalesce, uint64_t now_ns)
{
	struct tasks *tasks = coalesce->tasks;
	struct coalesce_pass pass = { coalesce, now_ns };
	size_t kept = 0;

	if (tasks->births < COALESCE_AFTER_BIRTHS)
		return;
	array_for_each(process, &tasks->all)
		if (task_key_is_coalesced((*process)->key))
			idmap_put(&pass.rows, (*process)->key.start_ns, *process);
	/* By index, because new rows join the table. */
	for (size_t i = 0; i < tasks->all.count; i++)
		if (tasks->all.items[i]->key.id != NO_TASK)
			name_heirs(&pass, tasks->all.items[i]);
	if (coalesce->counting && coalesce->counting->ops->coalesce)
		coalesce->counting->ops->coalesce(coalesce->counting, &pass.heirs);
	array_for_each(process, &tasks->all)
		if (forget_coalesced(&pass, *process))
			tasks->all.items[kept++] = *process;
	tasks->all.count = kept;
	tasks->births = 0;
	coalesce->has_coalesced |= pass.heirs.count > 0;
	log_write(LOG_EVENTS, "coalesced %zu exited threads", pass.heirs.count);
	idmap_free(&pass.rows);
	idmap_free(&pass.heirs);
}

void coalesce_end_interval(struct coalesce *coalesce, struct frame *frame)
{
	if (coalesce->has_coalesced)
		notes_add(&frame->notes, NOTE_TASKS_COALESCED);
	coalesce->has_coalesced = false;
}
