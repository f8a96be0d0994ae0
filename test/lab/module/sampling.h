/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Sampling periods and overflows, for the stand-in core PMU. */
#ifndef FAKEPMU_SAMPLING_H
#define FAKEPMU_SAMPLING_H
#include <linux/perf_event.h>

#include "activity.h"

/* Returns 0 or -errno. */
int sampling_init(void);
/* Whether @event leaves out the mode, user or kernel, of @activity. */
bool sampling_excludes(const struct perf_event *event, const struct activity *activity);
/* Adds @amount to the count and uses up as much of the period. Takes no sample. */
void sampling_count(struct perf_event *event, u64 amount);
/* Begins a full period if the last one has run out. Takes no sample. */
void sampling_reload(struct perf_event *event);
/* Takes a sample for each period that has run out, and stops the event if it is throttled. */
void sampling_deliver(struct perf_event *event, const struct activity *activity);
#endif
