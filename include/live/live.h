/*
 * This machine as a source of frames. It runs the collector and the lookups on threads of their
 * own; these functions are for one other thread. session/session.h describes their namesakes.
 */
#ifndef NUMATOP_LIVE_LIVE_H
#define NUMATOP_LIVE_LIVE_H
#include "live/lookup/process_lookup.h"
#include "live/lookup/symbolizer.h"

struct live;

int live_open(struct live **out, const struct live_options *options, struct error *err);
void live_close(struct live *live); /* accepts NULL */

int live_fd(const struct live *live);
/* The caller frees the frame, or gives it back with the second. */
int live_next(struct live *live, struct frame **frame, struct error *err);
void live_recycle(struct live *live, struct frame *frame);
void live_request(struct live *live, struct frame_request request);
void live_hurry(struct live *live);
void live_finish(struct live *live);
void live_rush(struct live *live);

/* Their results make live_fd() readable. */
struct process_lookup *live_process_lookup(const struct live *live);
struct symbolizer *live_symbolizer(const struct live *live);
#endif
