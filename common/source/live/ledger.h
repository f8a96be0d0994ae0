/*
 * Shares out one CPU's time and counts among the threads that ran on it. It is told what the
 * records say, in their order, and touches no event.
 *
 * Time is exact while every context switch is reported: the slice since the previous one is the
 * outgoing thread's. Otherwise each timer sample takes the time since the previous sample.
 * Counts are exact while switches carry them. Otherwise overflow samples earn each thread a
 * weight, and a reading shares the CPU's total out by those.
 */
#ifndef NUMATOP_SOURCE_LEDGER_H
#define NUMATOP_SOURCE_LEDGER_H
#include "counter_set.h"
#include "host/cpu_times.h"
#include "tasks.h"

struct tally {
	struct thread *thread;
	struct usage usage;
	/* Since the last reading: */
	uint64_t weights[COUNTERS];
	uint64_t unsettled_ns;
};

struct ledger {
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

	struct idmap tallies; /* by thread */
	struct idmap recent;  /* of those, the latest for each PID and TID */
	struct tally idle, nobody;
	uint64_t gap_ns;		 /* in which we cannot tell who ran, if anyone */
	uint64_t unsampled[COUNTERS];	 /* counts that wait for a sample to go by */
	uint64_t uncovered_ns[COUNTERS]; /* in which the counter did not count */
	uint64_t throttled_ns[COUNTERS]; /* since the last reading; its owner adds to it */
	uint64_t stalled_ns;		 /* in which some counter was off the PMU */
};

void ledger_init(struct ledger *ledger, struct tasks *tasks, unsigned int counters,
		 uint64_t now_ns);
void ledger_free(struct ledger *ledger);

/*
 * A context switch, with the counters if it carries them. Returns false if they fell behind,
 * which means that switches went unreported.
 */
bool ledger_switch(struct ledger *ledger, const struct record *record,
		   const struct counter_reading *reading);
/* A timer sample while switches are reported: it says whose the current slice is. */
void ledger_glimpse(struct ledger *ledger, const struct record *record);
/* A timer sample while they are not. */
void ledger_tick(struct ledger *ledger, const struct record *record, uint64_t period_ns);
void ledger_overflow(struct ledger *ledger, const struct record *record, enum counter counter,
		     uint64_t period);
void ledger_exit(struct ledger *ledger, const struct record *record);
void ledger_lose(struct ledger *ledger);
/* Switches are reported from now on. */
void ledger_resume_switches(struct ledger *ledger);

/*
 * Ends the current slice at @now_ns without a switch; a slice that nobody owns is a gap.
 * @reading and the result are as for ledger_switch().
 */
bool ledger_cut(struct ledger *ledger, uint64_t now_ns, const struct counter_reading *reading);
/* Shares out sampled counts. Returns false if some counter fell behind. */
bool ledger_settle(struct ledger *ledger, const struct counter_reading *reading);
/* For a CPU that has stopped reporting: the time up to @now_ns is a gap, without counts. */
void ledger_write_off(struct ledger *ledger, uint64_t now_ns);

/* Threads are about to be forgotten. @heirs has, by each, the one that takes over its tally. */
void ledger_fold(struct ledger *ledger, const struct idmap *heirs);

struct ledger_close {
	int node_id;
	struct frame_node *node;     /* may be NULL */
	struct cpu_time kernel_time; /* over the same interval */
	bool idle_hides_tasks;
};

/* Credits the threads and the node, and begins the next interval. */
void ledger_close_interval(struct ledger *ledger, const struct ledger_close *close);
#endif
