/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* What Sapphire Rapids adds to the core PMU: precise events, load latency and store samples. */
#ifndef FAKEPMU_PEBS_H
#define FAKEPMU_PEBS_H
#include "sampling.h"

/* Takes an event whose quantity is decoded. Returns 0, or the real driver's -errno. */
int pebs_check_event(const struct perf_event *event);
/* Whether @event is a load-latency event whose threshold @batch does not exceed. */
bool pebs_ignores(const struct perf_event *event, const struct batch *batch);
/* The sample_fn of events with precise_ip. */
int pebs_write_sample(struct perf_event *event, struct perf_sample_data *data,
		      const struct activity *activity);
#endif
