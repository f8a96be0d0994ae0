/* Takes a command's allocations from the ring that its trackers write to. */
#ifndef NUMATOP_LIVE_SAMPLING_ALLOCATIONS_H
#define NUMATOP_LIVE_SAMPLING_ALLOCATIONS_H
#include "batch.h"

/* Zero it and set the ring. It trusts none of the ring's positions, and so keeps its own. */
struct allocation_reader {
	struct tracker_ring *ring;
	uint64_t tail;
	uint64_t stuck_ns; /* since when the next event has been half written, or 0 */
};

/* @offset_ns leads from our monotonic clock to that of the batch's items. */
void allocations_drain(struct allocation_reader *reader, struct batch *batch, uint64_t now_ns,
		       int64_t offset_ns);
/* How many were past a tracker's limits since the last call. */
uint64_t allocations_take_left_out(struct allocation_reader *reader);
#endif
