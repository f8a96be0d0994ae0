/* Follows the other clocks beside the monotonic one, by which everything is measured. */
#ifndef NUMATOP_LIVE_CLOCKS_H
#define NUMATOP_LIVE_CLOCKS_H
#include "frame/frame.h"

struct clocks {
	uint64_t end_ns, end_unix_ns; /* of the last interval */
	uint64_t thread_cpu_ns;	      /* likewise */
	bool are_readings_late;	 /* so they are not all of the moment at which the interval ends */
	bool were_readings_late; /* at the end of the interval before */
};

void clocks_start(struct clocks *clocks);
/* Makes @frame last until now, with a note if the wall clock has jumped. */
void clocks_end_interval(struct clocks *clocks, struct frame *frame);
/* After a reading: it was late if we have been stopped or starved since the interval ended. */
void clocks_check_readings(struct clocks *clocks, const struct frame *frame);
/* Late readings spoil the interval that they end and the next. */
void clocks_note_lateness(struct clocks *clocks, struct frame *frame);
/* From the monotonic clock to the start times in /proc. It grows while the machine sleeps. */
uint64_t clocks_boot_offset_ns(void);
#endif
