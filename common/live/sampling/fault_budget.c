#include "live/sampling/fault_budget.h"

#include "base/clock.h"
#include "base/util.h"

/* So many faults are all sampled, and up to the second number every seventh. */
#define FULL_CREDIT_SAMPLES 384
#define CREDIT_SAMPLES 640
/* A second. Faults that seem faster were timed from a late start. */
#define MAX_FAULT_RATE 1000000

uint64_t fault_budget_spend(struct fault_budget *budget, uint64_t samples, uint64_t period,
			    uint64_t rate, uint64_t now_ns)
{
	/* Primes, so that a loop over several arrays has samples in each. */
	static const uint64_t periods[] = { 7, 31, 61, 127, 251, 509, 1021, 4093, 16381 };
	double allowed = seconds_of(excess(now_ns, budget->since_ns)) * (double)rate;
	size_t next = 0;

	budget->debt = MAX(budget->debt - allowed, 0) + (double)samples;
	budget->since_ns = now_ns;
	if (budget->debt < CREDIT_SAMPLES)
		return budget->debt < FULL_CREDIT_SAMPLES ? 1 : periods[0];
	/* Too short a time to have told that the burst is over. */
	if (allowed < 1 && samples <= 1)
		return period;
	while (next + 1 < COUNT_OF(periods) && periods[next] * rate < MAX_FAULT_RATE &&
	       (double)periods[next] * allowed < (double)(samples * period))
		next++;
	return periods[next];
}
