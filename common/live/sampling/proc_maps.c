#include "proc_maps.h"

#include "base/clock.h"
#include "base/util.h"

/* mremap and munmap make no record, so the maps are read again now and then in any case. */
#define ROUTINE_READ_NS (10 * NS_PER_S)
#define READ_AFTER_MISS_NS (100 * NS_PER_MS)
/* One process's maps may take one part in this many of the time. */
#define COST_DIVISOR 100
/* Between two readings. Without a bound, what has been unmapped would pile up. */
#define MAX_MMAPS 4096

void proc_maps_announce_exec(struct proc_maps *maps, pid_t pid)
{
	size_t *pending = idmap_get(&maps->pending_execs, (uint64_t)pid);

	if (!pending)
		pending = idmap_put_new(&maps->pending_execs, (uint64_t)pid, sizeof(*pending));
	++*pending;
}

static void settle_exec(struct proc_maps *maps, pid_t pid)
{
	size_t *pending = idmap_get(&maps->pending_execs, (uint64_t)pid);

	if (pending && !--*pending)
		free(idmap_remove(&maps->pending_execs, (uint64_t)pid));
}

void proc_maps_apply(struct proc_maps *maps, const struct maps_change *change, uint64_t now_ns)
{
	struct process_maps *process = maps_table_get(&maps->table, change->pid);
	const struct process_maps *parent = maps_table_get(&maps->table, change->parent);
	bool knows_parent = parent && parent->proc.read_ns;

	if (change->kind == MAPS_EXEC)
		settle_exec(maps, change->pid);
	/* A process that has had no sample is read when it gets one. */
	if (change->kind == MAPS_MMAP && !process)
		return;
	if (change->kind == MAPS_MMAP && ++process->proc.mmaps > MAX_MMAPS) {
		process->proc.is_stale = true;
		return;
	}
	/* Samples can still follow. Only short-lived processes are too many to wait for the sweep.
	 */
	if (change->kind == MAPS_EXIT && process && !process->began_in_records)
		return;
	maps_table_apply(&maps->table, change);
	if (change->kind != MAPS_FORK && change->kind != MAPS_EXEC)
		return;
	process = maps_table_get(&maps->table, change->pid);
	process->proc.used_ns = now_ns;
	if (change->kind == MAPS_EXEC)
		process->proc.read_ns = now_ns; /* records tell the rest from here */
	else if (!knows_parent)
		process->proc.unread_parent = change->parent;
}

static int add_entry(const struct maps_entry *entry, void *space)
{
	address_space_map(space, entry);
	return 0;
}

/* Leaves @space empty if the process has gone, or runs another program by now. */
static void read_space(struct proc_maps *maps, pid_t pid, struct address_space *space)
{
	if (!idmap_get(&maps->pending_execs, (uint64_t)pid) &&
	    maps_walk(maps->root, pid, add_entry, space) < 0)
		address_space_free(space);
}

static void read_maps(struct proc_maps *maps, pid_t pid, struct process_maps *process)
{
	struct address_space fresh = { &maps->table.memory };
	uint64_t start_ns = monotonic_ns(), end_ns;

	read_space(maps, pid, &fresh);
	/* A child that cannot be read had its parent's mappings, and then those of its records. */
	if (!fresh.root && process->proc.unread_parent > 0) {
		read_space(maps, process->proc.unread_parent, &fresh);
		address_space_for_each(mapping, &process->space)
			address_space_map(&fresh, &mapping->entry);
	}
	if (fresh.root)
		address_space_share(&process->space, &fresh);
	address_space_free(&fresh);
	end_ns = monotonic_ns();
	process->proc = (struct proc_reading){ .read_ns = end_ns,
					       .cost_ns = end_ns - start_ns,
					       .used_ns = process->proc.used_ns };
}

static bool misses(const struct address_space *space, uint64_t address)
{
	return address && !address_is_kernel(address) && !address_space_find(space, address);
}

static bool may_read_again(const struct process_maps *process, uint64_t now_ns)
{
	return excess(now_ns, process->proc.read_ns) >=
	       MAX(READ_AFTER_MISS_NS, process->proc.cost_ns * COST_DIVISOR);
}

static bool wants_reading(const struct process_maps *process, const struct sample *sample,
			  bool wants_data, uint64_t now_ns)
{
	if (!process->proc.read_ns || process->proc.is_stale ||
	    now_ns - process->proc.read_ns > ROUTINE_READ_NS)
		return true;
	return !sample->is_guest && !process->space.runs_guest &&
	       ((wants_data && misses(&process->space, sample->access.address)) ||
		misses(&process->space, sample->ip));
}

static int add_if_named(const struct maps_entry *entry, void *space)
{
	if (!strcmp(entry->name, "[heap]") || !strncmp(entry->name, "[anon", strlen("[anon")))
		address_space_map(space, entry);
	return 0;
}

/* A record tells neither the name that a program gives its memory, nor that a heap has begun. */
static void read_names(struct proc_maps *maps, struct process_maps *process, uint64_t address,
		       uint64_t now_ns)
{
	struct proc_reading *proc = &process->proc;
	const struct mapping *mapping;
	uint64_t start_ns;

	if (proc->named_mmaps == proc->mmaps ||
	    excess(now_ns, proc->named_ns) <
		    MAX(READ_AFTER_MISS_NS, proc->cost_ns * COST_DIVISOR) ||
	    idmap_get(&maps->pending_execs, (uint64_t)process->pid))
		return;
	mapping = address_space_find(&process->space, address);
	if (!mapping || *mapping->entry.name)
		return;
	start_ns = monotonic_ns();
	maps_walk(maps->root, process->pid, add_if_named, &process->space);
	proc->named_mmaps = proc->mmaps;
	proc->named_ns = monotonic_ns();
	proc->cost_ns = proc->named_ns - start_ns;
}

/* Without a @sample, they are read whenever that can be afforded. */
static struct address_space *use(struct proc_maps *maps, pid_t pid, const struct sample *sample,
				 bool wants_data, uint64_t now_ns)
{
	struct process_maps *process;

	if (pid < 1)
		return &maps->table.empty;
	process = maps_table_add(&maps->table, pid);
	process->proc.used_ns = now_ns;
	if (may_read_again(process, now_ns) &&
	    (!sample || wants_reading(process, sample, wants_data, now_ns)))
		read_maps(maps, pid, process);
	if (sample && wants_data && !sample->is_touch)
		read_names(maps, process, sample->access.address, now_ns);
	return &process->space;
}

struct address_space *proc_maps_for(struct proc_maps *maps, const struct sample *sample,
				    bool wants_data, uint64_t now_ns)
{
	return use(maps, sample->process.id, sample, wants_data, now_ns);
}

struct address_space *proc_maps_reread(struct proc_maps *maps, pid_t pid, uint64_t now_ns)
{
	return use(maps, pid, NULL, false, now_ns);
}

void proc_maps_distrust(struct proc_maps *maps)
{
	struct process_maps *process;

	idmap_for_each(process, &maps->table.processes)
		process->proc.is_stale = true;
}

void proc_maps_free(struct proc_maps *maps)
{
	maps_table_free(&maps->table);
	idmap_free_all(&maps->pending_execs);
}
