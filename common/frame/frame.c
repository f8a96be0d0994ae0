#include "frame/frame.h"

#include <string.h>

void frame_free(struct frame *frame)
{
	if (!frame)
		return;
	array_for_each(node, &frame->nodes)
		node_free(&node->node);
	array_for_each(process, &frame->processes) {
		free(process->cgroups);
		free(process->command);
		if (process->placement)
			array_free(&process->placement->residency);
		free(process->placement);
	}
	profile_free(frame->profile);
	strings_free(&frame->notes);
	array_free(&frame->nodes);
	array_free(&frame->processes);
	array_free(&frame->threads);
	array_free(&frame->usages);
	free(frame);
}

struct frame_node *frame_find_node(const struct frame *frame, int id)
{
	array_for_each(node, &frame->nodes)
		if (node->node.id == id)
			return node;
	return NULL;
}

int frame_set_text(char **target, const char *text)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		return -ENOMEM;
	free(*target);
	*target = copy;
	return 0;
}

int frame_set_placement(struct frame_process *process, const struct placement *placement)
{
	if (!process->placement)
		process->placement = calloc(1, sizeof(*process->placement));
	if (!process->placement)
		return -ENOMEM;
	process->placement->failure = placement->failure;
	process->placement->read_ns = placement->read_ns;
	return residency_copy(&process->placement->residency, &placement->residency);
}
