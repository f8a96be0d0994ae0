/*
 * Bounds the task table in a long interval. Exited threads are summed into their process's row for
 * other threads, and exited processes into a row without a PID for each name, user and cgroup.
 */
#ifndef NUMATOP_LIVE_COUNTING_COALESCE_H
#define NUMATOP_LIVE_COUNTING_COALESCE_H
#include "live/counting/counting.h"
#include "live/lookup/process_lookup.h"

#define COALESCE_AFTER_BIRTHS 100000
/* Past so many rows, one takes all further processes. */
#define MAX_COALESCED_ROWS 10000

struct coalesce {
	struct tasks *tasks;
	const struct ids *pids;	       /* which keep their rows */
	struct counting *counting;     /* may be NULL */
	struct process_lookup *lookup; /* likewise */
	bool keeps_zombies; /* a scan of /proc would count a forgotten one's time again */
	bool has_coalesced; /* in this interval */
};

/* Coalesces if it is time. No pointer into the table may be held, but by the attributions. */
void coalesce_poll(struct coalesce *coalesce, uint64_t now_ns);
/* Says so in @frame, and begins the next interval. */
void coalesce_end_interval(struct coalesce *coalesce, struct frame *frame);
#endif
