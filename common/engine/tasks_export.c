/* From the task table to a frame. */
#include "engine/tasks.h"

static int export_thread(const struct thread *thread, struct frame *frame)
{
	uint32_t index = (uint32_t)frame->threads.count;

	if (!array_append(&frame->threads, (struct frame_thread){
						   .key = thread->key,
						   .process = (uint32_t)frame->processes.count - 1,
						   .name = thread->name,
						   .has_exited = thread->last_seen_ns,
					   }))
		return -ENOMEM;
	for (const struct node_usage *entry = thread->usages; entry; entry = entry->next)
		if (!array_append(&frame->usages,
				  (struct frame_usage){ index, entry->node, entry->usage }))
			return -ENOMEM;
	return 0;
}

static int export_process(const struct process *process, struct frame *frame, bool with_idle)
{
	struct frame_process *copy = array_push(&frame->processes);

	if (!copy)
		return -ENOMEM;
	*copy = (struct frame_process){
		.key = process->key,
		.name = process->name,
		.has_exited = !process->live_threads,
		.is_kernel = process->is_kernel,
		.in_command = process->in_command,
		.uid = process->uid,
		.tree = process->tree,
		.tree_name = process->tree == process->key.id ? process->name : process->tree_name,
	};
	for (const struct thread *thread = process->threads; thread; thread = thread->next)
		if ((thread->usages || (with_idle && !thread->last_seen_ns)) &&
		    export_thread(thread, frame) < 0)
			return -ENOMEM;
	return frame_set_text(&copy->cgroups, process->cgroups);
}

int tasks_export(const struct tasks *tasks, struct frame *frame, bool with_idle)
{
	if (with_idle && (!array_reserve(&frame->processes, tasks->all.count) ||
			  !array_reserve(&frame->threads, tasks->threads.count)))
		return -ENOMEM;
	array_for_each(entry, &tasks->all) {
		const struct process *process = *entry;

		frame->live_processes += process->live_threads > 0;
		frame->live_threads += (size_t)process->live_threads;
		if ((process->has_run || (with_idle && process->live_threads)) &&
		    export_process(process, frame, with_idle) < 0)
			return -ENOMEM;
	}
	return 0;
}
