/* The figures that come from a usage, and the rules for when one is withheld. */
#ifndef NUMATOP_MODEL_METRICS_H
#define NUMATOP_MODEL_METRICS_H
#include "frame/profile.h"
#include <stdbool.h>

enum figure_state {
	FIGURE_UNKNOWN,
	FIGURE_EMPTY, /* a ratio of two measured zeros */
	FIGURE_KNOWN,
};

struct figure {
	enum figure_state state;
	bool is_estimate;
	bool is_unbounded; /* its divisor was 0, so it outranks every other */
	double number;
};

/* A usage, and the COUNTER_BITs that were measured where it comes from. */
struct measured {
	const struct usage *usage;
	unsigned int counters;
};

struct figure metric_cpu_seconds(const struct usage *usage);
struct figure metric_cpu_percent(const struct usage *usage, uint64_t capacity_ns);
struct figure metric_count(struct measured of, enum counter counter);
struct figure metric_rma_per_lma(struct measured of);
struct figure metric_remote_percent(struct measured of);
/* An estimate if it rests on a handful of samples. */
struct figure metric_sampled_remote_percent(const struct sample_sum *remote,
					    const struct sample_sum *local);
struct figure metric_latency_cycles(const struct sample_sum *loads); /* likewise */
struct figure metric_cpi(struct measured of);
struct figure metric_per_kilo_instruction(struct measured of, enum counter counter);
/* The share of the CPU time in which the counters ran. */
struct figure metric_coverage_percent(struct measured of);
/* "exact", "statistical", "partial" or "proc". */
const char *metric_attribution(const struct usage *usage);
#endif
