/* How many pages each node misplaced, and NUMA balancing moved, in an interval. */
#ifndef NUMATOP_LIVE_COUNTING_PAGE_EVENTS_H
#define NUMATOP_LIVE_COUNTING_PAGE_EVENTS_H
#include "frame/frame.h"

/* A zeroed one knows nothing. It is freed with idmap_free_all(). */
struct page_events {
	struct idmap last; /* by node */
};

/* Reads the counts, and gives their growth to @frame's nodes unless that is NULL. */
void page_events_end_interval(struct page_events *events, const struct topology *topology,
			      const struct sysroot *root, struct frame *frame);
#endif
