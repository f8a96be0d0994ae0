/* The CPUs and the memory that this process may use. */
#ifndef NUMATOP_HOST_ALLOWANCE_H
#define NUMATOP_HOST_ALLOWANCE_H
#include "base/sysroot.h"

struct allowance {
	struct idset cpus;
	struct idset nodes;    /* empty if the kernel has no cpusets, and so allows all */
	uint64_t cgroup_bytes; /* left under the tightest limit; UINT64_MAX without one */
};

/* Returns 0 or -errno. Either way, @allowance is to be freed. */
int allowance_read(struct allowance *allowance, const struct sysroot *root);
void allowance_free(struct allowance *allowance);
/* The part of a node's free memory below which the kernel reclaims: its high watermarks. */
uint64_t node_reserve_bytes(const struct sysroot *root, int node);

/* These set the affinity of the calling thread, and return 0 or -errno. */
int run_on_cpus(const struct idset *cpus);
int run_on_cpu(int cpu);
#endif
