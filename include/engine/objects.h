/* What the memory of processes is: who allocated it, and who touched it first. No I/O. */
#ifndef NUMATOP_ENGINE_OBJECTS_H
#define NUMATOP_ENGINE_OBJECTS_H
#include "engine/aggregate.h"
#include "engine/maps_table.h"
#include "tracker/protocol.h"

/* The limits that docs/limits.md states. */
#define MAX_OBJECT_TABLE_BYTES (256 * MIB)
#define MAX_BLOCKS (1 << 20)

/* The site of a small block. */
struct small_site {
	uint64_t frames[SITE_FRAMES]; /* as in an allocation */
	uint64_t small_bytes;
};

/* Looks in the tracker's table, which is at @table in that process. False if no block is there. */
typedef bool small_site_finder(void *context, pid_t pid, uint64_t table, uint64_t address,
			       struct small_site *site);

/* Zero it, and set the first two. It must not move. */
struct object_table {
	small_site_finder *find_small_site;
	void *context;
	uint64_t now_ns; /* its owner keeps this current */
	struct idmap processes;
	struct maps_memory blocks;
	size_t bytes; /* of all but the blocks */
	/* Since somebody last zeroed them: */
	uint64_t left_out;  /* allocations and touches past the limits */
	bool has_untracked; /* a busy process has no tracker */
};

/* Follows forks, execs and exits. */
void object_table_apply(struct object_table *table, const struct maps_change *change);
void object_table_allocate(struct object_table *table, const struct allocation *allocation);
/* Some releases were missed, of blocks below @max_bytes. */
void object_table_forget_blocks(struct object_table *table, uint64_t max_bytes);
/* These add to the aggregator's profile. The first takes a page fault. */
void object_table_touch(struct object_table *table, const struct aggregator *aggregator,
			const struct sample *sample, struct address_space *space);
/* Returns the access's object_number. */
uint32_t object_table_find(struct object_table *table, const struct aggregator *aggregator,
			   const struct sample *sample, struct address_space *space);
/* Forgets the processes that @is_gone names, whose exit was missed. */
void object_table_sweep(struct object_table *table, bool (*is_gone)(void *context, pid_t pid));
void object_table_free(struct object_table *table);
#endif
