/* Memory sampling, while somebody needs it: its streams, its rate, and the profiler's thread. */
#ifndef NUMATOP_SOURCE_SAMPLING_H
#define NUMATOP_SOURCE_SAMPLING_H
#include "inspector.h"
#include "source/machine.h"
#include "source/source.h"
#include "tasks.h"

struct sampling;

struct sampling_options {
	const struct machine *machine;
	struct tasks *tasks;
	struct inspector *inspector;
	const struct live_options *live;
	int epoll_fd;
};

int sampling_open(struct sampling **out, const struct sampling_options *options, struct error *err);
/* Accepts NULL. False if its thread is stuck, and so may still use the inspector. */
bool sampling_close(struct sampling *sampling);

/* Starts, stops or changes the sampling. */
void sampling_set_needs(struct sampling *sampling, unsigned int needs, pid_t pages_of);
/* After CPUs have come or gone. */
void sampling_follow_cpus(struct sampling *sampling);
/* Drains the streams. Returns by when to call it again, or UINT64_MAX while nothing is sampled. */
uint64_t sampling_poll(struct sampling *sampling);
/* An overflow_fn: takes a counter's sample for its call chain. */
void sampling_take_overflow(void *sampling, enum counter counter, int cpu, const struct record *record);

/* To end an interval: flush before the tasks are exported, and cut after. Returns 0 or -ENOMEM. */
void sampling_flush(struct sampling *sampling);
int sampling_cut(struct sampling *sampling, struct frame *frame);
#endif
