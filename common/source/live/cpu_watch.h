/*
 * The events of one CPU, and the choice of which of them report.
 *
 * A software group, which always runs, owns the ring, brings the records about tasks, and holds a
 * timer and a switch event. The hardware counters form a second group, led by a switch event of
 * its own, which falls silent when other users push that group off the PMU.
 */
#ifndef NUMATOP_SOURCE_CPU_WATCH_H
#define NUMATOP_SOURCE_CPU_WATCH_H
#include "ledger.h"
#include "pace.h"
#include "perf/ring.h"

enum cpu_event {
	/* The counters come first, numbered as in enum counter. */
	EVENT_COUNTED_SWITCH = COUNTERS,
	EVENT_PLAIN_SWITCH,
	EVENT_TIMER,
	CPU_EVENTS
};

enum cpu_mode {
	MODE_STOPPED,
	MODE_COUNTED_SWITCHES, /* time and counts are exact */
	MODE_PLAIN_SWITCHES,   /* time is exact; counts, if any, are sampled */
	MODE_TIMER,	       /* both are sampled */
};

/* What happened in an interval, beside the usage. */
struct cpu_events_seen {
	uint64_t samples, lost;
	bool was_statistical, was_contended, was_throttled;
};

struct rate_window {
	uint64_t start_ns, events;
};

struct cpu_watch {
	int cpu;
	const struct pace *pace;
	struct counter_set counters;
	bool excludes_guests;
	struct {
		int fd; /* borrowed, for the counters */
		uint64_t id, period;
		uint64_t throttled_ns; /* since when, or 0 */
	} events[CPU_EVENTS];
	struct ring ring;
	uint32_t wakeup_bytes;
	struct ledger ledger;

	enum cpu_mode mode;
	uint64_t mode_since_ns;
	bool is_dead; /* its CPU went offline, and events do not come back with it */
	uint64_t switch_rate;
	struct rate_window switches;
	struct {
		struct tuning tuning;
		uint64_t samples, count; /* since the tuning's last update, and at it */
	} overflows[COUNTERS];
	uint64_t switch_count; /* the plain event's, at its last timer sample; 0 for none */
	uint64_t stormy_until_ns, contended_until_ns, settled_ns;
	bool check_if_silent;

	uint64_t cut_ns;
	struct counter_reading cut_reading;
	struct cpu_events_seen seen;
};

/* Only records about tasks flow until the start. Whatever the result, @watch is to be closed. */
int cpu_watch_open(struct cpu_watch *watch, int cpu, const struct counter_plan *plan,
		   const struct pace *pace, size_t ring_bytes);
void cpu_watch_start(struct cpu_watch *watch, struct tasks *tasks);
/* Its CPU is offline. The watch is of no more use, but keeps its ledger for the cut. */
void cpu_watch_abandon(struct cpu_watch *watch);
/* The same for a CPU that is online. Its counters are closed at once. */
void cpu_watch_stop(struct cpu_watch *watch);
void cpu_watch_close(struct cpu_watch *watch);

bool cpu_watch_is_filling(struct cpu_watch *watch);
/* Takes the ring's next record. */
void cpu_watch_feed(struct cpu_watch *watch, const struct record *record);
/* After the ring has been drained: first measure every CPU, then adapt each. */
void cpu_watch_measure(struct cpu_watch *watch, uint64_t now_ns);
void cpu_watch_adapt(struct cpu_watch *watch, uint64_t switch_limit, uint64_t now_ns);

bool cpu_watch_is_statistical(const struct cpu_watch *watch);

/* To end an interval: begin the cut, drain the ring until the cut is ready, and end it. */
void cpu_watch_begin_cut(struct cpu_watch *watch);
bool cpu_watch_cut_is_ready(struct cpu_watch *watch);
void cpu_watch_end_cut(struct cpu_watch *watch);
#endif
