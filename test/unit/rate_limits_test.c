/* Rates of records, periods and the sizes of rings. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "live/counting/rate_limits.h"

static uint64_t sampling_rate(const struct rate_limits *rate_limits)
{
	uint64_t rate = rate_limits->timer_rate;

	for (int counter = 0; counter < COUNTERS; counter++)
		rate += rate_limits->overflow_rates[counter];
	return rate;
}

static void no_machine_exceeds_the_record_limit(void **state)
{
	static uint64_t rates[4096];

	(void)state;
	for (size_t cpus = 1; cpus <= COUNT_OF(rates); cpus *= 4) {
		struct rate_limits rate_limits = rate_limits_for(PRECISION_NORMAL, cpus);

		assert_true(sampling_rate(&rate_limits) * 3 / 2 < 5000);
		for (uint64_t busiest = 100; busiest < 1000000; busiest *= 3) {
			uint64_t limit, records = 0;

			for (size_t i = 0; i < cpus; i++)
				rates[i] = busiest / (1 + i % 5);
			limit = rate_limits_switch_limit(&rate_limits, rates, cpus);
			for (size_t i = 0; i < cpus; i++)
				records +=
					rates[i] <= limit ? rates[i] : sampling_rate(&rate_limits);
			assert_true(limit < 5000 && records < 300000);
		}
	}
}

static void a_quiet_machine_and_a_high_precision_stay_exact(void **state)
{
	const uint64_t rates[] = { 3000, 10, 900000 };
	struct rate_limits normal = rate_limits_for(PRECISION_NORMAL, 3),
			   high = rate_limits_for(PRECISION_HIGH, 3);

	(void)state;
	assert_in_range(rate_limits_switch_limit(&normal, rates, 3), 3000, 899999);
	assert_true(rate_limits_switch_limit(&high, rates, 3) > 900000);
}

static void rings_share_one_budget(void **state)
{
	(void)state;
	for (size_t cpus = 1; cpus <= 2048; cpus *= 2) {
		struct rate_limits limits = rate_limits_for(PRECISION_NORMAL, cpus);

		assert_true(limits.ring_bytes * cpus <= 32 * MIB);
		assert_true(limits.stack_ring_bytes * cpus <= 32 * MIB);
	}
}

/* Polls every 50 ms for a second of @events_per_s, and returns the samples of that second. */
static uint64_t run_a_second(struct tuning *tuning, uint64_t *now_ns, uint64_t events_per_s)
{
	uint64_t events = 0, samples = 0;

	for (int poll = 0; poll < 20; poll++) {
		uint64_t before = events / tuning->period;

		*now_ns += NS_PER_S / 20;
		events += events_per_s / 20;
		samples += events / tuning->period - before;
		if (!tuning_is_due(tuning, events / tuning->period, *now_ns))
			continue;
		tuning_update(tuning, events, *now_ns);
		events = 0;
	}
	return samples;
}

static void a_period_settles_at_the_wanted_rate(void **state)
{
	static const uint64_t accesses_per_second[] = { 200000000, 3000000, 50000000 };
	struct tuning tuning = rate_limits_counter_tuning(COUNTER_RMA, 400, 0);
	uint64_t now_ns = 0;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(accesses_per_second); i++) {
		for (int second = 0; second < 2; second++)
			run_a_second(&tuning, &now_ns, accesses_per_second[i]);
		assert_in_range(run_a_second(&tuning, &now_ns, accesses_per_second[i]), 400 * 2 / 3,
				400 * 3 / 2);
	}
}

static void the_first_period_is_safe_and_soon_useful(void **state)
{
	struct tuning tuning = rate_limits_counter_tuning(COUNTER_RMA, 400, 0);
	uint64_t now_ns = 0;

	(void)state;
	assert_true(200000000 / tuning.period < 5000);
	assert_in_range(run_a_second(&tuning, &now_ns, 1000000), 350, 450);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_machine_exceeds_the_record_limit),
		cmocka_unit_test(a_quiet_machine_and_a_high_precision_stay_exact),
		cmocka_unit_test(rings_share_one_budget),
		cmocka_unit_test(a_period_settles_at_the_wanted_rate),
		cmocka_unit_test(the_first_period_is_safe_and_soon_useful),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
