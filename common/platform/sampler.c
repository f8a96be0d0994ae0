#include "platform/sampler.h"

#include "platform/arch.h"

enum hitm_detection sampler_hitm_detection(const struct sampler *sampler,
					   const struct platform *platform)
{
	return sampler->hitm_detection ? sampler->hitm_detection(platform) : HITM_EXACT;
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

static bool try_plan(struct sampler_plan *plan, const struct sampler *sampler,
		     const struct sampler_context *context)
{
	*plan = (struct sampler_plan){ .sampler = sampler,
				       .hitm = sampler_hitm_detection(sampler, context->platform) };
	if (!sampler->plan(plan, context))
		return true;
	*plan = (struct sampler_plan){ 0 };
	return false;
}

void sampler_plan_for(struct sampler_plan *plan, const struct sampler *sampler,
		      const struct sampler_context *context)
{
	if (sampler) {
		try_plan(plan, sampler, context);
		return;
	}
	/* A sampler is known by its PMU, so even a CPU that is not identified may have one. */
	for (const struct arch *const *arch = archs; *arch; arch++)
		for (const struct sampler *const *each = (*arch)->samplers; *each; each++)
			if (try_plan(plan, *each, context))
				return;
}
