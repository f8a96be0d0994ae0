#include "frame/frame.h"

#include "base/memory.h"
#include <string.h>

struct task_name task_name_of(const char *text)
{
	struct task_name name = { .is_known = true };

	memcpy(name.text, text, strnlen(text, sizeof(name.text) - 1));
	return name;
}

void frame_process_free(struct frame_process *owner)
{
	PROCESS_FIELDS(FIELD_FREE)
	if (owner->placement)
		placement_free(owner->placement);
	free(owner->placement);
}

void frame_thread_free(struct frame_thread *owner)
{
	THREAD_FIELDS(FIELD_FREE)
}

static void frame_node_free(struct frame_node *owner)
{
	NODE_FIELDS(FIELD_FREE)
	node_free(&owner->node);
}

uint64_t frame_losses(const struct frame *frame)
{
	return frame->lost + (frame->profile ? frame->profile->dropped : 0);
}

void frame_clear(struct frame *frame)
{
	struct frame *owner = frame;

	FRAME_FIELDS(FIELD_FREE)
	array_for_each(node, &frame->nodes)
		frame_node_free(node);
	array_for_each(process, &frame->processes)
		frame_process_free(process);
	array_for_each(thread, &frame->threads)
		frame_thread_free(thread);
	array_for_each(cgroup, &frame->cgroups)
		free(cgroup->path);
	array_free(&frame->cgroups);
	devices_free(&frame->devices);
	array_free(&frame->uncore);
	hash_table_free(&frame->uncore.index);
	profile_free(frame->profile);
	notes_free(&frame->notes);
	array_free(&frame->nodes);
	array_free(&frame->usages);
	frame->processes.count = frame->threads.count = 0;
	*frame = (struct frame){ .processes = frame->processes, .threads = frame->threads };
}

void frame_free(struct frame *frame)
{
	if (!frame)
		return;
	frame_clear(frame);
	array_free(&frame->processes);
	array_free(&frame->threads);
	free(frame);
}

struct frame_node *frame_find_node(const struct frame *frame, int id)
{
	array_for_each(node, &frame->nodes)
		if (node->node.id == id)
			return node;
	return NULL;
}

static int compare_cgroups(const void *left, const void *right)
{
	const struct frame_cgroup *a = left, *b = right;

	return strcmp(a->path, b->path);
}

void frame_sort_cgroups(struct frame *frame)
{
	array_sort(&frame->cgroups, compare_cgroups);
}

const struct frame_cgroup *frame_find_cgroup(const struct frame *frame, const char *path)
{
	if (!frame->cgroups.count)
		return NULL;
	return bsearch(&(struct frame_cgroup){ (char *)path }, frame->cgroups.items,
		       frame->cgroups.count, sizeof(*frame->cgroups.items), compare_cgroups);
}

enum relation frame_relation(const struct frame *frame, int cpu_node, int memory_node)
{
	const struct frame_node *from = frame_find_node(frame, cpu_node),
				*to = frame_find_node(frame, memory_node);

	if (!from || !to)
		return RELATION_UNKNOWN;
	if (from == to)
		return RELATION_LOCAL;
	if (to->node.cpus && !*to->node.cpus)
		return RELATION_CPULESS;
	if (from->node.socket == NO_SOCKET || to->node.socket == NO_SOCKET)
		return RELATION_REMOTE;
	return from->node.socket == to->node.socket ? RELATION_DIE : RELATION_SOCKET;
}

const char *relation_name(enum relation relation)
{
	static const char *const names[] = { [RELATION_LOCAL] = "local",
					     [RELATION_DIE] = "die",
					     [RELATION_SOCKET] = "socket",
					     [RELATION_CPULESS] = "cpuless",
					     [RELATION_REMOTE] = "remote" };

	return names[relation];
}

void frame_set_placement(struct frame_process *process, const struct placement *placement)
{
	process->placement = process->placement ?: ecalloc(1, sizeof(*process->placement));
	placement_copy(process->placement, placement);
}

/* It has taken on all of @count but the value. */
static struct uncore_count *uncore_sum_for(struct frame *frame, const struct uncore_count *count)
{
	uint32_t at =
		hash_table_find_or_add(&frame->uncore.index, &frame->uncore, &count->key, NO_ENTRY);
	struct uncore_count *sum = &frame->uncore.items[at];

	memcpy(sum->pmu, count->pmu, sizeof(sum->pmu));
	sum->state = MAX(sum->state, count->state);
	return sum;
}

void frame_add_uncore(struct frame *frame, const struct uncore_count *count)
{
	uncore_sum_for(frame, count)->value += count->value;
}

void frame_subtract_uncore(struct frame *frame, const struct uncore_count *count)
{
	struct uncore_count *sum = uncore_sum_for(frame, count);

	sum->value = excess(sum->value, count->value);
}
