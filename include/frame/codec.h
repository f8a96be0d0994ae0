/* A frame as bytes that are the same on every machine. docs/recordings.md has the format. */
#ifndef NUMATOP_FRAME_CODEC_H
#define NUMATOP_FRAME_CODEC_H
#include "base/bytes.h"
#include "frame/frame.h"

/* Appends to @out. Returns 0 or -ENOMEM. */
int frame_encode(struct bytes *out, const struct frame *frame);
/* The bytes are untrusted. The caller frees the frame. Returns 0, -EBADMSG or -ENOMEM. */
int frame_decode(struct frame **out, const uint8_t *bytes, size_t size);
/* Whether every index in it is in range, and it has what the layers above rely on. */
bool frame_is_sound(const struct frame *frame);
#endif
