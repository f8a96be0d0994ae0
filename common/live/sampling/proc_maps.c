#include "proc_maps.h"

#include "base/clock.h"
#include "base/util.h"

/* mremap and munmap make no record, so a space is read again now and then in any case. */
#define ROUTINE_READ_NS (10 * NS_PER_S)
#define READ_AFTER_MISS_NS (100 * NS_PER_MS)
/* One process's maps may take one part in this many of the time. */
#define COST_DIVISOR 100
/* Between two readings of a space. Without a bound, what has been unmapped would pile up. */
#define MAX_RECORDS 4096

struct process_space {
	pid_t pid, parent;
	int threads; /* 0 if we did not see it begin, and only spaces_forget() can end it */
	struct address_space space;
	size_t records;			    /* since it was read */
	bool is_stale;			    /* some records were lost, or too many to apply */
	uint64_t read_ns, cost_ns, used_ns; /* read_ns is 0 while nothing is known */
};

static void forget(struct spaces *spaces, pid_t pid)
{
	struct process_space *process = idmap_remove(&spaces->processes, (uint64_t)pid);

	if (process)
		address_space_free(&process->space);
	free(process);
}

static struct process_space *begin(struct spaces *spaces, struct process_space initial)
{
	struct process_space *process;

	forget(spaces, initial.pid);
	process = idmap_put_new(&spaces->processes, (uint64_t)initial.pid, sizeof(*process));
	if (process)
		*process = initial;
	return process;
}

/* A space lasts as long as any of its threads, which need not be the main one. */
static void count_threads(struct spaces *spaces, struct process_space *process, int change)
{
	if (!process || !process->threads)
		return;
	process->threads += change;
	if (!process->threads)
		forget(spaces, process->pid);
}

static bool can_afford_record(struct process_space *process)
{
	if (++process->records <= MAX_RECORDS)
		return true;
	process->is_stale = true;
	return false;
}

void spaces_apply(struct spaces *spaces, const struct batch_item *item, uint64_t now_ns)
{
	struct process_space *process = idmap_get(&spaces->processes, (uint64_t)item->pid);
	struct process_space fresh = { .pid = item->pid, .threads = 1, .used_ns = now_ns };

	if (item->kind == ITEM_THREAD_START || item->kind == ITEM_THREAD_EXIT) {
		count_threads(spaces, process, item->kind == ITEM_THREAD_START ? 1 : -1);
	} else if (item->kind == ITEM_FORK) {
		fresh.parent = item->parent;
		begin(spaces, fresh);
	} else if (item->kind == ITEM_EXEC) {
		fresh.read_ns = now_ns; /* records tell the rest from here */
		begin(spaces, fresh);
	} else if (process && can_afford_record(process) &&
		   address_space_map(&process->space, &item->mapping) < 0) {
		forget(spaces, item->pid);
	}
}

static int add_entry(const struct maps_entry *entry, void *space)
{
	return address_space_map(space, entry);
}

/* A child that is gone before we look had its parent's mappings, and then those of its records. */
static void inherit(struct spaces *spaces, const struct process_space *child,
		    struct address_space *space)
{
	const struct process_space *parent = idmap_get(&spaces->processes, (uint64_t)child->parent);

	if (parent && parent->read_ns)
		address_space_for_each(mapping, &parent->space)
			address_space_map(space, &mapping->entry);
	else
		maps_walk(spaces->root, child->parent, add_entry, space);
	address_space_for_each(mapping, &child->space)
		address_space_map(space, &mapping->entry);
}

static void read_space(struct spaces *spaces, struct process_space *process)
{
	struct address_space fresh = { 0 };
	uint64_t start_ns = monotonic_ns();

	if (maps_walk(spaces->root, process->pid, add_entry, &fresh) < 0)
		address_space_free(&fresh);
	if (!fresh.count && !process->read_ns && process->parent > 0)
		inherit(spaces, process, &fresh);
	if (fresh.count) {
		address_space_free(&process->space);
		process->space = fresh;
	}
	process->is_stale = false;
	process->records = 0;
	process->read_ns = monotonic_ns();
	process->cost_ns = process->read_ns - start_ns;
}

static bool misses(const struct address_space *space, uint64_t address)
{
	return address && !address_is_kernel(address) && !address_space_find(space, address);
}

static bool may_read_again(const struct process_space *process, uint64_t now_ns)
{
	return excess(now_ns, process->read_ns) >=
	       MAX(READ_AFTER_MISS_NS, process->cost_ns * COST_DIVISOR);
}

static bool wants_reading(const struct process_space *process, const struct sample *sample,
			  bool wants_data, uint64_t now_ns)
{
	if (!may_read_again(process, now_ns))
		return false;
	if (!process->read_ns || process->is_stale || now_ns - process->read_ns > ROUTINE_READ_NS)
		return true;
	return !sample->is_guest && !process->space.runs_guest &&
	       ((wants_data && misses(&process->space, sample->access.address)) ||
		misses(&process->space, sample->ip));
}

static struct process_space *use(struct spaces *spaces, pid_t pid, uint64_t now_ns)
{
	struct process_space *process = idmap_get(&spaces->processes, (uint64_t)pid);

	if (!process && pid > 0)
		process = begin(spaces, (struct process_space){ .pid = pid });
	if (process)
		process->used_ns = now_ns;
	return process;
}

struct address_space *spaces_for(struct spaces *spaces, const struct sample *sample,
				 bool wants_data, uint64_t now_ns)
{
	struct process_space *process = use(spaces, sample->process.id, now_ns);

	if (process && wants_reading(process, sample, wants_data, now_ns))
		read_space(spaces, process);
	return process ? &process->space : &spaces->empty;
}

struct address_space *spaces_reread(struct spaces *spaces, pid_t pid, uint64_t now_ns)
{
	struct process_space *process = use(spaces, pid, now_ns);

	if (process && may_read_again(process, now_ns))
		read_space(spaces, process);
	return process ? &process->space : &spaces->empty;
}

void spaces_distrust(struct spaces *spaces)
{
	struct process_space *process;

	idmap_for_each(process, &spaces->processes)
		process->is_stale = true;
}

static bool release_unused(void *value, void *used_ns)
{
	struct process_space *process = value;

	if (process->used_ns >= *(uint64_t *)used_ns)
		return false;
	address_space_free(&process->space);
	free(process);
	return true;
}

void spaces_forget(struct spaces *spaces, uint64_t used_ns)
{
	idmap_sweep(&spaces->processes, release_unused, &used_ns);
}

void spaces_free(struct spaces *spaces)
{
	spaces_forget(spaces, UINT64_MAX);
	idmap_free(&spaces->processes);
}
