/* The runs of resident pages in one mapping, by node. Reading them moves no page. */
#ifndef NUMATOP_HOST_PAGE_RANGES_H
#define NUMATOP_HOST_PAGE_RANGES_H
#include "base/sysroot.h"

struct page_range {
	uint64_t start, end;
	int node; /* NO_NODE for pages that the kernel does not locate */
};

struct page_ranges {
	ARRAY_FIELDS(struct page_range);
	uint64_t step_bytes;
	bool is_coarse; /* one page had to stand for a step of several */
};

/* In ascending order. Returns 0 or -errno. Either way, @ranges is to be freed. */
int page_ranges_read(struct page_ranges *ranges, const struct sysroot *root, pid_t pid,
		     uint64_t start, uint64_t end);
#endif
