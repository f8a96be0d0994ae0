/* Follows the other clocks beside the monotonic one, by which everything is measured. */
#ifndef NUMATOP_SOURCE_CLOCKS_H
#define NUMATOP_SOURCE_CLOCKS_H
#include "frame/frame.h"

struct clocks {
	uint64_t end_ns, end_unix_ns; /* of the interval before */
};

void clocks_start(struct clocks *clocks);
/* Gives @frame its end and length, and a note if the wall clock has jumped. 0 or -ENOMEM. */
int clocks_cut(struct clocks *clocks, struct frame *frame);
/* From the monotonic clock to the start times in /proc. It grows while the machine sleeps. */
uint64_t clocks_boot_offset_ns(void);
#endif
