/* Arm SPE: loads and stores, written as a trace that spe_packets.c decodes. */
#include "platform/sampler.h"

#include "base/util.h"

enum {
	MOST_MIN_LATENCY = 4095
};

static int plan_spe(struct sampler_plan *plan, const struct sampler_context *context)
{
	static const char *const flags[] = { "ts_enable", "jitter", "load_filter", "store_filter" };
	uint64_t configs[3] = { 0 };
	long shortest = 0;
	struct pmu pmu;

	if (pmu_read(&pmu, context->root, "arm_spe_0") < 0)
		return -ENODEV;
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		pmu_set_field(&pmu, context->root, flags[i], 1, configs);
	/* Physical addresses need the right to watch whole CPUs. */
	pmu_set_field(&pmu, context->root, "pa_enable", !context->is_user_only, configs);
	pmu_set_field(&pmu, context->root, "min_latency",
		      MIN(context->min_latency, MOST_MIN_LATENCY), configs);
	plan->events[0].code = (struct event_code){ pmu.type, configs[0], configs[1], configs[2] };
	plan->event_count = 1;
	/* The driver silently lengthens a shorter period, so samples would weigh too little. */
	sysroot_number(context->root, &shortest,
		       "sys/bus/event_source/devices/%s/caps/min_interval", pmu.name);
	plan->shortest_period = (uint64_t)MAX(shortest, 0);
	plan->spe_sources = context->platform->spe_sources;
	array_free(&pmu.cpus);
	return 0;
}

const struct sampler spe_sampler = {
	.name = "SPE",
	.plan = plan_spe,
	.shortest_period = 1024,
	.first_period = 1 << 18,
	.period_step = 256,
	.writes_trace = true,
};
