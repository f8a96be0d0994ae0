/* The values of the columns about groups, and what holds a process in its place. */
#include "getters.h"

#define AFFINITY(field) (row->process->placement ? row->process->placement->affinity.field : NULL)
TEXT_GETTER(group_kind, row->task_group->name.kind)
TEXT_GETTER(cgroup, row->task_group->name.path)
TEXT_GETTER(pod_uid, row->task_group->name.pod_uid)
TEXT_GETTER(container_id, row->task_group->name.container_id)
TEXT_GETTER(affinity, AFFINITY(cpus))
TEXT_GETTER(cpuset_cpus, AFFINITY(cpuset_cpus))
TEXT_GETTER(cpuset_nodes, AFFINITY(cpuset_nodes))
TEXT_GETTER(policy, residency_of(row) ? residency_of(row)->policy : NULL)

struct value get_group_name(const struct row *row)
{
	return of_text(row->task_group->name.name);
}

struct value get_processes(const struct row *row)
{
	struct value value = of_number((double)row->task_group->processes);

	value.figure.is_estimate = row->task_group->has_more_processes;
	return value;
}

struct value get_moves(const struct row *row)
{
	const struct usage *usage = row_usage(row);
	struct value value = of_number((double)usage->moves);

	value.figure.is_estimate = usage->flags & USAGE_SAMPLED_TIME;
	return row->frame->access == ACCESS_SYSTEM && !(usage->flags & USAGE_FROM_PROC)
		       ? value
		       : UNKNOWN_VALUE;
}

static struct value part_of(const struct row *row, enum memory_part part)
{
	const struct residency *residency = residency_of(row);

	if (!residency || residency->is_estimate)
		return UNKNOWN_VALUE;
	array_for_each(entry, residency)
		if (entry->node == row->node->node.id)
			return of_number((double)entry->parts[part]);
	return of_number(0);
}

struct value get_thp_bytes(const struct row *row)
{
	const struct residency *residency = residency_of(row);
	struct value value = of_number(0);

	if (!residency || !residency->thp)
		return UNKNOWN_VALUE;
	array_for_each(entry, residency)
		if (entry->node == row->node->node.id)
			value = of_number((double)entry->thp_bytes);
	value.figure.is_estimate = residency->thp == THP_ESTIMATED;
	return value;
}

static struct value page_event(const struct row *row, enum page_event event)
{
	return row->node->known_page_events >> event & 1
		       ? of_number((double)row->node->page_events[event])
		       : UNKNOWN_VALUE;
}

GETTER(heap_bytes, part_of, PART_HEAP)
GETTER(stack_bytes, part_of, PART_STACK)
GETTER(anon_bytes, part_of, PART_ANONYMOUS)
GETTER(file_bytes, part_of, PART_FILE)
GETTER(shared_bytes, part_of, PART_SHARED)
GETTER(huge_bytes, part_of, PART_HUGE)
GETTER(numa_miss, page_event, PAGES_MISSED)
GETTER(numa_foreign, page_event, PAGES_FOREIGN)
GETTER(promoted, page_event, PAGES_PROMOTED)
GETTER(hint_faults, page_event, PAGES_HINT_FAULTED)
GETTER(migrated, page_event, PAGES_MIGRATED)
