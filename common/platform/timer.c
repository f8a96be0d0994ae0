/* The software sampler: a timer, and the registers from which the stalled address is worked out. */
#include "platform/sampler.h"

static int plan_timer(struct sampler_plan *plan, const struct sampler_context *context)
{
	const struct instruction_set *set = host_instructions();

	(void)context;
	if (!set || !set->decode)
		return -ENODEV;
	plan->events[0].code = SOFTWARE_EVENT(PERF_COUNT_SW_CPU_CLOCK);
	plan->event_count = 1;
	plan->register_mask = set->register_mask;
	return 0;
}

const struct sampler timer_sampler = {
	.name = "timer",
	.plan = plan_timer,
	.sample_type = PERF_SAMPLE_REGS_USER,
};
