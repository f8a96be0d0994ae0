/* The kernel's own account of each CPU's time, from /proc/stat. It counts in 10 ms ticks. */
#ifndef NUMATOP_HOST_CPU_TIMES_H
#define NUMATOP_HOST_CPU_TIMES_H
#include "base/sysroot.h"

struct cpu_time {
	bool is_known;
	uint64_t busy_ns;
	uint64_t user_ns;   /* the part of that in user mode, guests included */
	uint64_t stolen_ns; /* by the hypervisor */
};

struct cpu_times {
	ARRAY_FIELDS(struct cpu_time);
};

/* Replaces what @times held. Returns 0 or -errno. */
int cpu_times_read(struct cpu_times *times, const struct sysroot *root);
struct cpu_time cpu_time_between(const struct cpu_times *before, const struct cpu_times *after,
				 int cpu);
#endif
