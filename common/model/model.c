#include "model/model.h"

static const struct usage nothing;

static int add_activity(struct activity **slot, const struct frame_usage *usage)
{
	struct activity *activity = *slot ?: calloc(1, sizeof(*activity));

	if (!activity)
		return -ENOMEM;
	*slot = activity;
	usage_add(&activity->total, &usage->usage);
	array_for_each(entry, &activity->nodes) {
		if (entry->node == usage->node) {
			usage_add(&entry->usage, &usage->usage);
			return 0;
		}
	}
	return array_append(&activity->nodes, (struct node_activity){ usage->node, usage->usage })
		       ? 0
		       : -ENOMEM;
}

struct model *model_build(struct frame *frame)
{
	struct model *model = calloc(1, sizeof(*model));
	int rc;

	if (!model) {
		frame_free(frame);
		return NULL;
	}
	model->frame = frame;
	model->processes = calloc(frame->processes.count + 1, sizeof(*model->processes));
	model->threads = calloc(frame->threads.count + 1, sizeof(*model->threads));
	rc = model->processes && model->threads ? 0 : -ENOMEM;
	for (size_t i = 0; !rc && i < frame->usages.count; i++) {
		const struct frame_usage *usage = &frame->usages.items[i];

		rc = add_activity(&model->threads[usage->thread], usage)
			     ?: add_activity(&model->processes[frame->threads.items[usage->thread]
								       .process],
					     usage);
	}
	if (!rc)
		return model;
	model_free(model);
	return NULL;
}

static void free_activities(struct activity **activities, size_t count)
{
	for (size_t i = 0; activities && i < count; i++) {
		if (activities[i]) {
			array_free(&activities[i]->nodes);
			free(activities[i]);
		}
	}
	free(activities);
}

void model_free(struct model *model)
{
	if (!model)
		return;
	free_activities(model->processes, model->frame->processes.count);
	free_activities(model->threads, model->frame->threads.count);
	frame_free(model->frame);
	free(model);
}

const struct usage *activity_total(const struct activity *activity)
{
	return activity ? &activity->total : &nothing;
}

const struct usage *activity_on(const struct activity *activity, int node)
{
	for (size_t i = 0; activity && i < activity->nodes.count; i++)
		if (activity->nodes.items[i].node == node)
			return &activity->nodes.items[i].usage;
	return &nothing;
}

ptrdiff_t model_find_process(const struct model *model, struct task_key key)
{
	array_for_each(process, &model->frame->processes)
		if (task_key_equal(process->key, key))
			return process - model->frame->processes.items;
	return -1;
}

ptrdiff_t model_find_thread(const struct model *model, size_t process, pid_t tid)
{
	array_for_each(thread, &model->frame->threads)
		if (thread->process == process && thread->key.id == tid)
			return thread - model->frame->threads.items;
	return -1;
}
