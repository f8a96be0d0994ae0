/*
 * Shares out one CPU's time and counts among the threads that ran on it. It is told what the
 * records say, in their order, and uses no event.
 *
 * Time is exact while every context switch is reported: the slice since the previous one is the
 * outgoing thread's. Otherwise each timer sample takes the time since the previous sample.
 * Counts are exact while switches carry them. Otherwise overflow samples earn each thread a
 * weight, and a reading shares the CPU's total out by those.
 */
#ifndef NUMATOP_LIVE_COUNTING_ATTRIBUTION_H
#define NUMATOP_LIVE_COUNTING_ATTRIBUTION_H
#include "engine/tasks.h"
#include "host/cpu_times.h"
#include "live/counting/counter_set.h"

struct accumulator {
	struct thread *thread;
	struct usage usage;
	/* Since the last reading: */
	uint64_t weights[COUNTERS];
	uint64_t unsettled_ns;
};

struct attribution {
	struct tasks *tasks;
	int node;		 /* its owner sets it */
	unsigned int counters;	 /* COUNTER_BITs */
	bool counters_alternate; /* by design, so their counts have to be scaled up */

	uint64_t opened_ns;	   /* when this interval began */
	uint64_t time_ns;	   /* how far time is shared out */
	struct counter_reading at; /* and counts */
	/* About the slice that has begun there: */
	bool is_broken; /* records are missing from it */
	bool is_mixed;	/* it began while switches went unreported */
	bool has_owner;
	pid_t owner_pid, owner_tid;
	int exits;
	pid_t exited_pid, exited_tid;

	struct idmap accumulators; /* by thread */
	struct idmap recent;	   /* of those, the latest for each PID and TID */
	struct accumulator idle, nobody;
	uint64_t gap_ns;		 /* in which we cannot tell who ran, if anyone */
	uint64_t unsampled[COUNTERS];	 /* counts that wait for a sample to go by */
	uint64_t uncovered_ns[COUNTERS]; /* in which the counter did not count */
	uint64_t throttled_ns[COUNTERS]; /* since the last reading; its owner adds to it */
	uint64_t stalled_ns;		 /* in which some counter was off the PMU */
};

void attribution_init(struct attribution *attribution, struct tasks *tasks, unsigned int counters,
		      uint64_t now_ns);
void attribution_free(struct attribution *attribution);

/*
 * A context switch, with the counters if it carries them. Returns false if they fell behind,
 * which means that switches went unreported.
 */
bool attribution_switch(struct attribution *attribution, const struct record *record,
			const struct counter_reading *reading);
/* A timer sample while switches are reported: it says whose the current slice is. */
void attribution_glimpse(struct attribution *attribution, const struct record *record);
/* A timer sample while they are not. */
void attribution_tick(struct attribution *attribution, const struct record *record,
		      uint64_t period_ns);
void attribution_overflow(struct attribution *attribution, const struct record *record,
			  enum counter counter, uint64_t period);
void attribution_exit(struct attribution *attribution, const struct record *record);
void attribution_lose(struct attribution *attribution);
/* Switches are reported from now on. */
void attribution_resume_switches(struct attribution *attribution);

/*
 * Ends the current slice at @now_ns without a switch; a slice that nobody owns is a gap.
 * @reading and the result are as for attribution_switch().
 */
bool attribution_end_slice(struct attribution *attribution, uint64_t now_ns,
			   const struct counter_reading *reading);
/* Shares out sampled counts. Returns false if some counter fell behind. */
bool attribution_settle(struct attribution *attribution, const struct counter_reading *reading);
/* For a CPU that has stopped reporting: the time up to @now_ns is a gap, without counts. */
void attribution_write_off(struct attribution *attribution, uint64_t now_ns);

/* Threads are about to be forgotten. @heirs maps each to the one that takes over its usage. */
void attribution_coalesce(struct attribution *attribution, const struct idmap *heirs);

struct attribution_close {
	int node_id;
	struct frame_node *node;     /* may be NULL */
	struct cpu_time kernel_time; /* over the same interval */
	bool idle_hides_tasks;
};

/* Credits the threads and the node, and begins the next interval. */
void attribution_close_interval(struct attribution *attribution,
				const struct attribution_close *close);
#endif
