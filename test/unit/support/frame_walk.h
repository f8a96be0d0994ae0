/* One walk over every field that a recording keeps. It knows nothing of the codec's tables. */
#ifndef NUMATOP_TEST_FRAME_WALK_H
#define NUMATOP_TEST_FRAME_WALK_H
#include "frame/frame.h"

/* Fills a zeroed frame with values that follow from @seed, or checks that a frame has those. */
void frame_walk(struct frame *frame, uint64_t seed, bool checks);
#endif
