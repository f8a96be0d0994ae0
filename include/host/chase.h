/* Known traffic: a chain of pointers through one node's memory, in which every load misses. */
#ifndef NUMATOP_HOST_CHASE_H
#define NUMATOP_HOST_CHASE_H
#include "base/error.h"
#include "base/idset.h"

/* A zeroed one is closed. */
struct chase {
	void *memory, *position;
	uint64_t bytes;
};

/* What the calls of chase_walk() have done so far. */
struct walk {
	uint64_t loads, cpu_ns;
};

/* @bytes is a power of two. With NO_NODE, the pages go wherever the kernel puts them. */
int chase_open(struct chase *chase, int node, uint64_t bytes, struct error *err);
void chase_close(struct chase *chase);
/* Follows the chain on the calling thread for about @duration_ns, and adds to @walk. */
void chase_walk(struct chase *chase, uint64_t duration_ns, struct walk *walk);
#endif
