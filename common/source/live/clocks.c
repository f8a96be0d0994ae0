#include "clocks.h"

#include "base/clock.h"
#include "base/util.h"

void clocks_start(struct clocks *clocks)
{
	clocks->end_ns = monotonic_ns();
	clocks->end_unix_ns = clock_ns(CLOCK_REALTIME);
}

int clocks_cut(struct clocks *clocks, struct frame *frame)
{
	struct clocks before = *clocks;

	clocks_start(clocks);
	frame->end_ns = clocks->end_ns;
	frame->end_unix_ns = clocks->end_unix_ns;
	frame->interval_ns = frame->end_ns - before.end_ns;
	if (!wall_clock_jumped(frame->interval_ns, frame->end_unix_ns - before.end_unix_ns))
		return 0;
	return strings_add(
		&frame->notes,
		"The wall clock was set, or the machine slept, so the time of day jumps; "
		"no other figure depends on it");
}

uint64_t clocks_boot_offset_ns(void)
{
	uint64_t now_ns = monotonic_ns();

	return excess(clock_ns(CLOCK_BOOTTIME), now_ns);
}
