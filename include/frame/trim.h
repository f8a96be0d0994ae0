/* Takes out of a frame what a recording does without. */
#ifndef NUMATOP_FRAME_TRIM_H
#define NUMATOP_FRAME_TRIM_H
#include "frame/frame.h"

/*
 * Removes the processes that @kept, by the frame's indexes, does not name or, if that is NULL, the
 * threads of idle processes. Nodes stay whole.
 */
void frame_trim(struct frame *frame, const bool *kept);

#endif
