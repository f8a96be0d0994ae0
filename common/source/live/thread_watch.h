/* The events of one thread, on whichever CPU it runs. They need only the right to trace it. */
#ifndef NUMATOP_SOURCE_THREAD_WATCH_H
#define NUMATOP_SOURCE_THREAD_WATCH_H
#include "perf/ring.h"
#include "task_meter.h"
#include "tasks.h"

struct node_time {
	int node;
	uint64_t ns;
};

struct thread_watch {
	struct thread *thread;
	struct task_meter meter;
	struct ring ring; /* closed if there was no locked memory for it */
	/* Where it ran, as far as its SWITCH records tell. */
	ARRAY(struct node_time) node_times;
	int node;
	uint64_t running_since_ns; /* 0 while it is off the CPU */
	bool has_gap; /* switches were lost in this interval, and it may have moved in them */
};

/* With a NULL @machine it measures only time. Whatever the result, @watch is to be closed. */
int thread_watch_open(struct thread_watch *watch, struct thread *thread,
		      const struct machine *machine, int node);
void thread_watch_close(struct thread_watch *watch);
/* Takes a SWITCH or LOST record from its ring, written on @node. Returns 0 or -ENOMEM. */
int thread_watch_feed(struct thread_watch *watch, const struct record *record, int node);
/* Credits the thread with what it has used, split by where it ran. */
void thread_watch_credit(struct thread_watch *watch, struct tasks *tasks, uint64_t now_ns);
#endif
