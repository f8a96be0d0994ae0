/* On which nodes a process's resident pages are. Reading it moves no page. */
#ifndef NUMATOP_HOST_RESIDENCY_H
#define NUMATOP_HOST_RESIDENCY_H
#include "base/sysroot.h"

/* The kernel's own limit, so a policy that fills it may have lost some of its nodes. */
#define POLICY_SIZE 64
#define MAX_SEGMENTS 8192
#define SOME_USERS UINT32_MAX /* an estimate cannot tell how many */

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
	uint64_t thp_bytes;
};

/* Recordings hold these numbers. */
enum segment_kind {
	SEGMENT_SHARED_MEMORY, /* in tmpfs or hugetlbfs, so it cannot be evicted */
	SEGMENT_FILE,	       /* in the page cache */
	SEGMENT_CODE,	       /* likewise: a program or a library */
	SEGMENT_KINDS
};

/* One node's part of a file or of shared memory, which other processes may map too. */
struct segment {
	uint64_t id; /* the same in all that map it alike; 0 for any other hugetlb pages */
	int node;
	uint64_t bytes;
	uint64_t size;		  /* of what is mapped of it, on any node or none */
	uint64_t huge_page_bytes; /* 0 unless it has hugetlb pages */
	enum segment_kind kind;
	uint32_t other_users; /* processes that map one of its pages too; or SOME_USERS */
	bool is_reachable;    /* its name leads to it from our root too */
	char *name;	      /* untrusted; NULL if the id is 0 */
};

/* Recordings hold these numbers. */
enum thp_state {
	THP_UNKNOWN,
	THP_COUNTED,
	THP_ESTIMATED,
	THP_STATES
};

struct residency {
	ARRAY_FIELDS(struct node_bytes);
	bool is_estimate; /* from a sample of the pages */
	/* Such as "bind:1": that of most of the bytes, or in an estimate of the first mapping. */
	char policy[POLICY_SIZE];
	ARRAY(struct segment) segments; /* the largest, and all hugetlb pages; part of the bytes */
	enum thp_state thp;
};

/*
 * Reads numa_maps, or samples pages where that would hold the process's mmap lock for long.
 * Returns 0, -EACCES, -ENODATA where the sample cannot be trusted, or another -errno.
 * Either way, @residency is to be freed. Shared memory that is mapped several times counts once.
 * @with_thp takes a second walk.
 */
int residency_read(struct residency *residency, const struct sysroot *root, pid_t pid,
		   bool with_thp);
/* The two ways, for callers that have chosen. @pid must be alive: see task_live_id(). */
int residency_count(struct residency *residency, const struct sysroot *root, pid_t pid,
		    bool with_thp);
int residency_estimate(struct residency *residency, const struct sysroot *root, pid_t pid,
		       uint64_t resident_bytes, bool with_thp);

uint64_t residency_on(const struct residency *residency, int node);
/* Replaces what @copy held. */
void residency_copy(struct residency *copy, const struct residency *residency);
void residency_free(struct residency *residency);
#endif
