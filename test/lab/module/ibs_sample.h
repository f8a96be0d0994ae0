/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The contents of an IBS sample: the raw registers, and what the driver decodes from them. */
#ifndef FAKEPMU_IBS_SAMPLE_H
#define FAKEPMU_IBS_SAMPLE_H
#include "sampling.h"

/* Bits of the caps word, which comes from CPUID. */
#define IBS_HAS_BASICS 0x3ff
#define IBS_HAS_ZEN4_EXTENSIONS BIT(11)
#define IBS_HAS_LDLAT BIT(12)

/* A sample_fn for events with the caps word in hw.config_base and the control bits in hw.config. */
int ibs_write_sample(struct perf_event *event, struct perf_sample_data *data,
		     const struct activity *activity);
#endif
