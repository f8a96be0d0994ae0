/* On which nodes a process's resident pages are. Reading it moves no page. */
#ifndef NUMATOP_HOST_RESIDENCY_H
#define NUMATOP_HOST_RESIDENCY_H
#include "base/sysroot.h"

/* The kernel's own limit, so a policy that fills it may have lost some of its nodes. */
#define POLICY_SIZE 64

enum memory_part {
	PART_HEAP,
	PART_STACK, /* the main thread's */
	PART_ANONYMOUS,
	PART_FILE,
	PART_SHARED,
	PART_HUGE, /* hugetlb, whatever else it is */
	MEMORY_PARTS
};

struct node_bytes {
	int node;
	uint64_t bytes;
	uint64_t parts[MEMORY_PARTS]; /* all 0 in an estimate */
};

struct residency {
	ARRAY_FIELDS(struct node_bytes);
	bool is_estimate; /* from a sample of the pages */
	/* Such as "bind:1": that of most of the bytes, or in an estimate of the first mapping. */
	char policy[POLICY_SIZE];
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
void residency_copy(struct residency *copy, const struct residency *residency);
#endif
