/* What ends the collector's sleep. */
#ifndef NUMATOP_LIVE_WAKEUPS_H
#define NUMATOP_LIVE_WAKEUPS_H
#include "base/clock.h"

/* Work that has no pace of its own is due at multiples of this, and so shares its wake-ups. */
#define WAKEUP_BEAT_NS (125 * NS_PER_MS)

/* What an entry of the epoll set says, in data.u32. */
enum {
	WAKEUP_REQUEST,
	WAKEUP_SAMPLES,
	WAKEUP_BIRTH,
	WAKEUP_FIRST_CPU, /* plus the CPU whose counting ring has passed its watermark */
};

#endif
