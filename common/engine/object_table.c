/* Keeps an object table up to date with processes and their large blocks. */
#include "process_objects.h"

#include "base/memory.h"

/* With its maps, when they are small. */
#define PROCESS_BYTES (4 * KIB)

static void free_process(struct object_table *table, struct process_objects *process)
{
	if (!process)
		return;
	call_stacks_release(process->stacks, &table->bytes);
	address_space_free(&process->blocks);
	idmap_free(&process->site_bytes);
	touch_map_free(&process->touches, &table->bytes);
	table->bytes -= PROCESS_BYTES;
	free(process);
}

struct process_objects *object_table_add_process(struct object_table *table, pid_t pid)
{
	struct process_objects *process = idmap_get(&table->processes, (uint64_t)pid);

	if (process || table->bytes >= MAX_OBJECT_TABLE_BYTES)
		return process;
	process = idmap_put_new(&table->processes, (uint64_t)pid, sizeof(*process));
	process->pid = pid;
	process->blocks.memory = &table->blocks;
	process->stacks = ecalloc(1, sizeof(*process->stacks));
	process->stacks->users = 1;
	table->bytes += PROCESS_BYTES;
	return process;
}

static void inherit(struct object_table *table, pid_t pid, pid_t parent_pid)
{
	const struct process_objects *parent = idmap_get(&table->processes, (uint64_t)parent_pid);
	struct process_objects *child;

	if (!parent || idmap_get(&table->processes, (uint64_t)pid) ||
	    !(child = object_table_add_process(table, pid)))
		return;
	call_stacks_release(child->stacks, &table->bytes);
	child->stacks = parent->stacks;
	child->stacks->users++;
	child->tracker_table = parent->tracker_table;
	child->lacks_site_bytes = true;
	address_space_share(&child->blocks, &parent->blocks);
	touch_map_copy(&child->touches, &parent->touches, &table->bytes);
}

void object_table_apply(struct object_table *table, const struct maps_change *change)
{
	struct process_objects *old;

	if (change->kind == MAPS_MMAP)
		return;
	old = idmap_remove(&table->processes, (uint64_t)change->pid);
	table->has_untracked |= old && change->kind == MAPS_EXIT && process_is_untracked(old);
	free_process(table, old);
	if (change->kind == MAPS_FORK)
		inherit(table, change->pid, change->parent);
}

static void count_bytes(struct process_objects *process, uint64_t site, uint64_t change)
{
	uintptr_t bytes = (uintptr_t)idmap_get(&process->site_bytes, site) + change;

	if (process->lacks_site_bytes)
		return;
	if (bytes)
		idmap_put(&process->site_bytes, site, (void *)bytes);
	else
		idmap_remove(&process->site_bytes, site);
}

uint64_t process_bytes_of_site(struct process_objects *process, uint16_t site)
{
	if (process->lacks_site_bytes) {
		process->lacks_site_bytes = false;
		address_space_for_each(block, &process->blocks)
			count_bytes(process, block->entry.inode,
				    block->entry.end - block->entry.start);
	}
	return (uintptr_t)idmap_get(&process->site_bytes, site);
}

static void release(struct process_objects *process, uint64_t start, uint64_t end)
{
	for (const struct mapping *block = address_space_next(&process->blocks, start);
	     start < end && block && block->entry.start < end;
	     block = address_space_next(&process->blocks, block->entry.end))
		count_bytes(process, block->entry.inode,
			    MAX(block->entry.start, start) - MIN(block->entry.end, end));
	address_space_unmap(&process->blocks, start, end);
}

static void add_block(struct object_table *table, struct process_objects *process,
		      const struct allocation *allocation)
{
	struct maps_entry block = { allocation->address, allocation->address + allocation->bytes,
				    .device = allocation->kind, .name = "" };

	release(process, block.start, block.end);
	if (table->blocks.mappings < MAX_BLOCKS &&
	    table->blocks.node_bytes < MAX_OBJECT_TABLE_BYTES && block.start < block.end)
		block.inode =
			call_stacks_add_site(process->stacks, allocation->frames, &table->bytes);
	if (!block.inode) {
		table->left_out++;
		return;
	}
	address_space_map(&process->blocks, &block);
	count_bytes(process, block.inode, allocation->bytes);
}

void object_table_allocate(struct object_table *table, const struct allocation *allocation)
{
	struct process_objects *process;
	const struct mapping *block;

	/* Where only one's own tasks are sampled, no record tells of a fork. */
	if (allocation->kind == ALLOCATION_START)
		inherit(table, allocation->pid, (pid_t)allocation->bytes);
	process = object_table_add_process(table, allocation->pid);
	if (!process) {
		table->left_out++;
	} else if (allocation->kind == ALLOCATION_START) {
		/* Nor may one tell of an exec, after which the table is a new one. */
		if (!allocation->bytes)
			release(process, 0, UINT64_MAX);
		process->tracker_table = allocation->address;
	} else if (allocation->kind == ALLOCATION_MALLOC || allocation->kind == ALLOCATION_MMAP) {
		add_block(table, process, allocation);
	} else if (allocation->kind == ALLOCATION_UNMAP) {
		release(process, allocation->address, allocation->address + allocation->bytes);
	} else if ((block = address_space_find(&process->blocks, allocation->address))) {
		release(process, allocation->address, block->entry.end);
	}
}

void object_table_forget_blocks(struct object_table *table, uint64_t max_bytes)
{
	struct process_objects *process;
	const struct mapping *block;

	idmap_for_each(process, &table->processes) {
		for (uint64_t end = 0; (block = address_space_next(&process->blocks, end));) {
			end = block->entry.end;
			if (end - block->entry.start >= max_bytes)
				continue;
			release(process, block->entry.start, end);
			table->left_out++;
		}
	}
}

void object_table_sweep(struct object_table *table, bool (*is_gone)(void *context, pid_t pid))
{
	struct process_objects *process;
	struct ids gone = { 0 };

	idmap_for_each(process, &table->processes)
		if (is_gone(table->context, process->pid))
			array_append(&gone, process->pid);
	array_for_each(pid, &gone)
		free_process(table, idmap_remove(&table->processes, (uint64_t)*pid));
	array_free(&gone);
}

void object_table_free(struct object_table *table)
{
	struct process_objects *process;

	idmap_for_each(process, &table->processes)
		free_process(table, process);
	idmap_free(&table->processes);
}
