/* POWER's memory samples: the core marks loads at random, and follows each to its end. */
#include "tables.h"

/* It has no filter by latency, so most samples are of hits. */
static const struct sampler_event marked_loads = { .first_period = 200003,
						   .shortest_period = 1009,
						   .is_diluted = true };

/* There are no stores, because mem-stores needs the same counter. */
static int plan_marked(struct sampler_plan *plan, const struct sampler_context *context)
{
	uint64_t configs[3] = { 0 };

	if (context->platform->arch != &powerpc_arch || !context->core_pmu ||
	    pmu_set_alias(context->core_pmu, context->root, "mem-loads", configs) < 0)
		return -ENODEV;
	plan->events[0] = marked_loads;
	plan->events[0].code = (struct event_code){ context->core_pmu->type, configs[0] };
	plan->event_count = 1;
	return 0;
}

const struct sampler marked_sampler = {
	.name = "marked",
	.plan = plan_marked,
	.decode = sampler_decode_data_source,
	.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	.period_step = 1,
	.uses_core_pmu = true,
};
