/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/*
 * Writes SPE records to an event's AUX area. Like the hardware, it fills a window of the area,
 * which is published when it is full or closed. Interrupts must be off, except for set-up.
 */
#ifndef FAKEPMU_SPE_BUFFER_H
#define FAKEPMU_SPE_BUFFER_H
#include <linux/perf_event.h>

#include "spe_record.h"

struct spe_window {
	struct perf_output_handle handle;
	u8 *start; /* NULL while closed */
	size_t size;
	size_t used;
};

/* For struct pmu. */
void *spe_buffer_setup(struct perf_event *event, void **pages, int page_count, bool overwrite);
void spe_buffer_free(void *area);

/*
 * Returns false if @event has no AUX area. If that is full, the reader is told TRUNCATED, and the
 * window stays closed until the event is started again.
 */
bool spe_window_open(struct spe_window *window, struct perf_event *event);
/* These two do nothing to a closed window. */
void spe_window_write(struct spe_window *window, const struct spe_record *record);
void spe_window_close(struct spe_window *window);
#endif
