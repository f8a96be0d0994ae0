/* A process's address space: its mappings, and the nodes of its pages. */
#ifndef NUMATOP_HOST_MAPS_H
#define NUMATOP_HOST_MAPS_H
#include "base/sysroot.h"

struct maps_entry {
	uint64_t start, end;
	bool is_accessible; /* not PROT_NONE */
};

/* A negative return stops the walk and becomes its result. */
typedef int (*maps_entry_fn)(const struct maps_entry *entry, void *context);

int maps_walk(const struct sysroot *root, pid_t pid, maps_entry_fn visit, void *context);
/*
 * Sets each of @nodes to the node of the page at that address, or to a negative errno. It only
 * asks: no page is moved or faulted in. Returns 0 or -errno.
 */
int pages_locate(pid_t pid, size_t count, void **addresses, int *nodes);
#endif
