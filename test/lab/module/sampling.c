// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/kprobes.h>

#include "sampling.h"

/* Keeps a tiny period from stalling the guest. */
#define MAX_SAMPLES_PER_TICK 16

static typeof(perf_event_overflow) *overflow;

/* perf_event_overflow() is not exported to modules, but a kprobe gives its address. */
int sampling_init(void)
{
	struct kprobe probe = {
		.symbol_name = "perf_event_overflow",
		.flags = KPROBE_FLAG_DISABLED,
	};
	int rc = register_kprobe(&probe);

	if (rc < 0)
		return rc;
	overflow = (void *)probe.addr;
	unregister_kprobe(&probe);
	return 0;
}

bool sampling_excludes(const struct perf_event *event, const struct activity *activity)
{
	return activity->in_user_mode ? event->attr.exclude_user : event->attr.exclude_kernel;
}

void sampling_count(struct perf_event *event, u64 amount)
{
	local64_add(amount, &event->count);
	local64_sub(amount, &event->hw.period_left);
}

static bool period_has_run_out(struct perf_event *event)
{
	return event->hw.sample_period && local64_read(&event->hw.period_left) <= 0;
}

void sampling_reload(struct perf_event *event)
{
	if (!period_has_run_out(event))
		return;
	event->hw.last_period = event->hw.sample_period;
	local64_set(&event->hw.period_left, event->hw.sample_period);
}

static void take_sample(struct perf_event *event, const struct activity *activity)
{
	struct hw_perf_event *hw = &event->hw;
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, hw->last_period);
	/* Before the overflow, which in frequency mode may set another period. */
	hw->last_period = hw->sample_period;
	local64_add(hw->sample_period, &hw->period_left);
	if (overflow(event, &data, activity->regs))
		event->pmu->stop(event, 0);
}

void sampling_deliver(struct perf_event *event, const struct activity *activity)
{
	int taken;

	for (taken = 0; taken < MAX_SAMPLES_PER_TICK; taken++) {
		if ((event->hw.state & PERF_HES_STOPPED) || !period_has_run_out(event))
			break;
		take_sample(event, activity);
	}
	/* What could not be delivered is dropped, not owed. */
	sampling_reload(event);
}
