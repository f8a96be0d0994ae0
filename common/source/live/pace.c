#include "pace.h"

#include "base/clock.h"
#include "base/util.h"

/* A switch record costs the task about 1 us, so this keeps the slowdown under 0.5%. */
#define CPU_SWITCH_LIMIT 4000
/* What sampling may take of the machine's limit, leaving room for periods that are a little off. */
#define MACHINE_SAMPLE_RATE (MACHINE_RECORD_LIMIT / 2)

#define GUESS_PATIENCE_NS (25 * NS_PER_MS)

/* A machine gets as many memory samples as this many CPUs would. */
#define FULLY_SAMPLED_CPUS 48

static const struct {
	uint64_t timer_rate, access_rate, memory_rate, stall_rate, chosen_stall_rate;
	size_t machine_ring_bytes, cpu_ring_bytes;
} levels[] = {
	[DENSITY_LOW] = { 199, 200, 250, 47, 101, 16 * MIB, 128 * KIB },
	[DENSITY_NORMAL] = { 499, 400, 1000, 101, 199, 32 * MIB, 512 * KIB },
	[DENSITY_HIGH] = { 997, 800, 4000, 991, 3989, 128 * MIB, 4 * MIB },
};

static bool is_access(enum counter counter)
{
	return counter == COUNTER_RMA || counter == COUNTER_LMA;
}

static uint64_t within_machine(uint64_t rate, size_t cpus)
{
	return MAX(share_of(rate, FULLY_SAMPLED_CPUS, MAX(cpus, FULLY_SAMPLED_CPUS)), 1);
}

struct pace pace_for(enum density density, size_t cpus)
{
	uint64_t timer = levels[density].timer_rate, access = levels[density].access_rate;
	uint64_t wanted = timer + 3 * access,
		 allowed = MIN(wanted, MACHINE_SAMPLE_RATE / MAX(cpus, 1));
	struct pace pace = {
		.density = density,
		.timer_rate = MAX(share_of(timer, allowed, wanted), 1),
		.memory_rate = within_machine(levels[density].memory_rate, cpus),
		.stall_rate = within_machine(levels[density].stall_rate, cpus),
		.chosen_stall_rate = within_machine(levels[density].chosen_stall_rate, cpus),
		.ring_bytes = levels[density].cpu_ring_bytes,
	};

	for (int counter = 0; counter < COUNTERS; counter++)
		pace.overflow_rates[counter] =
			MAX(share_of(is_access(counter) ? access : access / 2, allowed, wanted), 1);
	while (pace.ring_bytes > 16 * KIB &&
	       pace.ring_bytes * cpus > levels[density].machine_ring_bytes)
		pace.ring_bytes /= 2;
	return pace;
}

uint64_t pace_switch_limit(const struct pace *pace, const uint64_t *switch_rates, size_t cpus)
{
	uint64_t sampling_rate = pace->timer_rate, limit;

	if (pace->density == DENSITY_HIGH)
		return UINT32_MAX;
	/* Switches tell the time while they are fewer than timer samples would be. */
	if (pace->density == DENSITY_LOW)
		return pace->timer_rate;
	for (int counter = 0; counter < COUNTERS; counter++)
		sampling_rate += pace->overflow_rates[counter];
	for (limit = CPU_SWITCH_LIMIT; limit > sampling_rate; limit = limit * 3 / 4) {
		uint64_t records = 0;

		for (size_t i = 0; i < cpus; i++)
			records +=
				switch_rates[i] <= limit ? switch_rates[i] : sampling_rate * 3 / 2;
		if (records <= MACHINE_RECORD_LIMIT * 9 / 10)
			break;
	}
	return limit;
}

static uint64_t shortest_period(enum counter counter)
{
	return is_access(counter) ? 2003 : 500009;
}

uint64_t pace_first_period(enum counter counter)
{
	return is_access(counter) ? 5003 : 5000011;
}

static uint64_t next_period(const struct tuning *tuning, uint64_t samples, uint64_t elapsed_ns)
{
	uint64_t wanted = MAX(share_of(tuning->rate, elapsed_ns, NS_PER_S), 1), period;
	/* Retuning discards progress toward the next sample, so only a clear miss pays. */
	bool is_too_fast = samples > wanted * 3 / 2 + 16;
	bool is_too_slow = samples < wanted / 3 &&
			   elapsed_ns >= (tuning->is_guess ? GUESS_PATIENCE_NS : NS_PER_S);

	if (!is_too_fast && !is_too_slow)
		return tuning->period;
	period = CLAMP(share_of(tuning->period, samples + tuning->is_guess, wanted),
		       tuning->shortest, 1ULL << 40);
	/* An odd number of steps, so that it does not fall into step with a loop. */
	return period == tuning->shortest ? period : (period / tuning->step | 1) * tuning->step;
}

uint64_t pace_next_period(const struct pace *pace, enum counter counter, uint64_t period,
			  uint64_t samples, uint64_t elapsed_ns)
{
	return next_period(&(struct tuning){ pace->overflow_rates[counter],
					     shortest_period(counter), 1, period },
			   samples, elapsed_ns);
}

bool tuning_update(struct tuning *tuning, uint64_t samples, uint64_t now_ns)
{
	uint64_t elapsed_ns = excess(now_ns, tuning->since_ns),
		 period = next_period(tuning, samples, elapsed_ns);

	tuning->is_guess &= period < tuning->period || elapsed_ns < GUESS_PATIENCE_NS;
	if (period == tuning->period && elapsed_ns < NS_PER_S)
		return false;
	tuning->period = period;
	tuning->since_ns = now_ns;
	return true;
}

struct tuning pace_counter_tuning(const struct pace *pace, enum counter counter)
{
	return (struct tuning){ pace->memory_rate, shortest_period(counter), 1,
				pace_first_period(counter), .is_guess = true };
}
