#include "live/counting/rate_limits.h"

#include "base/util.h"

/* A switch record costs the task about 1 us, so this keeps the slowdown under 0.5%. */
#define CPU_SWITCH_LIMIT 4000
/* What sampling may take of the machine's limit, leaving room for periods that are a little off. */
#define MACHINE_SAMPLE_RATE (MACHINE_RECORD_LIMIT / 2)

/* A machine gets as many memory samples as this many CPUs would. */
#define FULLY_SAMPLED_CPUS 48

/* A stack of 8 KiB with each is 128 MiB a second. */
#define MACHINE_STACK_RATE 16000
/* It holds a quarter of a second of such samples, where the usual ring is full after 30 ms. */
#define CPU_STACK_RING_BYTES (4 * MIB)

static const struct {
	uint64_t timer_rate, access_rate, memory_rate, stall_rate, chosen_stall_rate;
	size_t machine_ring_bytes, cpu_ring_bytes;
} levels[] = {
	[PRECISION_LOW] = { 199, 200, 250, 47, 101, 16 * MIB, 128 * KIB },
	[PRECISION_NORMAL] = { 499, 400, 1000, 101, 199, 32 * MIB, 512 * KIB },
	[PRECISION_HIGH] = { 997, 800, 4000, 991, 3989, 128 * MIB, 4 * MIB },
};

static bool is_access(enum counter counter)
{
	return counter == COUNTER_RMA || counter == COUNTER_LMA;
}

static uint64_t within_machine(uint64_t rate, size_t cpus)
{
	return MAX(share_of(rate, FULLY_SAMPLED_CPUS, MAX(cpus, FULLY_SAMPLED_CPUS)), 1);
}

static size_t ring_within_machine(size_t bytes, enum precision precision, size_t cpus)
{
	while (bytes > 16 * KIB && bytes * cpus > levels[precision].machine_ring_bytes)
		bytes /= 2;
	return bytes;
}

struct rate_limits rate_limits_for(enum precision precision, size_t cpus)
{
	uint64_t timer = levels[precision].timer_rate, access = levels[precision].access_rate;
	uint64_t wanted = timer + 3 * access,
		 allowed = MIN(wanted, MACHINE_SAMPLE_RATE / MAX(cpus, 1));
	struct rate_limits rate_limits = {
		.precision = precision,
		.timer_rate = MAX(share_of(timer, allowed, wanted), 1),
		.memory_rate = within_machine(levels[precision].memory_rate, cpus),
		.stall_rate = within_machine(levels[precision].stall_rate, cpus),
		.chosen_stall_rate = within_machine(levels[precision].chosen_stall_rate, cpus),
		.stack_rate = MAX(MACHINE_STACK_RATE / MAX(cpus, 1), 1),
		.ring_bytes =
			ring_within_machine(levels[precision].cpu_ring_bytes, precision, cpus),
		.stack_ring_bytes = ring_within_machine(
			MAX(levels[precision].cpu_ring_bytes, CPU_STACK_RING_BYTES), precision,
			cpus),
	};

	for (int counter = 0; counter < COUNTERS; counter++)
		rate_limits.overflow_rates[counter] =
			MAX(share_of(is_access(counter) ? access : access / 2, allowed, wanted), 1);
	return rate_limits;
}

void rate_limits_allow_for_stacks(struct rate_limits *rate_limits)
{
	rate_limits->memory_rate = MIN(rate_limits->memory_rate, rate_limits->stack_rate);
	rate_limits->stall_rate = MIN(rate_limits->stall_rate, rate_limits->stack_rate);
	rate_limits->chosen_stall_rate =
		MIN(rate_limits->chosen_stall_rate, rate_limits->stack_rate);
}

uint64_t rate_limits_switch_limit(const struct rate_limits *rate_limits,
				  const uint64_t *switch_rates, size_t cpus)
{
	uint64_t sampling_rate = rate_limits->timer_rate, limit;

	if (rate_limits->precision == PRECISION_HIGH)
		return UINT32_MAX;
	/* Switches tell the time while they are fewer than timer samples would be. */
	if (rate_limits->precision == PRECISION_LOW)
		return rate_limits->timer_rate;
	for (int counter = 0; counter < COUNTERS; counter++)
		sampling_rate += rate_limits->overflow_rates[counter];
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

/* A core can miss its last cache 200 million times a second, and run 20 billion instructions. */
struct tuning rate_limits_counter_tuning(enum counter counter, uint64_t rate, uint64_t now_ns)
{
	return (struct tuning){ .rate = rate,
				.shortest = is_access(counter) ? 2003 : 500009,
				.step = 1,
				.period = is_access(counter) ? 50021 : 5000011,
				.since_ns = now_ns,
				.is_guess = true };
}
