/* From counts and their coverage to figures. */
#include "support/fixture.h"

#include "model/metrics.h"

#define ALL_COUNTERS ((1U << COUNTERS) - 1)

static struct usage usage_with(uint64_t rma, uint64_t lma, uint64_t covered_pct)
{
	return (struct usage){
		.cpu_ns = 100,
		.counts = { rma, lma, 4000, 6000 },
		.covered_ns = { covered_pct, covered_pct, covered_pct, covered_pct },
		.counting_ns = covered_pct,
	};
}

#define expect_figure(figure, value, estimate)                                                     \
	do {                                                                                       \
		assert_int_equal((figure).state, FIGURE_KNOWN);                                    \
		assert_float_equal((figure).number, value, 1e-6);                                  \
		assert_int_equal((figure).is_estimate, estimate);                                  \
	} while (0)

static void figures_follow_their_definitions(void **state)
{
	struct usage usage = usage_with(300, 100, 100);
	struct measured of = { &usage, ALL_COUNTERS };

	(void)state;
	expect_figure(metric_rma_per_lma(of), 3, false);
	expect_figure(metric_remote_percent(of), 75, false);
	expect_figure(metric_cpi(of), 1.5, false);
	expect_figure(metric_per_kilo_instruction(of, COUNTER_LMA), 25, false);
	expect_figure(metric_cpu_percent(&usage, 400), 25, false);

	usage = usage_with(50, 0, 100);
	expect_figure(metric_rma_per_lma(of), 50, false);
	assert_true(metric_rma_per_lma(of).is_unbounded);
	usage = usage_with(0, 0, 100);
	expect_figure(metric_count(of, COUNTER_RMA), 0, false);
	assert_int_equal(metric_remote_percent(of).state, FIGURE_EMPTY);
}

static void a_missing_counter_is_not_a_zero(void **state)
{
	struct usage usage = usage_with(300, 0, 100);
	struct measured of = { &usage, ALL_COUNTERS & ~COUNTER_BIT(COUNTER_LMA) };

	(void)state;
	expect_figure(metric_count(of, COUNTER_RMA), 300, false);
	assert_int_equal(metric_count(of, COUNTER_LMA).state, FIGURE_UNKNOWN);
	assert_int_equal(metric_remote_percent(of).state, FIGURE_UNKNOWN);
}

static void partial_coverage_withholds_counts_before_ratios(void **state)
{
	struct usage usage = usage_with(300, 100, 97);
	struct measured of = { &usage, ALL_COUNTERS };

	(void)state;
	expect_figure(metric_count(of, COUNTER_RMA), 300, true);
	usage = usage_with(300, 100, 50);
	assert_int_equal(metric_count(of, COUNTER_RMA).state, FIGURE_UNKNOWN);
	expect_figure(metric_remote_percent(of), 75, true);
	usage.covered_ns[COUNTER_LMA] = 100;
	assert_int_equal(metric_remote_percent(of).state, FIGURE_UNKNOWN);

	usage = usage_with(300, 100, 100);
	usage.doubt_ns = 100;
	assert_int_equal(metric_count(of, COUNTER_RMA).state, FIGURE_UNKNOWN);
	expect_figure(metric_coverage_percent(of), 50, false);
	assert_string_equal(metric_attribution(&usage), "partial");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(figures_follow_their_definitions),
		cmocka_unit_test(a_missing_counter_is_not_a_zero),
		cmocka_unit_test(partial_coverage_withholds_counts_before_ratios),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
