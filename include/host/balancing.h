/* The kernel's counts of misplaced and migrated pages: since boot, or -1 where missing. */
#ifndef NUMATOP_HOST_BALANCING_H
#define NUMATOP_HOST_BALANCING_H
#include "base/sysroot.h"

enum page_event {
	PAGES_MISSED,	/* were allocated on this node, but meant for another */
	PAGES_FOREIGN,	/* the reverse */
	PAGES_PROMOTED, /* to this node from a slower tier */
	/* The kernel has these for the whole machine alone: */
	PAGES_HINT_FAULTED,
	PAGES_MIGRATED,
	PAGE_EVENTS
};

void balancing_read_machine(int64_t counts[PAGE_EVENTS], const struct sysroot *root);
void balancing_read_node(int64_t counts[PAGE_EVENTS], const struct sysroot *root, int node);
#endif
