#include "engine/maps_table.h"

struct process_maps *maps_table_add(struct maps_table *table, pid_t pid)
{
	struct process_maps *process = maps_table_get(table, pid);

	if (!process) {
		process = idmap_put_new(&table->processes, (uint64_t)pid, sizeof(*process));
		process->pid = pid;
		process->space.memory = &table->memory;
	}
	return process;
}

static void free_process(struct process_maps *process)
{
	if (process)
		address_space_free(&process->space);
	free(process);
}

/* Returns 0 or -E2BIG. */
static int check_limits(struct maps_table *table, const struct address_space *space)
{
	struct limit *passed = &table->passed;

	if (table->memory.mappings >= MAX_MAPPINGS)
		return limit_passed(passed, MAX_MAPPINGS, "mappings");
	if (address_space_count(space) >= MAX_MAPPINGS_OF_PROCESS)
		return limit_passed(passed, MAX_MAPPINGS_OF_PROCESS, "mappings in a process");
	if (table->memory.name_bytes >= MAX_MAPPING_NAME_BYTES)
		return limit_passed(passed, MAX_MAPPING_NAME_BYTES / MIB, "MiB of paths");
	if (table->memory.node_bytes >= MAX_MAPS_NODE_BYTES)
		return limit_passed(passed, MAX_MAPS_NODE_BYTES / MIB, "MiB to index its mappings");
	return 0;
}

void maps_table_apply(struct maps_table *table, const struct maps_change *change)
{
	struct process_maps *process, *parent;

	if (change->kind != MAPS_MMAP)
		free_process(idmap_remove(&table->processes, (uint64_t)change->pid));
	if (change->kind == MAPS_EXIT)
		return;
	process = maps_table_add(table, change->pid);
	if (change->kind != MAPS_MMAP) {
		process->began_in_records = true;
		if (change->kind == MAPS_FORK && (parent = maps_table_get(table, change->parent)))
			address_space_share(&process->space, &parent->space);
	} else if (check_limits(table, &process->space) < 0) {
		/* Better no mappings than one that has been replaced. */
		address_space_free(&process->space);
	} else {
		address_space_map(&process->space, &change->mapping);
	}
}

void maps_table_sweep(struct maps_table *table, maps_filter *is_needless, const void *context)
{
	ARRAY(pid_t) pids = { 0 };
	const struct process_maps *process;

	idmap_for_each(process, &table->processes)
		if (is_needless(process, context))
			array_append(&pids, process->pid);
	array_for_each(pid, &pids)
		free_process(idmap_remove(&table->processes, (uint64_t)*pid));
	array_free(&pids);
}

void maps_table_free(struct maps_table *table)
{
	struct process_maps *process;

	idmap_for_each(process, &table->processes)
		free_process(process);
	idmap_free(&table->processes);
}
