/* The sampler of first touches: page faults at addresses that have no page yet. */
#include "platform/sampler.h"

static int plan_faults(struct sampler_plan *plan, const struct sampler_context *context)
{
	(void)context;
	plan->events[0].code = SOFTWARE_EVENT(PERF_COUNT_SW_PAGE_FAULTS);
	plan->event_count = 1;
	return 0;
}

/* The event fires before the fault is handled. A fault of NUMA balancing finds its page there. */
static bool decode_fault(const struct sampler_plan *plan, const struct sample_fields *sample,
			 struct memory_access *access)
{
	(void)plan;
	access->address = sample->address;
	return !sample->page_bytes && !address_is_kernel(sample->address);
}

const struct sampler fault_sampler = {
	.name = "faults",
	.plan = plan_faults,
	.decode = decode_fault,
	.sample_type = PERF_SAMPLE_ADDR | SAMPLE_DATA_PAGE_SIZE,
};
