#include "live/clocks.h"

#include "base/clock.h"
#include "base/util.h"

/* Less than both of these is ordinary scheduling. */
#define MIN_HOLD_UP_NS (50 * NS_PER_MS)
#define HOLD_UP_DIVISOR 50

void clocks_start(struct clocks *clocks)
{
	clocks->thread_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	clocks->end_ns = monotonic_ns();
	clocks->end_unix_ns = clock_ns(CLOCK_REALTIME);
}

void clocks_end_interval(struct clocks *clocks, struct frame *frame)
{
	struct clocks before = *clocks;

	clocks_start(clocks);
	frame->end_ns = clocks->end_ns;
	frame->end_unix_ns = clocks->end_unix_ns;
	frame->interval_ns += frame->end_ns - before.end_ns;
	if (wall_clock_jumped(frame->end_ns - before.end_ns,
			      frame->end_unix_ns - before.end_unix_ns))
		notes_add(&frame->notes, NOTE_CLOCK_JUMPED);
}

void clocks_check_readings(struct clocks *clocks, const struct frame *frame)
{
	uint64_t worked_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - clocks->thread_cpu_ns;

	clocks->are_readings_late = excess(monotonic_ns() - clocks->end_ns, worked_ns) >
				    MAX(MIN_HOLD_UP_NS, frame->interval_ns / HOLD_UP_DIVISOR);
}

void clocks_note_lateness(struct clocks *clocks, struct frame *frame)
{
	if (clocks->are_readings_late || clocks->were_readings_late)
		notes_add(&frame->notes, NOTE_READINGS_LATE);
	clocks->were_readings_late = clocks->are_readings_late;
}

uint64_t clocks_boot_offset_ns(void)
{
	uint64_t now_ns = monotonic_ns();

	return excess(clock_ns(CLOCK_BOOTTIME), now_ns);
}
