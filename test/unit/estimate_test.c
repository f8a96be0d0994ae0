/* When the software sampler's ticks give a remote share, and with what margin. */
#include "support/fixture.h"

#include "model/sampled.h"
#include <math.h>

static void add_ticks(struct sampled *sampled, enum sampled_event event, enum locality locality,
		      uint64_t count, uint64_t pages)
{
	sampled_add_entry(sampled, &(struct hist_entry){ { .event = event, .locality = locality },
							 { count, .weight = (double)count,
							   .squared_weights = (double)count,
							   .pages = pages } });
}

static const char *doubt_with(enum sampled_event event, uint64_t count)
{
	struct sampled sampled = { 0 };
	struct estimate estimate;

	add_ticks(&sampled, SAMPLED_STALL, LOCALITY_LOCAL, 100, 0);
	add_ticks(&sampled, event, LOCALITY_NONE, count, 0);
	estimate = sampled_estimate(&sampled);
	assert_int_equal(estimate.remote_pct.state,
			 estimate.doubts ? FIGURE_UNKNOWN : FIGURE_KNOWN);
	return doubt_name(estimate.doubts) ?: "none";
}

static void an_estimate_has_a_margin_or_a_reason(void **state)
{
	struct sampled sampled = { 0 };
	struct estimate estimate;

	(void)state;
	add_ticks(&sampled, SAMPLED_STALL, LOCALITY_REMOTE, 49, 30);
	assert_string_equal(doubt_name(sampled_estimate(&sampled).doubts), "few samples");
	add_ticks(&sampled, SAMPLED_STALL, LOCALITY_REMOTE, 1, 0);
	add_ticks(&sampled, SAMPLED_STALL, LOCALITY_LOCAL, 50, 10);
	add_ticks(&sampled, SAMPLED_NO_DATA, LOCALITY_NONE, 100, 0);
	estimate = sampled_estimate(&sampled);
	assert_true(estimate.remote_pct.number == 50 && estimate.remote_pct.is_estimate);
	assert_true(estimate.coverage_pct.number == 50 && estimate.pages_remote_pct.number == 75);
	/* Tables give Wilson's interval for 50 of 100 as 40.4 to 59.6%. */
	assert_true(fabs(estimate.margin_pct.number - 9.6) < 0.05);
	assert_string_equal(doubt_with(SAMPLED_HIDDEN, 25), "none");
	assert_string_equal(doubt_with(SAMPLED_HIDDEN, 26), "unresolved");
	assert_string_equal(doubt_with(SAMPLED_STALL, 26), "unlocated");
	assert_string_equal(doubt_with(SAMPLED_MOVED, 6), "migrating");
	assert_string_equal(doubt_with(SAMPLED_NO_DATA, 301), "low coverage");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_estimate_has_a_margin_or_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
