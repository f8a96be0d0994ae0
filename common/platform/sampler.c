#include "platform/sampler.h"

#include "base/util.h"

enum hitm_detection sampler_hitm_detection(const struct sampler *sampler,
					   const struct platform *platform)
{
	if (sampler == &ibs_sampler && platform->ibs_lacks_hit_state)
		return HITM_UNKNOWN;
	if (sampler != &spe_sampler || platform->spe_sources == SPE_SOURCES_HIP12)
		return HITM_EXACT;
	return platform->spe_sources == SPE_SOURCES_UNKNOWN ? HITM_UNKNOWN : HITM_AS_PEER;
}

bool sampler_decode(const struct sampler_plan *plan, int event, const struct sample_fields *sample,
		    struct memory_access *access)
{
	if (!plan->sampler->decode(plan, sample, access))
		return false;
	/* Most kernels mark the stores of Intel's efficiency cores as loads. */
	access->is_store |= plan->events[event].purpose == PURPOSE_STORES;
	return true;
}

void sampler_plan_for(struct sampler_plan *plan, const struct sampler *sampler,
		      const struct sampler_context *context)
{
	static const struct sampler *const samplers[] = { &ibs_sampler, &pebs_sampler,
							  &spe_sampler };

	for (size_t i = 0; i < COUNT_OF(samplers); i++) {
		*plan = (struct sampler_plan){ .sampler = sampler ?: samplers[i] };
		plan->hitm = sampler_hitm_detection(plan->sampler, context->platform);
		if (!plan->sampler->plan(plan, context))
			return;
	}
	*plan = (struct sampler_plan){ 0 };
}
