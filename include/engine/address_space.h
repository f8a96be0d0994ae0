/*
 * The mappings of one process, as records and /proc have told them. No I/O.
 *
 * They are a B-tree whose nodes are shared and copied on write. So a fork costs nothing, and a
 * child's first mmap costs one path of the tree, however many mappings it has inherited.
 */
#ifndef NUMATOP_ENGINE_ADDRESS_SPACE_H
#define NUMATOP_ENGINE_ADDRESS_SPACE_H
#include "host/maps.h"

struct mapping {
	struct maps_entry entry;
	/* Its area in the profile of that interval, so that a sample need not look for it. */
	uint64_t interval;
	uint32_t area;
	uint32_t users; /* the nodes that hold it */
	char name[];
};

/* What some address spaces take together. Whatever they share counts once. */
struct maps_memory {
	size_t mappings, name_bytes, node_bytes;
};

/* Zero it and set `memory`, which those that share mappings must have in common. */
struct address_space {
	struct maps_memory *memory;
	struct maps_node *root;	     /* NULL while it is empty */
	struct mapping *recent_code; /* one of its own, or NULL */
	bool runs_guest;	     /* it has a KVM virtual CPU mapped */
};

/* Replaces whatever was mapped there. */
void address_space_map(struct address_space *space, const struct maps_entry *entry);
void address_space_unmap(struct address_space *space, uint64_t start, uint64_t end);
/* Replaces the mappings of @child with those of @parent. */
void address_space_share(struct address_space *child, const struct address_space *parent);
/* Leaves it empty. */
void address_space_free(struct address_space *space);
size_t address_space_count(const struct address_space *space);

/* The first mapping that ends above @address, or NULL. It is valid until the next change. */
struct mapping *address_space_next(const struct address_space *space, uint64_t address);
struct mapping *address_space_first(const struct address_space *space);

/* NULL if nothing is mapped there. */
static inline struct mapping *address_space_find(const struct address_space *space,
						 uint64_t address)
{
	struct mapping *mapping = address_space_next(space, address);

	return mapping && mapping->entry.start <= address ? mapping : NULL;
}

/* The same for code, which is usually in the mapping of the sample before. */
static inline struct mapping *address_space_find_code(struct address_space *space, uint64_t address)
{
	const struct mapping *recent = space->recent_code;

	if (!recent || address < recent->entry.start || address >= recent->entry.end)
		space->recent_code = address_space_find(space, address);
	return space->recent_code;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define address_space_for_each(each, space)                                                        \
	for (struct mapping *each = address_space_first(space); each;                              \
	     each = address_space_next(space, each->entry.end))
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
