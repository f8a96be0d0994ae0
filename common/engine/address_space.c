#include "engine/address_space.h"

#include "base/memory.h"
#include <string.h>

#define FANOUT 32

/* It has at least one item. The items ascend, and do not overlap. */
struct maps_node {
	uint32_t users;
	uint16_t count, height; /* at height 0 the items are mappings, and above that nodes */
	size_t mappings;	/* in and below it */
	uint64_t ends[FANOUT];	/* of each item's last mapping */
	void *items[FANOUT];
};

static uint64_t end_of(const struct maps_node *node)
{
	return node->ends[node->count - 1];
}

/*
 * The first item that ends above @address, or else the last. Counting beats a binary search here,
 * because no comparison waits for another.
 */
static inline size_t index_above(const struct maps_node *node, uint64_t address)
{
	size_t below = 0;

	for (size_t i = 1; i < node->count; i++)
		below += node->ends[i - 1] <= address;
	return below;
}

struct mapping *address_space_next(const struct address_space *space, uint64_t address)
{
	const struct maps_node *node = space->root;

	if (!node || end_of(node) <= address)
		return NULL;
	while (node->height)
		node = node->items[index_above(node, address)];
	return node->items[index_above(node, address)];
}

struct mapping *address_space_first(const struct address_space *space)
{
	const struct maps_node *node = space->root;

	while (node && node->height)
		node = node->items[0];
	return node ? node->items[0] : NULL;
}

size_t address_space_count(const struct address_space *space)
{
	return space->root ? space->root->mappings : 0;
}

static uint64_t item_start(const struct maps_node *node, size_t index)
{
	for (; node->height; index = 0)
		node = node->items[index];
	return ((const struct mapping *)node->items[index])->entry.start;
}

static size_t item_mappings(const struct maps_node *node, size_t index)
{
	return node->height ? ((const struct maps_node *)node->items[index])->mappings : 1;
}

static void release_node(struct maps_memory *memory, struct maps_node *node);

static void release_item(struct maps_memory *memory, const struct maps_node *node, size_t index)
{
	struct mapping *mapping = node->items[index];

	if (node->height) {
		release_node(memory, node->items[index]);
	} else if (!--mapping->users) {
		memory->mappings--;
		memory->name_bytes -= strlen(mapping->name);
		free(mapping);
	}
}

static void release_node(struct maps_memory *memory, struct maps_node *node)
{
	if (--node->users)
		return;
	for (size_t i = 0; i < node->count; i++)
		release_item(memory, node, i);
	memory->node_bytes -= sizeof(*node);
	free(node);
}

static struct maps_node *new_node(struct maps_memory *memory, uint16_t height)
{
	struct maps_node *node = emalloc(sizeof(*node));

	*node = (struct maps_node){ .users = 1, .height = height };
	memory->node_bytes += sizeof(*node);
	return node;
}

/* @node, or a copy in its place if it is shared. */
static struct maps_node *unshare_node(struct maps_memory *memory, struct maps_node *node)
{
	struct maps_node *copy;

	if (node->users == 1)
		return node;
	node->users--;
	copy = new_node(memory, node->height);
	*copy = *node;
	copy->users = 1;
	for (size_t i = 0; i < copy->count; i++) {
		if (copy->height)
			((struct maps_node *)copy->items[i])->users++;
		else
			((struct mapping *)copy->items[i])->users++;
	}
	return copy;
}

/* Removes each mapping that overlaps the range. Returns the node, or NULL if none is left. */
static struct maps_node *remove_range(struct maps_memory *memory, struct maps_node *node,
				      uint64_t start, uint64_t end)
{
	uint16_t kept = 0;

	node = unshare_node(memory, node);
	for (size_t i = 0; i < node->count; i++) {
		bool overlaps = node->ends[i] > start && item_start(node, i) < end;
		struct maps_node *rest;

		if (overlaps) {
			node->mappings -= item_mappings(node, i);
			if (!node->height ||
			    (item_start(node, i) >= start && node->ends[i] <= end)) {
				release_item(memory, node, i);
				continue;
			}
			rest = node->items[i] = remove_range(memory, node->items[i], start, end);
			if (!rest)
				continue;
			node->ends[i] = end_of(rest);
			node->mappings += rest->mappings;
		}
		node->ends[kept] = node->ends[i];
		node->items[kept++] = node->items[i];
	}
	node->count = kept;
	if (kept)
		return node;
	release_node(memory, node);
	return NULL;
}

static void put_item(struct maps_node *node, size_t index, void *item, uint64_t end)
{
	size_t after = node->count++ - index;

	memmove(node->ends + index + 1, node->ends + index, after * sizeof(*node->ends));
	memmove(node->items + index + 1, node->items + index, after * sizeof(*node->items));
	node->ends[index] = end;
	node->items[index] = item;
}

/* Moves the items from @first on to a new node, and returns that. */
static struct maps_node *split_node(struct maps_memory *memory, struct maps_node *node,
				    uint16_t first)
{
	struct maps_node *upper = new_node(memory, node->height);

	for (size_t i = first; i < node->count; i++) {
		put_item(upper, upper->count, node->items[i], node->ends[i]);
		upper->mappings += item_mappings(node, i);
	}
	node->count = first;
	node->mappings -= upper->mappings;
	return upper;
}

/* @node is not shared. Returns its new upper neighbour if it had to be split, or else NULL. */
static struct maps_node *insert(struct maps_memory *memory, struct maps_node *node,
				struct mapping *mapping)
{
	size_t index = index_above(node, mapping->entry.start);
	bool is_last = !node->count || end_of(node) <= mapping->entry.start;

	node->mappings++;
	if (node->height) {
		struct maps_node *child = node->items[index] =
			unshare_node(memory, node->items[index]);
		struct maps_node *upper = insert(memory, child, mapping);

		node->ends[index] = end_of(child);
		if (upper)
			put_item(node, index + 1, upper, end_of(upper));
	} else {
		put_item(node, is_last ? node->count : index, mapping, mapping->entry.end);
	}
	if (node->count < FANOUT)
		return NULL;
	/* A list from /proc ascends, and would leave every node half empty. */
	return split_node(memory, node, is_last ? FANOUT - 1 : FANOUT / 2);
}

/* Takes @mapping over. Nothing may be mapped there. */
static void add_mapping(struct address_space *space, struct mapping *mapping)
{
	struct maps_memory *memory = space->memory;
	struct maps_node *lower =
		space->root ? unshare_node(memory, space->root) : new_node(memory, 0);
	struct maps_node *upper = insert(memory, lower, mapping);

	space->root = lower;
	if (!upper)
		return;
	space->root = new_node(memory, lower->height + 1);
	space->root->mappings = lower->mappings + upper->mappings;
	put_item(space->root, 0, lower, end_of(lower));
	put_item(space->root, 1, upper, end_of(upper));
}

/* The part of @entry from @start to @end. */
static struct mapping *new_mapping(struct maps_memory *memory, const struct maps_entry *entry,
				   uint64_t start, uint64_t end)
{
	size_t length = strlen(entry->name);
	struct mapping *part = emalloc(sizeof(*part) + length + 1);

	*part = (struct mapping){ *entry, .users = 1 };
	/* For anonymous memory, records give an offset that /proc does not. */
	part->entry.offset =
		entry->inode || entry->is_shared ? entry->offset + (start - entry->start) : 0;
	part->entry.start = start;
	part->entry.end = end;
	part->entry.name = memcpy(part->name, entry->name, length + 1);
	memory->mappings++;
	memory->name_bytes += length;
	return part;
}

void address_space_unmap(struct address_space *space, uint64_t start, uint64_t end)
{
	const struct mapping *first = address_space_next(space, start), *last;
	struct mapping *below = NULL, *above = NULL;

	if (end <= start || !first || first->entry.start >= end)
		return;
	space->recent_code = NULL;
	last = address_space_find(space, end);
	if (first->entry.start < start)
		below = new_mapping(space->memory, &first->entry, first->entry.start, start);
	if (last && last->entry.start < end)
		above = new_mapping(space->memory, &last->entry, end, last->entry.end);
	space->root = remove_range(space->memory, space->root, start, end);
	if (below)
		add_mapping(space, below);
	if (above)
		add_mapping(space, above);
}

void address_space_map(struct address_space *space, const struct maps_entry *entry)
{
	static const char vcpu[] = "anon_inode:kvm-vcpu";
	struct mapping *mapping;

	if (entry->end <= entry->start)
		return;
	space->runs_guest |= !strncmp(entry->name, vcpu, strlen(vcpu));
	/* First, because @entry may be one that it replaces. */
	mapping = new_mapping(space->memory, entry, entry->start, entry->end);
	address_space_unmap(space, mapping->entry.start, mapping->entry.end);
	add_mapping(space, mapping);
}

void address_space_share(struct address_space *child, const struct address_space *parent)
{
	struct address_space shared = *parent;

	if (shared.root)
		shared.root->users++;
	address_space_free(child);
	*child = shared;
}

void address_space_free(struct address_space *space)
{
	if (space->root)
		release_node(space->memory, space->root);
	*space = (struct address_space){ space->memory };
}
