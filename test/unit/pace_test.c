/* Rates of records, periods and the sizes of rings. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "source/live/pace.h"

static uint64_t sampling_rate(const struct pace *pace)
{
	uint64_t rate = pace->timer_rate;

	for (int counter = 0; counter < COUNTERS; counter++)
		rate += pace->overflow_rates[counter];
	return rate;
}

static void no_machine_exceeds_the_record_limit(void **state)
{
	static uint64_t rates[4096];

	(void)state;
	for (size_t cpus = 1; cpus <= COUNT_OF(rates); cpus *= 4) {
		struct pace pace = pace_for(DENSITY_NORMAL, cpus);

		assert_true(sampling_rate(&pace) * 3 / 2 < 5000);
		for (uint64_t busiest = 100; busiest < 1000000; busiest *= 3) {
			uint64_t limit, records = 0;

			for (size_t i = 0; i < cpus; i++)
				rates[i] = busiest / (1 + i % 5);
			limit = pace_switch_limit(&pace, rates, cpus);
			for (size_t i = 0; i < cpus; i++)
				records += rates[i] <= limit ? rates[i] : sampling_rate(&pace);
			assert_true(limit < 5000 && records < 300000);
		}
	}
}

static void a_quiet_machine_and_a_high_density_stay_exact(void **state)
{
	const uint64_t rates[] = { 3000, 10, 900000 };
	struct pace normal = pace_for(DENSITY_NORMAL, 3), high = pace_for(DENSITY_HIGH, 3);

	(void)state;
	assert_in_range(pace_switch_limit(&normal, rates, 3), 3000, 899999);
	assert_true(pace_switch_limit(&high, rates, 3) > 900000);
}

static void rings_share_one_budget(void **state)
{
	(void)state;
	for (size_t cpus = 1; cpus <= 2048; cpus *= 2)
		assert_true(pace_for(DENSITY_NORMAL, cpus).ring_bytes * cpus <= 32 * MIB);
}

static void a_period_settles_at_the_wanted_rate(void **state)
{
	struct pace pace = pace_for(DENSITY_NORMAL, 1);
	uint64_t period = pace_first_period(COUNTER_RMA), wanted = pace.overflow_rates[COUNTER_RMA];
	static const uint64_t accesses_per_second[] = { 200000000, 3000000, 50000000 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(accesses_per_second); i++) {
		for (int second = 0; second < 2; second++)
			period = pace_next_period(&pace, COUNTER_RMA, period,
						  accesses_per_second[i] / period, NS_PER_S);
		assert_in_range(accesses_per_second[i] / period, wanted / 3, wanted * 3 / 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_machine_exceeds_the_record_limit),
		cmocka_unit_test(a_quiet_machine_and_a_high_density_stay_exact),
		cmocka_unit_test(rings_share_one_budget),
		cmocka_unit_test(a_period_settles_at_the_wanted_rate),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
