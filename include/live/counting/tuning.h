/* A sampling period that follows the traffic, so that the rate of samples does not. */
#ifndef NUMATOP_LIVE_COUNTING_TUNING_H
#define NUMATOP_LIVE_COUNTING_TUNING_H
#include <stdbool.h>
#include <stdint.h>

struct tuning {
	uint64_t rate; /* the samples a second that are wanted */
	uint64_t shortest, step;
	uint64_t period, since_ns;
	bool is_guess; /* the traffic has yet to confirm the period */
};

/* Whether it is time for an update, after @samples since the last. */
bool tuning_is_due(const struct tuning *tuning, uint64_t samples, uint64_t now_ns);
/* Whether reading a counter could change the period. That interrupts its CPU, which may be idle. */
bool tuning_needs_count(const struct tuning *tuning, uint64_t samples);
/* The events that @samples stand for, where there is no counter to read. */
uint64_t tuning_events_behind(const struct tuning *tuning, uint64_t samples);
/* Takes the @events since the last update. Counting them and the samples then starts anew. */
void tuning_update(struct tuning *tuning, uint64_t events, uint64_t now_ns);
#endif
