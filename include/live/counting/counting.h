/*
 * Finds the tasks, and credits them and the nodes with CPU time and counts. There is one back end
 * for each level of access, and counting_open() chooses among them. For the collector's thread.
 */
#ifndef NUMATOP_LIVE_COUNTING_COUNTING_H
#define NUMATOP_LIVE_COUNTING_COUNTING_H
#include "engine/tasks.h"
#include "frame/request.h"
#include "host/cpu_times.h"
#include "live/clocks.h"
#include "live/probe/machine.h"

#include <sys/epoll.h>

/* To catch short-lived tasks while /proc still has them. */
#define EAGER_POLL_NS (10 * NS_PER_MS)

/* All of these are borrowed, and their owner keeps them current. */
struct counting_options {
	struct machine *machine;
	struct tasks *tasks;
	const struct live_options *live;
	struct clocks *clocks;
	int epoll_fd; /* gets the rings that want a prompt poll */
};

/* The first member of each back end's state. */
struct counting {
	const struct counting_ops *ops;
	struct counting_options options;
	bool reads_proc;	       /* for the CPU time of tasks */
	const struct idset *proc_cpus; /* if that is only for some CPUs */
	struct idset covered; /* the CPUs whose time came from events at the last reading */
	/* Other events on whole CPUs have to be reopened. Whoever does that clears this. */
	bool cpus_have_changed;
	/* When the interval began, and at the last two readings. */
	struct cpu_times began, previous, latest;
};

struct counting_poll {
	bool is_busy;	      /* so what is otherwise polled slowly needs a look soon */
	uint64_t deadline_ns; /* for the next poll; 0 if the back end has no need of one */
};

struct counting_ops {
	enum access_level access;
	/* Before this, it only follows which tasks there are. */
	void (*start)(struct counting *counting);
	/* Frees what the back end's own members hold. */
	void (*release)(struct counting *counting);

	/* These may be NULL. The first gets wake-ups from its rings, and says if any was for
	 * something. It may sleep for up to @max_nap_ns. */
	bool (*needs_poll)(struct counting *counting, const struct epoll_event *woken, int count,
			   uint64_t max_nap_ns);
	/* Takes in what the kernel has written. */
	struct counting_poll (*poll)(struct counting *counting, uint64_t now_ns);
	/* After the machine's online CPUs, or its counter plans, have changed. */
	void (*follow_cpus)(struct counting *counting);
	void (*follow_plans)(struct counting *counting);
	/* As attribution_coalesce(). For one that holds pointers to threads that have exited. */
	void (*coalesce)(struct counting *counting, const struct idmap *heirs);

	/*
	 * These end an interval, and return 0 or why /proc cannot be read. The first credits the
	 * tasks and @frame's nodes, and is repeated if the clocks say that its readings were late.
	 * The second brings the task table up to date for its export.
	 */
	int (*take_readings)(struct counting *counting, struct frame *frame);
	int (*settle)(struct counting *counting, struct frame *frame);
};

/*
 * Opens the best back end that the machine allows, and fills the task table. If events on whole
 * CPUs do not open after all, it lowers the machine's access. Whatever the result, *@out is to be
 * closed.
 */
int counting_open(struct counting **out, const struct counting_options *options, struct error *err);
void counting_close(struct counting *counting); /* accepts NULL */
/* Is due just before the first interval begins. */
void counting_read_baseline(struct counting *counting);
/* After the tasks' export: gives @frame's nodes the time of the CPUs that have no events. */
void counting_end_interval(struct counting *counting, struct frame *frame);
#endif
