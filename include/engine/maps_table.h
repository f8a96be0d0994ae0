/* The address spaces of all processes, as they follow forks, execs, mmaps and exits. No I/O. */
#ifndef NUMATOP_ENGINE_MAPS_TABLE_H
#define NUMATOP_ENGINE_MAPS_TABLE_H
#include "base/idmap.h"
#include "base/limits.h"
#include "base/util.h"
#include "engine/address_space.h"

/* The limits that docs/limits.md states. */
#define MAX_MAPPINGS (1 << 23)
#define MAX_MAPPINGS_OF_PROCESS (1 << 20)
#define MAX_MAPPING_NAME_BYTES (512 * MIB)
#define MAX_MAPS_NODE_BYTES (512 * MIB)

struct maps_change {
	enum {
		MAPS_MMAP,
		MAPS_FORK,
		MAPS_EXEC,
		MAPS_EXIT /* of the last thread */
	} kind;
	pid_t pid, parent;
	struct maps_entry mapping;
};

struct process_maps {
	pid_t pid;
	struct address_space space;
	bool began_in_records; /* with a fork or an exec */
	/* For a source that can also read /proc. A fork or an exec zeroes it. */
	struct proc_reading {
		pid_t unread_parent; /* whose mappings it had at first, if those were not known */
		size_t mmaps;	     /* since it was read */
		size_t named_mmaps;  /* of those, when the names of anonymous memory were read */
		uint64_t named_ns;
		bool is_stale; /* some records were lost, or too many to apply */
		uint64_t read_ns, cost_ns, used_ns; /* read_ns is 0 while nothing is known */
	} proc;
};

/* A zeroed one is empty. It must not move after that. */
struct maps_table {
	struct idmap processes;
	struct maps_memory memory;
	struct limit passed; /* the last for which a process's mappings were forgotten */
	struct address_space empty;
};

void maps_table_apply(struct maps_table *table, const struct maps_change *change);
/* The process's entry, which is new and empty if it had none. */
struct process_maps *maps_table_add(struct maps_table *table, pid_t pid);
typedef bool maps_filter(const struct process_maps *process, const void *context);
/* Forgets the processes that @is_needless names. */
void maps_table_sweep(struct maps_table *table, maps_filter *is_needless, const void *context);
void maps_table_free(struct maps_table *table);

/* NULL if it has no entry. */
static inline struct process_maps *maps_table_get(const struct maps_table *table, pid_t pid)
{
	return idmap_get(&table->processes, (uint64_t)pid);
}
#endif
