/* The collector's sleep, and which wake-ups end it. */
#ifndef NUMATOP_LIVE_WAKEUPS_H
#define NUMATOP_LIVE_WAKEUPS_H
#include <stdbool.h>
#include <stdint.h>

/* What an entry of the epoll set says, in data.u32. */
enum {
	WAKEUP_REQUEST,
	WAKEUP_SAMPLES,
	WAKEUP_FIRST_CPU, /* plus the CPU whose counting ring has passed its watermark */
};

struct per_cpu;

/* As collector_wait(). @system is NULL if there is none. */
bool wakeups_wait(struct per_cpu *system, int epoll_fd, uint64_t deadline_ns);
#endif
