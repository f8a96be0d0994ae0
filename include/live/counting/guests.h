/* What a frame lacks where the core counters must leave guests out. */
#ifndef NUMATOP_LIVE_COUNTING_GUESTS_H
#define NUMATOP_LIVE_COUNTING_GUESTS_H
#include "frame/frame.h"

/* The processes that have run a guest. /proc does not tell once they have exited. */
struct guests {
	ARRAY_FIELDS(struct task_key);
};

/* Makes the counts of those processes unknown, and says why. */
void guests_withhold_counts(struct guests *guests, struct frame *frame, const struct sysroot *root);
#endif
