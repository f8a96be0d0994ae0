/* The back ends of counting, and what they share. */
#ifndef NUMATOP_LIVE_COUNTING_BACK_ENDS_H
#define NUMATOP_LIVE_COUNTING_BACK_ENDS_H
#include "live/counting/command_totals.h"
#include "live/counting/counting.h"
#include "live/counting/proc_scan.h"

/* The first returns NULL if its events do not open, and says why in FEATURE_SYSTEM_WIDE. */
struct counting *per_cpu_open(const struct counting_options *options);
struct counting *per_task_open(const struct counting_options *options);
struct counting *proc_counting_open(const struct counting_options *options);

/* These take a reading, and have the clocks check whether it was late. */
void counting_read_cpu_times(struct counting *counting, const struct frame *frame);
int counting_credit_from_proc(struct counting *counting, const struct frame *frame);

int counting_scan(struct counting *counting, enum scan_purpose purpose);

/* The back end for /proc. That for single tasks builds on it, since it sees only some of them. */
struct proc_counting {
	struct counting base;
	struct command_totals command;
};

void proc_counting_start(struct counting *counting);
void proc_counting_release(struct counting *counting);
int proc_counting_settle(struct counting *counting, struct frame *frame);
#endif
