#include "engine/address_space.h"

#include "base/memory.h"
#include <string.h>

#define MAX_IN_RUN 128

/* The index of the first of @count ends above @address. Branchless: every sample comes here. */
static inline size_t first_above(const uint64_t *ends, size_t stride, size_t count,
				 uint64_t address)
{
	size_t low = 0, step = stride / sizeof(*ends);

	for (; count > 1; count -= count / 2)
		low += (ends[(low + count / 2 - 1) * step] <= address) * (count / 2);
	return low + (ends[low * step] <= address);
}

static inline size_t index_above(const struct mapping_run *run, uint64_t address)
{
	return first_above(&run->items->entry.end, sizeof(*run->items), run->count, address);
}

/* The first run that ends above @address, or else the last. There must be one. */
static inline struct mapping_run *run_for(const struct address_space *space, uint64_t address)
{
	struct mapping_run *runs = space->runs.items;
	size_t last = space->runs.count - 1;

	return last ? runs + first_above(&runs->end, sizeof(*runs), last, address) : runs;
}

struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	const struct mapping_run *run = space->count ? run_for(space, address) : NULL;
	struct mapping *mapping;

	if (!run || run->end <= address)
		return NULL;
	mapping = run->items + index_above(run, address);
	return mapping->entry.start <= address ? mapping : NULL;
}

/* The part of @entry from @start to @end, with a copy of its name, or NULL for that. */
static struct mapping part_of(const struct maps_entry *entry, uint64_t start, uint64_t end)
{
	struct mapping part = { .entry = *entry };

	/* For anonymous memory, records give an offset that /proc does not. */
	part.entry.offset =
		entry->inode || entry->is_shared ? entry->offset + (start - entry->start) : 0;
	part.entry.start = start;
	part.entry.end = end;
	part.entry.name = memory_noted(strdup(entry->name));
	return part;
}

static void free_names(struct mapping *mappings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free((char *)mappings[i].entry.name);
}

static size_t name_bytes_of(const struct mapping *mappings, size_t count)
{
	size_t bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += strlen(mappings[i].entry.name);
	return bytes;
}

/*
 * So that the number of mappings bounds the memory. realloc() would leave a hole that is just too
 * small for a full run. If this fails, the run only stays large.
 */
static void shrink(struct mapping_run *run)
{
	struct mapping *items = malloc(run->count * sizeof(*items));

	if (!items)
		return;
	memcpy(items, run->items, run->count * sizeof(*items));
	free(run->items);
	run->items = items;
	run->capacity = run->count;
}

/* Puts @count @parts in place of the mappings of @run from @first on that start below @end. */
static void splice(struct address_space *space, struct mapping_run *run, size_t first, uint64_t end,
		   const struct mapping *parts, size_t count)
{
	size_t after = first;

	while (after < run->count && run->items[after].entry.start < end)
		after++;
	space->name_bytes +=
		name_bytes_of(parts, count) - name_bytes_of(run->items + first, after - first);
	free_names(run->items + first, after - first);
	memmove(run->items + first + count, run->items + after,
		(run->count - after) * sizeof(*parts));
	memcpy(run->items + first, parts, count * sizeof(*parts));
	run->count += count - (after - first);
	space->count += count - (after - first);
	if (!run->count)
		return;
	run->end = run->items[run->count - 1].entry.end;
	if (run->count < run->capacity / 4)
		shrink(run);
}

/* Removes what starts below @end from the runs after @run. */
static void clear_after(struct address_space *space, struct mapping_run *run, uint64_t end)
{
	struct mapping_run *limit = space->runs.items + space->runs.count, *kept = run + 1;

	for (; kept < limit && kept->items->entry.start < end; kept++) {
		splice(space, kept, 0, end, run->items, 0);
		if (kept->count)
			break;
		array_free(kept);
	}
	if (kept == run + 1)
		return;
	memmove(run + 1, kept, (size_t)(limit - kept) * sizeof(*run));
	space->runs.count -= (size_t)(kept - (run + 1));
}

/* Makes a run of the mappings of run @index from @first on. False if memory ran out. */
static bool split_run(struct address_space *space, size_t index, size_t first)
{
	struct mapping_run *lower = space->runs.items + index;
	struct mapping_run upper = { .count = lower->count - first, .end = lower->end };

	if (!array_reserve(&space->runs, space->runs.count + 1) ||
	    !array_reserve(&upper, upper.count))
		return false;
	lower = space->runs.items + index;
	memcpy(upper.items, lower->items + first, upper.count * sizeof(*upper.items));
	lower->count = first;
	lower->end = lower->items[first - 1].entry.end;
	memmove(lower + 2, lower + 1, (space->runs.count++ - index - 1) * sizeof(*lower));
	lower[1] = upper;
	return true;
}

/* The run in which a mapping at @address belongs, with room for @count more; or NULL. */
static struct mapping_run *make_room(struct address_space *space, uint64_t address, size_t count)
{
	struct mapping_run first = { 0 }, *run;

	if (!space->count) {
		if (array_reserve(&first, count) && array_append(&space->runs, first))
			return space->runs.items;
		array_free(&first);
		return NULL;
	}
	run = run_for(space, address);
	if (run->count + count > MAX_IN_RUN) {
		/* A list from /proc ascends, and would leave every run half empty. */
		size_t kept = address >= run->end ? run->count - 1 : run->count / 2;

		if (!split_run(space, (size_t)(run - space->runs.items), kept))
			return NULL;
		run = run_for(space, address);
	}
	return array_reserve(run, run->count + count) ? run : NULL;
}

int address_space_map(struct address_space *space, const struct maps_entry *entry)
{
	const struct mapping *below = address_space_find(space, entry->start);
	const struct mapping *above = address_space_find(space, entry->end);
	struct mapping_run *run = NULL;
	struct mapping parts[3];
	size_t count = 0, named = 0;

	if (below && below->entry.start < entry->start)
		parts[count++] = part_of(&below->entry, below->entry.start, entry->start);
	parts[count++] = part_of(entry, entry->start, entry->end);
	if (above && above->entry.start < entry->end)
		parts[count++] = part_of(&above->entry, entry->end, above->entry.end);
	while (named < count && parts[named].entry.name)
		named++;
	if (named == count)
		run = make_room(space, entry->start, count);
	if (!run) {
		free_names(parts, count);
		return -ENOMEM;
	}
	splice(space, run, run->count ? index_above(run, entry->start) : 0, entry->end, parts,
	       count);
	clear_after(space, run, entry->end);
	space->runs_guest |=
		!strncmp(entry->name, "anon_inode:kvm-vcpu", strlen("anon_inode:kvm-vcpu"));
	return 0;
}

void address_space_free(struct address_space *space)
{
	array_for_each(run, &space->runs) {
		free_names(run->items, run->count);
		array_free(run);
	}
	array_free(&space->runs);
	*space = (struct address_space){ 0 };
}
