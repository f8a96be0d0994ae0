#include "live/counting/tuning.h"

#include "base/clock.h"
#include "base/util.h"

#define GUESS_WINDOW_NS (25 * NS_PER_MS)
#define WINDOW_NS NS_PER_S
#define MAX_PERIOD (1ULL << 40)

static uint64_t samples_wanted(const struct tuning *tuning, uint64_t now_ns)
{
	return MAX(share_of(tuning->rate, excess(now_ns, tuning->since_ns), NS_PER_S), 1);
}

/* Retuning discards progress toward the next sample, so only a clear miss pays. */
static bool is_too_many(uint64_t samples, uint64_t wanted)
{
	return samples > wanted * 3 / 2 + 16;
}

static bool has_window_ended(const struct tuning *tuning, uint64_t now_ns)
{
	return excess(now_ns, tuning->since_ns) >= (tuning->is_guess ? GUESS_WINDOW_NS : WINDOW_NS);
}

bool tuning_is_due(const struct tuning *tuning, uint64_t samples, uint64_t now_ns)
{
	return has_window_ended(tuning, now_ns) ||
	       is_too_many(samples, samples_wanted(tuning, now_ns));
}

bool tuning_needs_count(const struct tuning *tuning, uint64_t samples)
{
	return samples || tuning->period > tuning->shortest;
}

uint64_t tuning_events_behind(const struct tuning *tuning, uint64_t samples)
{
	/* A guess that gave no sample may have been just too long, so it shrinks in steps. */
	return (samples + tuning->is_guess) * tuning->period;
}

void tuning_update(struct tuning *tuning, uint64_t events, uint64_t now_ns)
{
	uint64_t wanted = samples_wanted(tuning, now_ns), samples = events / tuning->period;
	uint64_t period = CLAMP(events / wanted, tuning->shortest, MAX_PERIOD);
	bool is_too_few = has_window_ended(tuning, now_ns) && samples < wanted * 2 / 3;

	/* An odd number of steps, so that it does not fall into step with a loop. */
	if (period > tuning->shortest)
		period = (period / tuning->step | 1) * tuning->step;
	if (!is_too_few && !is_too_many(samples, wanted))
		period = tuning->period;
	tuning->is_guess &= period < tuning->period || !has_window_ended(tuning, now_ns);
	tuning->period = period;
	tuning->since_ns = now_ns;
}
