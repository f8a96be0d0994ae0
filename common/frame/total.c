#include "frame/total.h"

#include "base/memory.h"
#include "base/util.h"
#include <string.h>

static int add_nodes(struct frame *sum, const struct frame *next)
{
	array_for_each(node, &next->nodes) {
		struct frame_node *target =
			frame_find_node(sum, node->node.id) ?: array_push(&sum->nodes);

		if (!target)
			return -ENOMEM;
		node_free(&target->node);
		if (node_copy(&target->node, &node->node) < 0)
			return -ENOMEM;
		usage_add(&target->total, &node->total);
		usage_add(&target->unattributed, &node->unattributed);
		target->capacity_ns += node->capacity_ns;
		target->known_page_events = node->known_page_events;
		for (int event = 0; event < PAGE_EVENTS; event++)
			target->page_events[event] += node->page_events[event];
	}
	return 0;
}

static int update_process(struct frame_process *target, const struct frame_process *process)
{
	target->key = process->key;
	target->name = process->name;
	target->has_exited = process->has_exited;
	target->is_kernel = process->is_kernel;
	target->in_command = process->in_command;
	target->uid = process->uid;
	if (process->tree) {
		target->tree = process->tree;
		target->tree_name = process->tree_name;
	}
	if ((process->user && frame_set_text(&target->user, process->user) < 0) ||
	    (process->pod && frame_set_text(&target->pod, process->pod) < 0) ||
	    (process->cgroups && frame_set_text(&target->cgroups, process->cgroups) < 0) ||
	    (process->command && frame_set_text(&target->command, process->command) < 0))
		return -ENOMEM;
	if (process->placement && (!process->placement->failure || !target->placement))
		return frame_set_placement(target, process->placement);
	return 0;
}

/* The index of @id in @map; a new id gets @count, the index of the next item. -1 on failure. */
static ptrdiff_t index_for(struct idmap *map, uint64_t id, size_t count)
{
	ptrdiff_t index = idmap_get_index(map, id);

	if (index >= 0)
		return index;
	return idmap_put_index(map, id, count) < 0 ? -1 : (ptrdiff_t)count;
}

static int add_processes(struct total *total, const struct frame *next)
{
	struct frame *sum = total->frame;

	array_for_each(process, &next->processes) {
		ptrdiff_t at = index_for(&total->processes, task_key_number(process->key),
					 sum->processes.count);

		if (at < 0 ||
		    ((size_t)at == sum->processes.count && !array_push(&sum->processes)) ||
		    update_process(&sum->processes.items[at], process) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int add_usage(struct total *total, const struct frame *next, const struct frame_usage *usage)
{
	struct frame_thread thread = next->threads.items[usage->thread];
	struct task_key process = next->processes.items[thread.process].key;
	struct frame *sum = total->frame;
	ptrdiff_t thread_at, at;

	thread.process = (uint32_t)idmap_get_index(&total->processes, task_key_number(process));
	/* A row without a thread id is one of a kind in its process. */
	thread_at = index_for(&total->threads,
			      thread.key.id == NO_TASK ? ~(uint64_t)thread.process
						       : task_key_number(thread.key),
			      sum->threads.count);
	if (thread_at < 0 ||
	    ((size_t)thread_at == sum->threads.count && !array_push(&sum->threads)))
		return -ENOMEM;
	sum->threads.items[thread_at] = thread;

	at = index_for(&total->usages, (uint64_t)thread_at << 32 | (uint32_t)usage->node,
		       sum->usages.count);
	if (at < 0 || ((size_t)at == sum->usages.count && !array_push(&sum->usages)))
		return -ENOMEM;
	sum->usages.items[at].thread = (uint32_t)thread_at;
	sum->usages.items[at].node = usage->node;
	usage_add(&sum->usages.items[at].usage, &usage->usage);
	return 0;
}

static int add_profile(struct frame *sum, const struct profile *next)
{
	if (!next)
		return 0;
	sum->profile = sum->profile ?: profile_new(TOTAL_PROFILE_LIMIT);
	return sum->profile ? profile_merge(sum->profile, next, NULL) : -ENOMEM;
}

/* Before the interval is added. A count that either side lacks is not known for the whole. */
static int add_uncore(struct frame *sum, const struct frame *next)
{
	size_t earlier = sum->uncore.count;
	bool *is_matched = calloc(earlier + 1, sizeof(*is_matched));
	int rc = is_matched ? 0 : -ENOMEM;

	for (size_t i = 0; !rc && i < next->uncore.count; i++) {
		struct uncore_count count = next->uncore.items[i];
		uint32_t at = hash_table_find_or_add(&sum->uncore.index, &sum->uncore, &count.key,
						     NO_ENTRY);

		if (at < earlier)
			is_matched[at] = true;
		else if (sum->interval_ns)
			count.state = COUNT_UNKNOWN;
		rc = frame_add_uncore(sum, &count);
	}
	for (size_t i = 0; !rc && i < earlier; i++)
		if (!is_matched[i])
			sum->uncore.items[i].state = COUNT_UNKNOWN;
	free(is_matched);
	sum->has_uncore_details |= next->has_uncore_details;
	return rc;
}

int total_add(struct total *total, const struct frame *next)
{
	struct frame *sum = total->frame ?: calloc(1, sizeof(*sum));

	if (!sum)
		return -ENOMEM;
	total->frame = sum;
	if (add_uncore(sum, next) < 0)
		return -ENOMEM;
	sum->end_unix_ns = next->end_unix_ns;
	sum->end_ns = next->end_ns;
	sum->interval_ns += next->interval_ns;
	sum->capacity_ns += next->capacity_ns;
	memcpy(sum->cpu_title, next->cpu_title, sizeof(sum->cpu_title));
	sum->access = next->access;
	sum->knows_sampled_nodes |= next->knows_sampled_nodes;
	sum->is_narrowed = next->is_narrowed;
	sum->is_recorded = next->is_recorded;
	sum->task_counters |= next->task_counters;
	sum->node_counters |= next->node_counters;
	sum->statistical_cpus = MAX(sum->statistical_cpus, next->statistical_cpus);
	sum->samples += next->samples;
	sum->lost += next->lost;
	sum->self_cpu_ns += next->self_cpu_ns;
	sum->live_processes = next->live_processes;
	sum->live_threads = next->live_threads;
	notes_add_all(&sum->notes, &next->notes);
	if (add_nodes(sum, next) < 0 || add_processes(total, next) < 0 ||
	    add_profile(sum, next->profile) < 0)
		return -ENOMEM;
	array_for_each(usage, &next->usages)
		if (add_usage(total, next, usage) < 0)
			return -ENOMEM;
	return 0;
}

static struct frame_process *process_of(const struct frame *frame, const struct frame_usage *usage)
{
	return &frame->processes.items[frame->threads.items[usage->thread].process];
}

/*
 * A command's counts go to one process in the intervals that it has to itself, and else to a row
 * for the whole command. Those of a process with too few such intervals are withheld, so that row
 * must have them too.
 */
static void complete_command_row(struct frame *frame)
{
	struct usage *sums = memory_noted(calloc(frame->processes.count + 1, sizeof(*sums))),
		     *command = NULL;

	for (size_t i = 0; sums && i < frame->usages.count; i++) {
		struct frame_usage *usage = &frame->usages.items[i];

		usage_add(&sums[process_of(frame, usage) - frame->processes.items], &usage->usage);
		if (process_of(frame, usage)->key.id == NO_TASK &&
		    !task_key_is_coalesced(process_of(frame, usage)->key) &&
		    usage->usage.counting_ns)
			command = &usage->usage;
	}
	for (size_t i = 0; command && i < frame->processes.count; i++) {
		if (!frame->processes.items[i].in_command ||
		    frame->processes.items[i].key.id == NO_TASK)
			continue;
		for (int counter = 0; counter < COUNTERS; counter++)
			if ((double)sums[i].covered_ns[counter] <
			    ENOUGH_FOR_A_COUNT * (double)sums[i].cpu_ns)
				command->counts[counter] += sums[i].counts[counter];
	}
	free(sums);
}

struct frame *total_take(struct total *total)
{
	struct frame *frame = total->frame;

	total->frame = NULL;
	total_free(total);
	if (frame)
		complete_command_row(frame);
	return frame;
}

void total_free(struct total *total)
{
	frame_free(total->frame);
	idmap_free(&total->processes);
	idmap_free(&total->threads);
	idmap_free(&total->usages);
	total->frame = NULL;
}
