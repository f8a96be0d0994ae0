/* Where a process is allowed to run and to take memory from, and how it was started. */
#ifndef NUMATOP_HOST_AFFINITY_H
#define NUMATOP_HOST_AFFINITY_H
#include "base/sysroot.h"

/* It owns its texts. What is unknown is NULL. */
struct affinity {
	char *cpus; /* that any thread may use; or the main thread, unless has_all_threads */
	bool has_all_threads; /* they have been read */
	bool threads_differ;  /* so the program, or its owner, has pinned some */
	char *cpuset_cpus, *cpuset_nodes;
	char *cpuset;	     /* untrusted: the directory of the cgroup that sets those nodes */
	char *parent_nodes;  /* what the cgroup above that allows */
	char arguments[400]; /* quoted for a shell; empty unless all of them fit */
};

/* Waits for the mmap lock. @affinity is overwritten, and is to be freed. Returns the threads. */
size_t affinity_read(struct affinity *affinity, const struct sysroot *root, pid_t pid);
/* Replaces what @copy held. */
void affinity_copy(struct affinity *copy, const struct affinity *affinity);
void affinity_free(struct affinity *affinity);
#endif
