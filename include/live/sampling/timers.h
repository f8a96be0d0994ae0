/*
 * The rates of the software sampler's timers on CPUs. One wakes an idle CPU at its full rate, so it
 * runs only while there is work; and it runs faster where the chosen processes are.
 */
#ifndef NUMATOP_LIVE_SAMPLING_TIMERS_H
#define NUMATOP_LIVE_SAMPLING_TIMERS_H
#include "base/idmap.h"
#include "host/cpu_times.h"
#include "live/counting/rate_limits.h"
#include "live/sampling/sample_stream.h"

/* Zero it and set the first three. */
struct timers {
	const struct sysroot *root;
	const struct rate_limits *rate_limits;
	bool has_chosen;
	struct cpu_times times;
	uint64_t slowed_ns, next_look_ns;
	bool all_stopped;
};

/* The period that a new timer starts with. */
uint64_t timers_first_period(const struct timers *timers);
/* After @streams were drained. Returns how many more samples that read. */
uint64_t timers_adapt(struct timers *timers, const struct idmap *streams,
		      const struct stream_sink *sink);
/* By when to drain them again. Unless processes are chosen, that is on the beat. */
uint64_t timers_next_drain_ns(const struct timers *timers, uint64_t drained_ns, uint64_t beat_ns);
void timers_free(struct timers *timers);
#endif
