/* From the task table to a frame. */
#include "tasks_internal.h"

/* Returns its index. */
static uint32_t export_process(const struct tasks *tasks, const struct process *process,
			       struct frame *frame)
{
	*array_push(&frame->processes) = (struct frame_process){
		.key = process->key,
		.name = process->name,
		.has_exited = tasks_has_exited(tasks, process),
		.is_kernel = process->is_kernel,
		.in_command = process->in_command,
		.is_descendant = process->is_descendant,
		.uid = process->uid,
		.family = process->family,
		.tree = process->tree,
		.tree_name = process->tree == process->key.id ? process->name : process->tree_name,
		.cgroups = estrdup(process->cgroups),
	};
	return (uint32_t)frame->processes.count - 1;
}

static void export_thread(const struct thread *thread, uint32_t process, struct frame *frame)
{
	uint32_t index = (uint32_t)frame->threads.count;

	array_append(&frame->threads, (struct frame_thread){ thread->key, process, thread->name,
							     .has_exited = thread->last_seen_ns });
	for (const struct node_usage *entry = thread->usages; entry; entry = entry->next)
		array_append(&frame->usages,
			     (struct frame_usage){ index, entry->node, entry->usage });
}

/* A few more tasks then fit where an earlier frame was, and do not make the heap grow. */
static size_t with_room(size_t count)
{
	return (count | 255) + 1;
}

void tasks_export(const struct tasks *tasks, struct frame *frame, bool with_idle)
{
	if (with_idle) {
		array_reserve(&frame->processes, with_room(tasks->all.count));
		array_reserve(&frame->threads, with_room(tasks->threads.count));
	}
	array_for_each(entry, &tasks->all) {
		const struct process *process = *entry;
		uint32_t index;

		frame->live_processes += process->live_threads > 0;
		frame->live_threads += (size_t)process->live_threads;
		if (!process->has_run && !(with_idle && process->live_threads))
			continue;
		index = export_process(tasks, process, frame);
		for (const struct thread *thread = process->threads; thread; thread = thread->next)
			if (thread->usages || (with_idle && !thread->last_seen_ns))
				export_thread(thread, index, frame);
	}
}

void tasks_export_sampled(struct tasks *tasks, struct frame *frame)
{
	struct idmap indexes = { 0 };

	array_reserve(&frame->threads, tasks->sampled.count);
	array_for_each(thread, &tasks->sampled) {
		const struct process *process = (*thread)->process;

		if (!idmap_get(&indexes, (uintptr_t)process))
			idmap_put_index(&indexes, (uintptr_t)process,
					export_process(tasks, process, frame));
		export_thread(*thread, (uint32_t)idmap_get_index(&indexes, (uintptr_t)process),
			      frame);
		thread_free_usages(*thread);
	}
	idmap_free(&indexes);
	tasks->sampled.count = 0;
	frame->live_processes = frame->processes.count;
	frame->live_threads = frame->threads.count;
}
