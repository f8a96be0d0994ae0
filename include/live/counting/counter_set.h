/* The hardware counters of one CPU or one task, opened as a plan says. */
#ifndef NUMATOP_LIVE_COUNTING_COUNTER_SET_H
#define NUMATOP_LIVE_COUNTING_COUNTER_SET_H
#include "base/clock.h"
#include "base/util.h"
#include "live/probe/machine.h"
#include "perf/record.h"

/* A CPU (tid -1), whose events can be made to sample, or a task (cpu -1), in user mode only. */
struct counter_target {
	pid_t tid;
	int cpu;
	bool with_descendants;
};

struct counter_value {
	uint64_t count;
	uint64_t enabled_ns, running_ns;
};

struct counter_reading {
	struct counter_value of[COUNTERS];
};

struct counter_set {
	const struct counter_plan *plan;
	int fds[COUNTER_EVENTS];
	int leaders[COUNTER_GROUPS]; /* borrowed */
	bool has_software_leader;    /* of the first group */
};

/* The attributes for any event, hardware or not, on @target. */
struct perf_event_attr counter_target_attr(const struct counter_target *target,
					   struct event_code code);

/*
 * Opens them disabled, and borrows @plan. The first group joins @leader_fd, a software event,
 * unless that is NO_EVENT. Whatever the result, @set is to be closed.
 */
int counter_set_open(struct counter_set *set, const struct counter_plan *plan,
		     const struct counter_target *target, int leader_fd);
void counter_set_close(struct counter_set *set);
int counter_set_enable(const struct counter_set *set);
/* -ENODATA if a group has fallen apart, as it does when its CPU goes offline. */
int counter_set_read(const struct counter_set *set, struct counter_reading *reading);

/* As event_set_period(), for an enabled event of the core PMU. */
int counter_set_period(int fd, uint64_t period);

/* Takes the counters of one group from its values. False if some are missing. */
bool counter_reading_take(struct counter_reading *reading, const struct counter_set *set, int group,
			  const struct group_values *values);

static inline struct counter_value counter_between(struct counter_value before,
						   struct counter_value after)
{
	return (struct counter_value){
		.count = excess(after.count, before.count),
		.enabled_ns = excess(after.enabled_ns, before.enabled_ns),
		.running_ns = excess(after.running_ns, before.running_ns),
	};
}

/* Opening any other event takes all groups off the PMU for a moment, with interrupts disabled. */
#define RESCHEDULE_NS (50 * NS_PER_US)

/* Whether it was off the PMU for longer than the kernel takes to reschedule it. */
static inline bool counter_fell_behind(struct counter_value span)
{
	return excess(span.enabled_ns, span.running_ns) > RESCHEDULE_NS;
}

/* The count for all of the span. False if it ran for too little of it to tell. */
bool counter_scale(struct counter_value span, uint64_t *count);
#endif
