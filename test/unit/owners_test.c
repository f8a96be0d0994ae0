/* How often the owners of running processes are read again. */
#include "support/fixture.h"

#include "live/owners.h"

static void among_few_processes_each_is_read_in_every_interval(void **state)
{
	struct process process = { 0 };

	(void)state;
	for (uint32_t now_s = 100; now_s < 200; now_s += 5)
		assert_true(owners_take_turn(&process, now_s, 500));
}

static void ten_thousand_are_read_at_a_hundred_a_second(void **state)
{
	struct process process = { 0 };

	(void)state;
	assert_true(owners_take_turn(&process, 7, 10000));
	assert_false(owners_take_turn(&process, 106, 10000));
	assert_true(owners_take_turn(&process, 107, 10000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(among_few_processes_each_is_read_in_every_interval),
		cmocka_unit_test(ten_thousand_are_read_at_a_hundred_a_second),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
