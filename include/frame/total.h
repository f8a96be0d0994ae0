/* Adds consecutive frames up into one. */
#ifndef NUMATOP_FRAME_TOTAL_H
#define NUMATOP_FRAME_TOTAL_H
#include "frame/frame.h"

/* A zeroed one is empty. */
struct total {
	struct frame *frame;
	struct idmap processes, threads, usages, cgroups; /* to indexes in the frame */
	uint64_t bridged_ns; /* in which some uncore count is taken to have kept its rate */
	bool merges_threads; /* into one row for each process, which spares most of the memory */
};

/* Names, topology and placement become those of @more.  */
void total_add(struct total *total, const struct frame *more);
/* Hands the frame over, or NULL if there is none. */
struct frame *total_take(struct total *total);
void total_free(struct total *total);
#endif
