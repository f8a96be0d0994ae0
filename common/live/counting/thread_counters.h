/* The events of one thread, on whichever CPU it runs. They need only the right to trace it. */
#ifndef NUMATOP_LIVE_COUNTING_THREAD_COUNTERS_H
#define NUMATOP_LIVE_COUNTING_THREAD_COUNTERS_H
#include "engine/tasks.h"
#include "live/counting/task_counters.h"
#include "perf/ring.h"

struct node_time {
	int node;
	uint64_t ns;
};

struct thread_counters {
	struct thread *thread;
	struct task_counters task;
	struct ring ring; /* closed if there was no locked memory for it */
	/* Where it ran, as far as its SWITCH records tell. */
	ARRAY(struct node_time) node_times;
	int node;
	uint64_t running_since_ns; /* 0 while it is off the CPU */
	bool has_gap; /* switches were lost in this interval, and it may have moved in them */
};

/* With a NULL @machine it measures only time. Whatever the result, @counters is to be closed. */
int thread_counters_open(struct thread_counters *counters, struct thread *thread,
			 const struct machine *machine, int node);
void thread_counters_close(struct thread_counters *counters);
/* Takes a SWITCH or LOST record from its ring, written on @node. */
void thread_counters_feed(struct thread_counters *counters, const struct record *record, int node);
/* Credits the thread with what it has used, split by where it ran. */
void thread_counters_credit(struct thread_counters *counters, struct tasks *tasks, uint64_t now_ns);
#endif
