/* What ends the collector's sleep. */
#ifndef NUMATOP_LIVE_WAKEUPS_H
#define NUMATOP_LIVE_WAKEUPS_H

/* What an entry of the epoll set says, in data.u32. */
enum {
	WAKEUP_REQUEST,
	WAKEUP_SAMPLES,
	WAKEUP_BIRTH,
	WAKEUP_FIRST_CPU, /* plus the CPU whose counting ring has passed its watermark */
};

#endif
