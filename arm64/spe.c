/* Arm SPE: loads and stores, written as a trace that spe_packets.c decodes. */
#include "platform/sampler.h"

#include "base/util.h"

enum {
	MAX_MIN_LATENCY = 4095,
	SHORTEST_PERIOD = 1024,
	/* A record costs no interrupt, only room in the buffer. */
	FIRST_PERIOD = 1 << 18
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
	/* Physical addresses need the right to sample whole CPUs. */
	pmu_set_field(&pmu, context->root, "pa_enable", !context->is_user_only, configs);
	plan->min_latency = MIN(context->min_latency ?: DEFAULT_MIN_LATENCY, MAX_MIN_LATENCY);
	/* The filter drops most stores too, and only they tell true sharing from false. */
	if (context->wants_lines && plan->hitm != HITM_UNKNOWN && !context->min_latency)
		plan->min_latency = 0;
	plan->events[0].is_diluted = !plan->min_latency;
	pmu_set_field(&pmu, context->root, "min_latency", plan->min_latency, configs);
	plan->events[0].code = (struct event_code){ pmu.type, configs[0], configs[1], configs[2] };
	plan->event_count = 1;
	/* The driver silently lengthens a shorter period, so samples would weigh too little. */
	sysroot_number(context->root, &shortest,
		       "sys/bus/event_source/devices/%s/caps/min_interval", pmu.name);
	plan->events[0].shortest_period = (uint64_t)MAX(shortest, SHORTEST_PERIOD);
	plan->events[0].first_period = FIRST_PERIOD;
	plan->spe_sources = context->platform->spe_sources;
	array_free(&pmu.cpus);
	return 0;
}

static enum hitm_detection hitm_detection(const struct platform *platform)
{
	if (platform->spe_sources == SPE_SOURCES_HIP12)
		return HITM_EXACT;
	return platform->spe_sources == SPE_SOURCES_UNKNOWN ? HITM_UNKNOWN : HITM_AS_PEER;
}

const struct sampler spe_sampler = {
	.name = "SPE",
	.plan = plan_spe,
	.hitm_detection = hitm_detection,
	.period_step = 256,
	.writes_trace = true,
};
