#include "platform/sampler.h"

#include "base/util.h"

void sampler_plan_for(struct sampler_plan *plan, const struct sampler *sampler,
		      const struct sampler_context *context)
{
	static const struct sampler *const samplers[] = { &ibs_sampler, &pebs_sampler,
							  &spe_sampler };

	for (size_t i = 0; i < COUNT_OF(samplers); i++) {
		*plan = (struct sampler_plan){ .sampler = sampler ?: samplers[i] };
		if (!plan->sampler->plan(plan, context))
			return;
	}
	*plan = (struct sampler_plan){ 0 };
}
