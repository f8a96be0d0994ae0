/* The size of the largest machine, and how to tell of input past a limit. See docs/limits.md. */
#ifndef NUMATOP_BASE_LIMITS_H
#define NUMATOP_BASE_LIMITS_H
#include "base/util.h"
#include <errno.h>

/* Their numbers are below these too. Linux allows 8,192 CPUs and 1,024 nodes. */
#define MAX_CPUS (1 << 16)
#define MAX_NODES 1024

/* A zeroed one stands for none. */
struct limit {
	unsigned long long max;
	const char *what; /* as in "more than 1024 nodes" */
};

#define LIMIT_FORMAT "more than the limit of %llu %s"

static inline int limit_passed(struct limit *passed, uint64_t max, const char *what)
{
	*passed = (struct limit){ max, what };
	return -E2BIG;
}
#endif
