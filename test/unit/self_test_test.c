/* The self-test's verdicts on what silicon may show, which the lab's exact counts never do. */
#include "support/fixture.h"

#include "base/clock.h"
#include "selftest/judge.h"

#define LOADS 1000000
#define ABSENT (-1)

static enum verdict verdict_of(enum check check, enum half half, struct observation seen)
{
	struct outcome outcome = { 0 };

	seen.walk = (struct walk){ LOADS, NS_PER_S };
	judge(&outcome, check, half, &seen);
	return outcome.verdict;
}

static enum verdict counted(enum half half, double rma, double lma)
{
	const double per_load[] = { [COUNTER_RMA] = rma, [COUNTER_LMA] = lma };
	struct observation seen = { .usage.cpu_ns = NS_PER_S };

	for (int counter = COUNTER_RMA; counter <= COUNTER_LMA; counter++) {
		if (per_load[counter] == ABSENT)
			continue;
		seen.counters |= COUNTER_BIT(counter);
		seen.usage.counts[counter] = (uint64_t)(per_load[counter] * LOADS);
		seen.usage.covered_ns[counter] = NS_PER_S;
	}
	return verdict_of(CHECK_COUNTERS, half, seen);
}

/* In lines for each of the test's loads. */
static enum verdict read_by_socket(double at_rest, double during)
{
	return verdict_of(CHECK_BANDWIDTH, HALF_LOCAL,
			  (struct observation){ .before = { at_rest * LOADS * 64, NS_PER_S },
						.during = { during * LOADS * 64, NS_PER_S },
						.line_bytes = 64 });
}

static void hits_and_prefetches_pass(void **state)
{
	(void)state;
	assert_int_equal(counted(HALF_LOCAL, 0.01, 0.75), VERDICT_PASS);
	assert_int_equal(counted(HALF_REMOTE, 2.1, 0.3), VERDICT_PASS);
	assert_int_equal(counted(HALF_LOCAL, ABSENT, 1), VERDICT_PASS);
}

static void wrong_events_fail(void **state)
{
	(void)state;
	assert_int_equal(counted(HALF_LOCAL, 0, 0), VERDICT_FAIL);
	assert_int_equal(counted(HALF_LOCAL, 0, 300), VERDICT_FAIL);
	assert_int_equal(counted(HALF_REMOTE, 1, 1), VERDICT_FAIL);
	assert_int_equal(counted(HALF_LOCAL, 1, ABSENT), VERDICT_FAIL);
	assert_int_equal(counted(HALF_REMOTE, 0, ABSENT), VERDICT_FAIL);
	assert_int_equal(verdict_of(CHECK_HARDWARE_SAMPLER, HALF_LOCAL, (struct observation){ 0 }),
			 VERDICT_FAIL);
}

static void what_was_not_measured_is_skipped(void **state)
{
	(void)state;
	assert_int_equal(counted(HALF_LOCAL, ABSENT, ABSENT), VERDICT_SKIP);
	assert_int_equal(counted(HALF_LOCAL, 0, ABSENT), VERDICT_SKIP);
	assert_int_equal(verdict_of(CHECK_BANDWIDTH, HALF_LOCAL, (struct observation){ 0 }),
			 VERDICT_SKIP);
}

static void bandwidth_allows_for_other_work(void **state)
{
	(void)state;
	assert_int_equal(read_by_socket(0.3, 2.3), VERDICT_PASS);
	assert_int_equal(read_by_socket(50, 49), VERDICT_SKIP);
	assert_int_equal(read_by_socket(0.4, 0.6), VERDICT_FAIL);
	assert_int_equal(read_by_socket(0, 64), VERDICT_FAIL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hits_and_prefetches_pass),
		cmocka_unit_test(wrong_events_fail),
		cmocka_unit_test(what_was_not_measured_is_skipped),
		cmocka_unit_test(bandwidth_allows_for_other_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
