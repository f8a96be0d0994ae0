/*
 * The events of one CPU, and the choice of which of them report.
 *
 * A software group, which always runs, owns the ring, brings the records about tasks, and holds a
 * timer and a switch event. The hardware counters form a second group, led by a switch event of
 * its own, which falls silent when other users push that group off the PMU.
 */
#ifndef NUMATOP_LIVE_COUNTING_CPU_COUNTERS_H
#define NUMATOP_LIVE_COUNTING_CPU_COUNTERS_H
#include "attribution.h"
#include "birth_alarm.h"
#include "live/counting/rate_limits.h"
#include "perf/ring.h"

enum cpu_event {
	/* The events of the counter plan come first. */
	EVENT_COUNTED_SWITCH = COUNTER_EVENTS,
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

struct cpu_counters {
	int id;
	const struct rate_limits *rate_limits;
	struct counter_set counters;
	bool excludes_guests;
	struct {
		int fd; /* borrowed, for the counters */
		uint64_t id, period;
		uint64_t throttled_ns; /* since when, or 0 */
	} events[CPU_EVENTS];
	struct ring ring;
	uint32_t wakeup_bytes;
	struct birth_alarm alarm; /* closed until groups are wanted */
	bool has_tried_alarm;
	struct attribution attribution;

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

	uint64_t end_ns;
	struct counter_reading end_reading;
	struct cpu_events_seen seen;
};

/* Only records about tasks flow until the start. Whatever the result, @cpu is to be closed. */
int cpu_counters_open(struct cpu_counters *cpu, int id, const struct counter_plan *plan,
		      const struct rate_limits *rate_limits, size_t ring_bytes);
void cpu_counters_start(struct cpu_counters *cpu, struct tasks *tasks);
/* Its CPU is offline. It is of no more use, but keeps its attribution until the interval ends. */
void cpu_counters_abandon(struct cpu_counters *cpu);
/* The same for a CPU that is online. Its counters are closed at once. */
void cpu_counters_stop(struct cpu_counters *cpu);
void cpu_counters_close(struct cpu_counters *cpu);

bool cpu_counters_is_filling(struct cpu_counters *cpu);
/* Takes the ring's next record. */
void cpu_counters_feed(struct cpu_counters *cpu, const struct record *record);
/* After the ring has been drained: first measure every CPU, then adapt each. */
void cpu_counters_measure(struct cpu_counters *cpu, uint64_t now_ns);
void cpu_counters_adapt(struct cpu_counters *cpu, uint64_t switch_limit, uint64_t now_ns);

bool cpu_counters_is_statistical(const struct cpu_counters *cpu);

/* To end an interval: take the reading, drain the ring until it can end, and end it. */
void cpu_counters_take_reading(struct cpu_counters *cpu);
bool cpu_counters_can_end_interval(struct cpu_counters *cpu);
void cpu_counters_end_interval(struct cpu_counters *cpu);
#endif
