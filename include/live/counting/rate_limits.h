/* How many records each CPU may write, so that the cost has a ceiling. Arithmetic only. */
#ifndef NUMATOP_LIVE_COUNTING_RATE_LIMITS_H
#define NUMATOP_LIVE_COUNTING_RATE_LIMITS_H
#include "frame/frame.h"
#include "frame/request.h"
#include "live/counting/tuning.h"

#define MACHINE_RECORD_LIMIT 300000 /* a second, unless the precision is high */

/* All rates are per second and per CPU. */
struct rate_limits {
	enum precision precision;
	uint64_t timer_rate;
	uint64_t overflow_rates[COUNTERS];
	uint64_t memory_rate;			/* of each event of a memory sampler */
	uint64_t stall_rate, chosen_stall_rate; /* of the software sampler */
	uint64_t stack_rate;			/* of samples that copy the stack */
	size_t ring_bytes;
	size_t stack_ring_bytes; /* for a hardware sampler whose samples carry stacks */
};

struct rate_limits rate_limits_for(enum precision precision, size_t cpus);
/* Lowers the rates of the samplers, for samples that copy the stack. */
void rate_limits_allow_for_stacks(struct rate_limits *rate_limits);
/* The switch rate above which a CPU must stop reporting each switch, given the rates of all. */
uint64_t rate_limits_switch_limit(const struct rate_limits *rate_limits,
				  const uint64_t *switch_rates, size_t cpus);

/* For sampling @counter's overflows at @rate, from a period that is safe at any rate of events. */
struct tuning rate_limits_counter_tuning(enum counter counter, uint64_t rate, uint64_t now_ns);
#endif
