/* Intel PEBS: loads slower than a threshold and, where a counter is left, stores. */
#include "platform/sampler.h"

#include "base/util.h"

/* RMA, LMA, and one for the NMI watchdog or a guest. */
#define COUNTERS_TAKEN 3

/* A core can make 5 billion stores, or loads that hit, in a second; slow loads, a tenth of that. */
static const struct sampler_event frequent = { .first_period = 2000003, .shortest_period = 200003 };
static const struct sampler_event slow = { .first_period = 200003, .shortest_period = 1009 };

static int encode(struct event_code *code, const struct sampler_context *context, const char *alias,
		  uint32_t min_latency)
{
	uint64_t configs[3] = { 0 };
	int rc = pmu_set_alias(context->core_pmu, context->root, alias, configs);

	if (!rc && min_latency)
		rc = pmu_set_field(context->core_pmu, context->root, "ldlat", min_latency, configs);
	if (!rc)
		*code = (struct event_code){ context->core_pmu->type, configs[0], configs[1],
					     configs[2], context->excludes_guests };
	return rc;
}

static int plan_pebs(struct sampler_plan *plan, const struct sampler_context *context)
{
	struct sampler_event *loads = &plan->events[0], *stores = &plan->events[1];
	uint32_t min_latency = CLAMP(context->min_latency ?: DEFAULT_MIN_LATENCY, 4, UINT16_MAX);
	int counters_needed = COUNTERS_TAKEN + 2;

	*loads = min_latency < DEFAULT_MIN_LATENCY ? frequent : slow;
	*stores = frequent;
	stores->purpose = PURPOSE_STORES;
	/* POWER has a mem-loads too, but without a threshold. */
	if (!context->core_pmu || encode(&loads->code, context, "mem-loads", min_latency) < 0)
		return -ENODEV;
	/* Listed exactly where loads need it for a data source: Sapphire and Emerald Rapids. */
	counters_needed += !encode(&loads->leader, context, "mem-loads-aux", 0);
	/* Level 3 demands counter 0, which cannot sample loads from Sapphire Rapids on. */
	loads->precise_ip = stores->precise_ip = 2;
	plan->event_count = 1;
	plan->min_latency = min_latency;
	if (context->platform->counters >= counters_needed &&
	    !encode(&stores->code, context, "mem-stores", 0))
		plan->event_count = 2;
	return 0;
}

const struct sampler pebs_sampler = {
	.name = "PEBS",
	.plan = plan_pebs,
	.decode = sampler_decode_data_source,
	.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	.period_step = 1,
	.uses_core_pmu = true,
};
