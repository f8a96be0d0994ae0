/* On which nodes a process's resident pages are. Reading it moves no page. */
#ifndef NUMATOP_HOST_RESIDENCY_H
#define NUMATOP_HOST_RESIDENCY_H
#include "base/sysroot.h"

struct node_bytes {
	int node;
	uint64_t bytes;
};

struct residency {
	ARRAY_FIELDS(struct node_bytes);
	bool is_estimate; /* from a sample of the pages */
};

/*
 * Reads numa_maps, or samples pages where that would hold the process's mmap lock for long.
 * Returns 0, -EACCES, -ENODATA where the sample cannot be trusted, or another -errno.
 * Either way, @residency is to be freed.
 */
int residency_read(struct residency *residency, const struct sysroot *root, pid_t pid);
/* The two ways, for callers that have chosen. @pid must be alive: see task_live_id(). */
int residency_count(struct residency *residency, const struct sysroot *root, pid_t pid);
int residency_estimate(struct residency *residency, const struct sysroot *root, pid_t pid,
		       uint64_t resident_bytes);

uint64_t residency_on(const struct residency *residency, int node);
int residency_copy(struct residency *copy, const struct residency *residency);
#endif
