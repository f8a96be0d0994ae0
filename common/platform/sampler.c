#include "platform/sampler.h"

#include "platform/arch.h"

bool sampler_decode_data_source(const struct sampler_plan *plan, const struct sample_fields *sample,
				struct memory_access *access)
{
	(void)plan;
	return memory_access_from_sample(access, sample, false);
}

enum hitm_detection sampler_hitm_detection(const struct sampler *sampler,
					   const struct platform *platform)
{
	return sampler->hitm_detection ? sampler->hitm_detection(platform) : HITM_EXACT;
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
