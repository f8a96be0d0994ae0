/* A frame as bytes that are the same on every machine. docs/recordings.md has the format. */
#ifndef NUMATOP_RECORDING_CODEC_H
#define NUMATOP_RECORDING_CODEC_H
#include "base/bytes.h"
#include "base/limits.h"
#include "frame/frame.h"

/* These return 0, or -E2BIG with *@passed set; the last two also -EBADMSG. */

/* Appends to @out. */
int frame_encode(struct bytes *out, const struct frame *frame, struct limit *passed);
/* The bytes are untrusted. The caller frees the frame. */
int frame_decode(struct frame **out, const uint8_t *bytes, size_t size, struct limit *passed);
/* That every index in it is in range, and it has what the layers above rely on. */
int frame_check(const struct frame *frame, struct limit *passed);
#endif
