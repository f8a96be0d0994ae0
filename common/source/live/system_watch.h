/* Counting on all CPUs: their watches, hotplug, and their rings read as one stream. */
#ifndef NUMATOP_SOURCE_SYSTEM_WATCH_H
#define NUMATOP_SOURCE_SYSTEM_WATCH_H
#include "host/cpu_times.h"
#include "source/machine.h"
#include "source/source.h"
#include "tasks.h"

struct system_watch;

struct system_watch_options {
	struct machine *machine; /* its topology is kept current */
	struct tasks *tasks;
	enum density density;
	bool with_isolated_cpus;
	int epoll_fd; /* gets the rings */
};

/* Records about tasks flow from here on, and counting from system_watch_start(). */
int system_watch_open(struct system_watch **out, const struct system_watch_options *options,
		      struct error *err);
void system_watch_start(struct system_watch *watch);
void system_watch_close(struct system_watch *watch);

/* The kernel wakes us for each watermark's worth of records, even if they have been read since. */
bool system_watch_is_filling(struct system_watch *watch, int cpu);
/* How long further wake-ups may wait after one that was for nothing. */
uint64_t system_watch_nap_ns(const struct system_watch *watch);
/* Drains the rings, and adapts each CPU to what came. Returns whether all are exact. */
bool system_watch_poll(struct system_watch *watch);
/* As ledger_fold(), for every CPU. */
void system_watch_fold(struct system_watch *watch, const struct idmap *heirs);
/* Opens events on the CPUs that lack them. */
void system_watch_follow_cpus(struct system_watch *watch);
/* After the machine's plans have changed. */
void system_watch_reopen(struct system_watch *watch);
/* How often a CPU has got new events since the start. Going offline ends all others on it too. */
uint64_t system_watch_late_watches(const struct system_watch *watch);
/* Reads the counters for the end of the interval. */
void system_watch_begin_cut(struct system_watch *watch);
/*
 * Credits the tasks and @frame's nodes, which must be there, and replaces the events that a CPU has
 * lost by going offline. Returns 0 or -ENOMEM.
 */
int system_watch_end_cut(struct system_watch *watch, struct frame *frame,
			 const struct cpu_times *before, const struct cpu_times *after);
/* Whether the last cut accounted for @cpu. */
bool system_watch_covers(const struct system_watch *watch, int cpu);
#endif
