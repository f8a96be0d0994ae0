/* Says in a frame what is missing from it, why, and what would help. */
#ifndef NUMATOP_LIVE_NOTES_H
#define NUMATOP_LIVE_NOTES_H
#include "frame/frame.h"
#include "frame/request.h"
#include "live/probe/machine.h"

void machine_add_notes(struct frame *frame, const struct machine *machine,
		       const struct live_options *options);
#endif
