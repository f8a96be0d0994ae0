/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* A 48-bit core counter. Its events wait in a queue, so that it can stop at each overflow. */
#ifndef FAKEPMU_COUNTER_H
#define FAKEPMU_COUNTER_H
#include <asm/perf_event.h>

#include "activity.h"
#include "interrupts.h"

#define COUNTER_RANGE BIT_ULL(48)

struct counter {
	u64 value;
	u64 queued;
	u64 period; /* what was left of it when it was last written */
	bool has_interrupt_due;
};

/* Whether the USR and OS bits of an event select register let @activity through. */
static inline bool select_admits(u64 select, const struct activity *activity)
{
	return select &
	       (activity->in_user_mode ? ARCH_PERFMON_EVENTSEL_USR : ARCH_PERFMON_EVENTSEL_OS);
}

static inline void counter_write(struct counter *counter, u64 value)
{
	counter->value = value % COUNTER_RANGE;
	counter->period = COUNTER_RANGE - counter->value;
}

/* Counts queued events, up to an overflow. Returns whether it got there. */
static inline bool counter_run(struct counter *counter)
{
	u64 events = min(counter->queued, COUNTER_RANGE - counter->value);

	counter->queued -= events;
	counter->value = (counter->value + events) % COUNTER_RANGE;
	return events && !counter->value;
}

/* Runs it to its next overflow. Returns whether an interrupt is to be delivered for one. */
static inline bool counter_run_to_interrupt(struct counter *counter)
{
	bool was_due = counter->has_interrupt_due;

	counter->has_interrupt_due = false;
	if (was_due || !counter_run(counter))
		return was_due;
	interrupts_count(1);
	return true;
}

/* Counts all queued events. An overflow among them gets one late interrupt, on the next tick. */
static inline void counter_skip_interrupts(struct counter *counter)
{
	if (!counter_run(counter))
		return;
	interrupts_count(1 + counter->queued / counter->period);
	counter->has_interrupt_due = true;
	counter_run(counter);
}
#endif
