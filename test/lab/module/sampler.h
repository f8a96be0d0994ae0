/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* A memory sampler that is a PMU of its own. PEBS is none: it is part of the core PMU. */
#ifndef FAKEPMU_SAMPLER_H
#define FAKEPMU_SAMPLER_H
#include <linux/perf_event.h>

#include "activity.h"

struct sampler {
	const char *pmu_name;
	struct pmu *pmu;
	const struct attribute_group **sysfs;
	/* Gets only the reports of ticks. */
	activity_fn on_tick;
	/* For a PMU with several generations: what this one can do, in the PMU's own terms. */
	u32 features;
};
#endif
