/* A process's address space: its mappings, and the nodes of its pages. */
#ifndef NUMATOP_HOST_MAPS_H
#define NUMATOP_HOST_MAPS_H
#include "base/sysroot.h"

/* In an entry of /proc/PID/pagemap. The frame reads as 0 without CAP_SYS_ADMIN. */
#define PAGEMAP_PRESENT (1ULL << 63)
#define PAGEMAP_FRAME ((1ULL << 55) - 1)

struct maps_entry {
	uint64_t start, end;
	uint64_t offset; /* in the file */
	dev_t device;
	uint64_t inode;	    /* 0 for anonymous memory */
	const char *name;   /* untrusted: a path in its root, "[heap]" and the like, or "" */
	bool is_accessible; /* not PROT_NONE */
	bool is_executable, is_shared;
};

/* A negative return stops the walk and becomes its result. */
typedef int (*maps_entry_fn)(const struct maps_entry *entry, void *context);

int maps_walk(const struct sysroot *root, pid_t pid, maps_entry_fn visit, void *context);
/*
 * Sets each of @nodes to the node of the page at that address, or to a negative errno. No page is
 * moved or faulted in. @pid must be alive: see task_live_id(). Returns 0 or -errno.
 */
int pages_locate(pid_t pid, size_t count, void **addresses, int *nodes);
/* The same, through another thread if the main one has exited. */
int pages_locate_in(const struct sysroot *root, pid_t pid, size_t count, void **addresses,
		    int *nodes);
#endif
