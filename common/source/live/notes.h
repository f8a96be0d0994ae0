/* Says in a frame what is missing from it, why, and what would help. */
#ifndef NUMATOP_SOURCE_NOTES_H
#define NUMATOP_SOURCE_NOTES_H
#include "source/machine.h"
#include "source/source.h"

/* Returns 0 or -ENOMEM. */
int notes_add(struct frame *frame, const struct machine *machine,
	      const struct live_options *options);
#endif
