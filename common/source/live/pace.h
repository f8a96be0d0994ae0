/* How closely each CPU is watched, so that the cost has a ceiling. Arithmetic only. */
#ifndef NUMATOP_SOURCE_PACE_H
#define NUMATOP_SOURCE_PACE_H
#include "source/source.h"

#define MACHINE_RECORD_LIMIT 300000 /* a second, unless the density is high */

/* All rates are per second and per CPU. */
struct pace {
	enum density density;
	uint64_t timer_rate;
	uint64_t overflow_rates[COUNTERS];
	uint64_t memory_rate;			/* of each event of a memory sampler */
	uint64_t stall_rate, chosen_stall_rate; /* of the software sampler */
	size_t ring_bytes;
};

struct pace pace_for(enum density density, size_t cpus);
/* The switch rate above which a CPU must stop reporting each switch, given the rates of all. */
uint64_t pace_switch_limit(const struct pace *pace, const uint64_t *switch_rates, size_t cpus);

uint64_t pace_first_period(enum counter counter);
/* The period to go on with, after @period gave @samples in @elapsed_ns. */
uint64_t pace_next_period(const struct pace *pace, enum counter counter, uint64_t period,
			  uint64_t samples, uint64_t elapsed_ns);

/* A period that follows the traffic, so that the rate of samples does not. */
struct tuning {
	uint64_t rate, shortest, step;
	uint64_t period, since_ns;
	bool is_guess; /* the traffic has yet to confirm the period */
};

/* @samples came since the last true result, which means that counting them starts anew. */
bool tuning_update(struct tuning *tuning, uint64_t samples, uint64_t now_ns);
struct tuning pace_counter_tuning(const struct pace *pace, enum counter counter);
#endif
