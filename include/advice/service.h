/* A service is what advice treats as one thing, and what the screen can fold into one row. */
#ifndef NUMATOP_ADVICE_SERVICE_H
#define NUMATOP_ADVICE_SERVICE_H
#include "frame/frame.h"

/*
 * The same for the processes of a unit, container, VM or job, or else of a program and its forks.
 * 0 for a process that belongs to none. The caller frees @cache, which starts empty.
 */
uint64_t service_key_of(struct idmap *cache, const struct frame_process *process);

/*
 * Fills an empty @residency from those of @members, the frame's indexes, whose pages have been
 * read. What they are known to share counts once, so it is an upper bound for them.
 */
void service_residency(struct residency *residency, const struct frame *frame,
		       const struct ids *members);
#endif
