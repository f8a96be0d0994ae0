/* Where a process is allowed to run and to take memory from, and how it was started. */
#ifndef NUMATOP_HOST_CONFINEMENT_H
#define NUMATOP_HOST_CONFINEMENT_H
#include "base/sysroot.h"

#define CPU_LIST_SIZE 128

/* What is unknown, or too long, is empty. */
struct confinement {
	char cpus[CPU_LIST_SIZE]; /* the main thread's affinity */
	char cpuset_cpus[CPU_LIST_SIZE];
	char cpuset_nodes[64];
	char cpuset[256];    /* untrusted: the directory of the cgroup that sets those nodes */
	char arguments[400]; /* quoted for a shell */
};

/* Waits for the mmap lock. */
void confinement_read(struct confinement *confinement, const struct sysroot *root, pid_t pid);
#endif
