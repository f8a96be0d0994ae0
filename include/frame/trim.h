/* Takes out of a frame what a recording does without. */
#ifndef NUMATOP_FRAME_TRIM_H
#define NUMATOP_FRAME_TRIM_H
#include "frame/frame.h"

/*
 * Removes the processes that @kept, by the frame's indexes, does not name or, if that is NULL, the
 * threads of idle processes. Nodes stay whole. @earlier may be NULL, or have the key numbers of
 * processes that were kept before: samples that come late can be of one that has left the frames.
 */
void frame_trim(struct frame *frame, const bool *kept, const struct idmap *earlier);

#endif
