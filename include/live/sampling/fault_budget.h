/*
 * The period of a stream of page faults. Faults come in bursts, and an array of huge pages makes
 * only a few, so a burst is sampled densely until it has used up its credit. Arithmetic only.
 */
#ifndef NUMATOP_LIVE_SAMPLING_FAULT_BUDGET_H
#define NUMATOP_LIVE_SAMPLING_FAULT_BUDGET_H
#include <stdint.h>

/* A zeroed one has all its credit. */
struct fault_budget {
	double debt; /* in samples */
	uint64_t since_ns;
};

/* Takes the @samples that came at @period since the last call, and returns the next period. */
uint64_t fault_budget_spend(struct fault_budget *budget, uint64_t samples, uint64_t period,
			    uint64_t rate, uint64_t now_ns);
#endif
