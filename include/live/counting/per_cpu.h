/* Counting on all CPUs: their watches, hotplug, and their rings read as one stream. */
#ifndef NUMATOP_LIVE_COUNTING_PER_CPU_H
#define NUMATOP_LIVE_COUNTING_PER_CPU_H
#include "engine/tasks.h"
#include "frame/frame.h"
#include "frame/request.h"
#include "host/cpu_times.h"
#include "live/probe/machine.h"

struct per_cpu;

struct per_cpu_options {
	struct machine *machine; /* its topology is kept current */
	struct tasks *tasks;
	enum precision precision;
	bool with_isolated_cpus;
	int epoll_fd; /* gets the rings */
};

/* Records about tasks flow from here on, and counting from per_cpu_start(). */
int per_cpu_open(struct per_cpu **out, const struct per_cpu_options *options, struct error *err);
void per_cpu_start(struct per_cpu *watch);
void per_cpu_close(struct per_cpu *watch);

/* The kernel wakes us for each watermark's worth of records, even if they have been read since. */
bool per_cpu_is_filling(struct per_cpu *watch, int cpu);
/* How long further wake-ups may wait after one that was for nothing. */
uint64_t per_cpu_nap_ns(const struct per_cpu *watch);
/* Drains the rings, and adapts each CPU to what came. Returns whether all are exact. */
bool per_cpu_poll(struct per_cpu *watch);
/* As attribution_coalesce(), for every CPU. */
void per_cpu_coalesce(struct per_cpu *watch, const struct idmap *heirs);
/* Opens events on the CPUs that lack them. */
void per_cpu_follow_cpus(struct per_cpu *watch);
/* After the machine's plans have changed. */
void per_cpu_reopen(struct per_cpu *watch);
/* How often a CPU has got new events since the start. Going offline ends all others on it too. */
uint64_t per_cpu_late_watches(const struct per_cpu *watch);
/* Reads the counters for the end of the interval. */
void per_cpu_begin_cut(struct per_cpu *watch);
/*
 * Credits the tasks and @frame's nodes, which must be there, and replaces the events that a CPU has
 * lost by going offline. Returns 0 or -ENOMEM.
 */
int per_cpu_end_cut(struct per_cpu *watch, struct frame *frame, const struct cpu_times *before,
		    const struct cpu_times *after);
/* Whether the last cut accounted for @cpu. */
bool per_cpu_covers(const struct per_cpu *watch, int cpu);
#endif
