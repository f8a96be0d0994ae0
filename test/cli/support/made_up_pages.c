/* Preloaded, it puts the pages within $NODE_1_RANGES, pairs of start and end, on node 1. */
#include <numaif.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

long move_pages(int pid, unsigned long count, void **pages, const int *nodes, int *status,
		int flags)
{
	long rc = syscall(SYS_move_pages, pid, count, pages, nodes, status, flags);

	for (char *ranges = getenv("NODE_1_RANGES"); !rc && ranges;) {
		uintptr_t start = strtoul(ranges, &ranges, 0), end = strtoul(ranges, &ranges, 0);

		if (!end)
			break;
		for (unsigned long i = 0; i < count; i++)
			if (!status[i] && (uintptr_t)pages[i] >= start && (uintptr_t)pages[i] < end)
				status[i] = 1;
	}
	return rc;
}
