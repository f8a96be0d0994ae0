/* Follows the other clocks beside the monotonic one, by which everything is measured. */
#ifndef NUMATOP_LIVE_CLOCKS_H
#define NUMATOP_LIVE_CLOCKS_H
#include "frame/frame.h"

struct clocks {
	uint64_t end_ns, end_unix_ns; /* of the last cut */
	uint64_t thread_cpu_ns;	      /* likewise */
	bool were_readings_late;      /* at the end of the interval before */
};

void clocks_start(struct clocks *clocks);
/* Makes @frame last until now, with a note if the wall clock has jumped. 0 or -ENOMEM. */
int clocks_end_interval(struct clocks *clocks, struct frame *frame);
/* Whether we were stopped or starved since the cut, so that what we read is of a later moment. */
bool clocks_were_held_up(const struct clocks *clocks, const struct frame *frame);
/* Late readings spoil the interval that they end and the next. 0 or -ENOMEM. */
int clocks_note_lateness(struct clocks *clocks, struct frame *frame, bool are_readings_late);
/* From the monotonic clock to the start times in /proc. It grows while the machine sleeps. */
uint64_t clocks_boot_offset_ns(void);
#endif
