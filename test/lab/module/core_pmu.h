/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/*
 * Stands in for the core counters of a stock kernel, whose own driver finds no hardware: `cpu` on
 * x86, `armv8_pmuv3_0` on arm64.
 */
#ifndef FAKEPMU_CORE_PMU_H
#define FAKEPMU_CORE_PMU_H
#include "activity.h"

/* Returns 0 or -errno. */
int core_pmu_register(void);
/* Counts @activity on this CPU's running events and takes the samples that are due. */
void core_pmu_count(const struct activity *activity);
#endif
