#include "source/address_space.h"

#include "base/memory.h"
#include <string.h>

/* The index of the first mapping that ends above @address. Branchless: every sample comes here. */
static size_t first_above(const struct address_space *space, uint64_t address)
{
	size_t low = 0, count = space->count;

	if (!count)
		return 0;
	for (; count > 1; count -= count / 2)
		low += (space->items[low + count / 2 - 1].entry.end <= address) * (count / 2);
	return low + (space->items[low].entry.end <= address);
}

struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	size_t at = first_above(space, address);

	return at < space->count && space->items[at].entry.start <= address ? &space->items[at]
									    : NULL;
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

int address_space_map(struct address_space *space, const struct maps_entry *entry)
{
	size_t first = first_above(space, entry->start), after = first, count = 0;
	struct mapping parts[3];
	bool has_memory;

	while (after < space->count && space->items[after].entry.start < entry->end)
		after++;
	if (first < after && space->items[first].entry.start < entry->start)
		parts[count++] = part_of(&space->items[first].entry,
					 space->items[first].entry.start, entry->start);
	parts[count++] = part_of(entry, entry->start, entry->end);
	if (first < after && space->items[after - 1].entry.end > entry->end)
		parts[count++] = part_of(&space->items[after - 1].entry, entry->end,
					 space->items[after - 1].entry.end);

	has_memory = array_reserve(space, space->count + count);
	for (size_t i = 0; i < count; i++)
		has_memory &= parts[i].entry.name != NULL;
	if (!has_memory) {
		free_names(parts, count);
		return -ENOMEM;
	}
	free_names(space->items + first, after - first);
	memmove(space->items + first + count, space->items + after,
		(space->count - after) * sizeof(*parts));
	memcpy(space->items + first, parts, count * sizeof(*parts));
	space->count += count - (after - first);
	space->runs_guest |=
		!strncmp(entry->name, "anon_inode:kvm-vcpu", strlen("anon_inode:kvm-vcpu"));
	return 0;
}

void address_space_free(struct address_space *space)
{
	free_names(space->items, space->count);
	array_free(space);
	space->runs_guest = false;
}
