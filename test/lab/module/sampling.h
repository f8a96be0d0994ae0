/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Sampling periods and overflows, for any stand-in PMU. */
#ifndef FAKEPMU_SAMPLING_H
#define FAKEPMU_SAMPLING_H
#include <linux/perf_event.h>

/* Returns 0 or -errno. */
int sampling_init(void);
/* Begins a full period if the last one has run out. Takes no sample. */
void sampling_reload(struct perf_event *event);
/* Takes a sample for each period that has run out, and stops the event if it is throttled. */
void sampling_deliver(struct perf_event *event, struct pt_regs *regs);
#endif
