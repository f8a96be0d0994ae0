/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Writes PEBS records to this CPU's debug store, in the model's format. */
#ifndef FAKEPMU_INTEL_PEBS_H
#define FAKEPMU_INTEL_PEBS_H
#include "counter.h"
#include "x86_models.h"

struct pebs_request {
	int index;  /* of the counter */
	u64 groups; /* of an adaptive record */
	const struct pebs_sources *sources;
	const struct batch *ops;
	const struct pt_regs *regs;
};

/* For a counter that has overflowed. Reloads it, and returns whether an interrupt is due. */
bool pebs_take_sample(struct counter *counter, const struct pebs_request *request);
/* Uses up the counter's queued events, and only counts the interrupts that they would cause. */
void pebs_skip_samples(struct counter *counter, int index);
#endif
