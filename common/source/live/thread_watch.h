/* The events of one thread, on whichever CPU it runs. They need only the right to trace it. */
#ifndef NUMATOP_SOURCE_THREAD_WATCH_H
#define NUMATOP_SOURCE_THREAD_WATCH_H
#include "counter_set.h"
#include "perf/ring.h"
#include "tasks.h"

#define THREAD_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* A task clock and counters, read by difference. */
struct task_meter {
	int clock_fd;
	struct counter_set counters;
	uint64_t clock_ns;
	struct counter_reading at;
};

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

/* Whatever the result, @meter is to be closed. Without descendants, it also makes records. */
int task_meter_open(struct task_meter *meter, pid_t tid, const struct counter_plan *plan,
		    bool with_descendants);
void task_meter_close(struct task_meter *meter);
/* What has been used since the last call. */
struct usage task_meter_take(struct task_meter *meter);

/* Whatever the result, @watch is to be closed. */
int thread_watch_open(struct thread_watch *watch, struct thread *thread,
		      const struct counter_plan *plan, int node);
void thread_watch_close(struct thread_watch *watch);
/* Takes a SWITCH or LOST record from its ring, written on @node. Returns 0 or -ENOMEM. */
int thread_watch_feed(struct thread_watch *watch, const struct record *record, int node);
/* Credits the thread with what it has used, split by where it ran. */
void thread_watch_credit(struct thread_watch *watch, struct tasks *tasks, uint64_t now_ns);
#endif
