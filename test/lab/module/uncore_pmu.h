/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* One uncore PMU: its events, counters and cpumask. */
#ifndef FAKEPMU_UNCORE_PMU_H
#define FAKEPMU_UNCORE_PMU_H
#include <linux/perf_event.h>

#include "uncore_families.h"

#define ANY_DOMAIN (-1)

/* The counters in one domain. */
struct uncore_box {
	int cpu; /* to which its events go; negative while the domain has none online */
	unsigned int running;
	u64 running_codes; /* a bit for each of the family's codes */
};

struct uncore_pmu {
	/* Set before registering. */
	char name[32];
	const struct uncore_family *family;
	unsigned int share_pct;
	int domain; /* the only one that it serves, or ANY_DOMAIN */

	struct pmu pmu;
	struct uncore_box boxes[MAX_LAB_CPUS];
	struct list_head link; /* the owner's */
};

/* It has no CPU until uncore_pmu_cpu_online(). Returns 0 or -errno. */
int uncore_pmu_register(struct uncore_pmu *pmu);
void uncore_pmu_cpu_online(struct uncore_pmu *pmu, int cpu);
void uncore_pmu_cpu_offline(struct uncore_pmu *pmu, int cpu);
/* Whether any of these PMUs has an open event. */
bool uncore_pmu_in_use(void);
#endif
