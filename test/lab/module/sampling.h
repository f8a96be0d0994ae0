/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Sampling periods and overflows, for any stand-in PMU. */
#ifndef FAKEPMU_SAMPLING_H
#define FAKEPMU_SAMPLING_H
#include <linux/perf_event.h>

#include "activity.h"

/* Completes @data and writes the sample. Returns nonzero if the event is throttled. */
typedef int (*sample_fn)(struct perf_event *event, struct perf_sample_data *data,
			 const struct activity *activity);

/* Returns 0 or -errno. */
int sampling_init(void);
/* Whether @event leaves out the mode, user or kernel, of @activity. */
bool sampling_excludes(const struct perf_event *event, const struct activity *activity);
/* Adds @amount to the count and uses up as much of the period. Takes no sample. */
void sampling_count(struct perf_event *event, u64 amount);
/* Begins a full period if the last one has run out. Takes no sample. */
void sampling_reload(struct perf_event *event);
/* Takes a sample for each period that has run out, and stops the event if it is throttled. */
void sampling_deliver(struct perf_event *event, const struct activity *activity, sample_fn write);

/* Two sample_fn that add nothing to @data. The second marks the IP as exact. */
int sampling_write(struct perf_event *event, struct perf_sample_data *data,
		   const struct activity *activity);
int sampling_write_exact(struct perf_event *event, struct perf_sample_data *data,
			 const struct activity *activity);
/* Only PERF_SAMPLE_WEIGHT_STRUCT has room for @instruction_cycles. */
void sampling_set_weight(struct perf_sample_data *data, const struct perf_event *event,
			 u32 access_cycles, u16 instruction_cycles);
#endif
