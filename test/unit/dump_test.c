/* The classic dump, against the layout of Intel's numatop 2.3. */
#include "support/fixture.h"
#include "support/scene.h"
#include "tui/browser.h"
#include <string.h>

#define TWO_PROCESSES "\n*** Monitoring 2 processes and 3 threads (interval: 5.0s)\n"
#define HOME_HEADER "   PID           PROC     RMA(K)     LMA(K)    RMA/LMA        CPI     *CPU%%\n"
#define ACCESSES "    RPI(K)    LPI(K)     RMA(K)     LMA(K)   RMA/LMA       CPI     CPU%%\n"

static const struct scene_task database[] = {
	{ 2, 0, "kthreadd" },
	{ 15422, 0, "dbserver-primary", 0, 4000, 30000, 10000, 1000000, 2000000 },
	{ 15422, 15430, "worker", 1, 1000, 6000, 2000, 1000000, 500000 },
	{ 0 },
};

static char *dump_of(struct model *model, const char *keys, int screen_lines)
{
	struct browser browser;
	struct page_request request;
	char *text;

	browser_init(&browser, &everything);
	browser_show(&browser, model);
	for (; *keys; keys++) {
		browser_key(&browser, *keys);
		browser_show(&browser, model);
	}
	request = browser_classic_request(&browser);
	text = scene_dump(model, &request, screen_lines);
	browser_free(&browser);
	scene_free(model);
	return text;
}

static void expect_dump(const char *keys, const char *expected)
{
	char *text = dump_of(scene_build((struct scene){ database, 2 }), keys, 24);

	assert_string_equal(text, expected);
	free(text);
}

/* What follows the header of a list of processes. */
static void expect_rows(struct scene scene, const char *keys, int lines, const char *expected)
{
	char *text = dump_of(scene_build(scene), keys, lines);

	assert_string_equal(strstr(text, "CPU%%\n") + strlen("CPU%%\n"), expected);
	free(text);
}

/* clang-format off */
static void process_lists(void **state)
{
	(void)state;
	expect_dump("", TWO_PROCESSES HOME_HEADER
		" 15422    dbserver-pr       36.0       12.0        3.0       1.25      25.0\n"
		"     2       kthreadd        0.0        0.0        0.0       0.00       0.0\n");
	expect_dump("1i", TWO_PROCESSES
		"   PID           PROC    *RPI(K)     LPI(K)    RMA/LMA        CPI      CPU%%\n"
		" 15422    dbserver-pr       18.0        6.0        3.0       1.25      25.0\n"
		"     2       kthreadd        0.0        0.0        0.0       0.00       0.0\n");
}

static void one_process_and_its_threads(void **state)
{
	(void)state;
	expect_dump("\r",
		"\n*** Monitoring the process \"dbserver-primar\" (15422) (interval: 5.0s)\n"
		" NODE" ACCESSES
		"    0      30.0      10.0       30.0       10.0       3.0      2.00     40.0\n"
		"    1       6.0       2.0        6.0        2.0       3.0      0.50     10.0\n");
	expect_dump("\r\r",
		"\n*** Monitoring all threads in \"dbserver-primar\" (15422) (interval: 5.0s)\n"
		"   LWP" ACCESSES
		" 15422      30.0      10.0       30.0       10.0       3.0      2.00     80.0\n"
		" 15430       6.0       2.0        6.0        2.0       3.0      0.50     20.0\n");
	expect_dump("\r\r\2\r",
		"\n*** Monitoring the thread 15430 in \"dbserver-primar\" (interval: 5.0s)\n"
		" NODE" ACCESSES
		"    0       0.0       0.0        0.0        0.0       0.0      0.00      0.0\n"
		"    1       6.0       2.0        6.0        2.0       3.0      0.50     20.0\n");
}

static void nodes(void **state)
{
	(void)state;
	expect_dump("n",
		"\n*** Node Overview (interval: 5.0s)\n"
		" NODE     MEM.ALL    MEM.FREE     RMA(K)     LMA(K)    RMA/LMA       CPU%%\n"
		"    0       16.0G        8.0G       30.0       10.0        3.0       40.0\n"
		"    1       16.0G        8.0G        6.0        2.0        3.0       10.0\n");
	expect_dump("n\2\r",
		"\n*** Node1 information (interval: 5.0s)\n"
		"CPU:                                      2-3\n"
		"CPU%:                                    10.0\n"
		"RMA:                                     6.0K\n"
		"LMA:                                     2.0K\n"
		"MEM total:                              16.0G\n"
		"MEM free:                                8.0G\n"
		"MEM active:                             4.00G\n"
		"MEM inactive:                           3.00G\n"
		"Dirty:                                  0.50G\n"
		"Writeback:                              0.25G\n"
		"Mapped:                                 1.00G\n"
"Memory controller bandwidth:                -\n");
}

static void new_columns_stay_out(void **state)
{
	(void)state;
	expect_dump("f3>", TWO_PROCESSES HOME_HEADER
		" 15422    dbserver-pr       36.0       12.0        3.0       1.25      25.0\n"
		"     2       kthreadd        0.0        0.0        0.0       0.00       0.0\n");
}

static void unmeasured_is_a_dash(void **state)
{
	(void)state;
	expect_rows((struct scene){ database, 2, COUNTER_BIT(COUNTER_LMA) }, "", 24,
		" 15422    dbserver-pr       36.0          -          -       1.25      25.0\n"
		"     2       kthreadd        0.0          -          -       0.00       0.0\n");
}

static void overflowing_fields_stay_apart_and_estimates_plain(void **state)
{
	static const struct scene_task tasks[] = {
		{ 4194303, 0, "huge", 0, 5000, 123456789012000, 1000, 1, 12345678901,
		  USAGE_SAMPLED_COUNTS | USAGE_SAMPLED_TIME },
		{ 0 },
	};

	(void)state;
	expect_rows((struct scene){ tasks, 1 }, "", 24,
		"4194303           huge 123456789012.0        1.0 123456789012.0 12345678901.00      50.0\n");
}

static void purely_remote_ranks_first(void **state)
{
	static const struct scene_task tasks[] = {
		{ 1, 0, "mostly", 0, 2000, 9000000, 1000, 1, 1 },
		{ 2, 0, "purely", 0, 1000, 500, 0, 1, 1 },
		{ 0 },
	};

	(void)state;
	expect_rows((struct scene){ tasks, 1 }, "3", 24,
		"     2         purely        0.5        0.0      500.0       1.00      10.0\n"
		"     1         mostly     9000.0        1.0     9000.0       1.00      20.0\n");
}

static void rpi_sorts_on_its_fraction(void **state)
{
	static const struct scene_task tasks[] = {
		{ 1, 0, "lower", 0, 2000, 1200, 1000, 1000000, 1000000 },
		{ 2, 0, "higher", 0, 1000, 1700, 1000, 1000000, 1000000 },
		{ 0 },
	};

	(void)state;
	expect_rows((struct scene){ tasks, 1 }, "i1", 24,
		"     2         higher        1.7        1.0        1.7       1.00      10.0\n"
		"     1          lower        1.2        1.0        1.2       1.00      20.0\n");
}
/* clang-format on */

static int rows_dumped(int busy, int idle, int screen_lines)
{
	struct scene_task *tasks = test_calloc((size_t)busy + (size_t)idle + 1, sizeof(*tasks));
	char *text, title[64];
	int lines = 0;

	for (int i = 0; i < busy + idle; i++)
		tasks[i] = (struct scene_task){ i + 1, 0, "task", .cpu_ms = i >= idle };
	text = dump_of(scene_build((struct scene){ tasks, 1 }), "", screen_lines);
	snprintf(title, sizeof(title), "Monitoring %d processes", busy + idle);
	assert_non_null(strstr(text, title));
	for (const char *at = text; *at; at++)
		lines += *at == '\n';
	free(text);
	test_free(tasks);
	return lines - 3;
}

static void all_that_ran_and_idle_ones_to_fill(void **state)
{
	(void)state;
	assert_int_equal(rows_dumped(3, 100, 24), 14);
	assert_int_equal(rows_dumped(3, 100, 200), 103);
	assert_int_equal(rows_dumped(3, 100, 5), 3);
	assert_int_equal(rows_dumped(5000, 100, 24), 5000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(process_lists),
		cmocka_unit_test(one_process_and_its_threads),
		cmocka_unit_test(nodes),
		cmocka_unit_test(new_columns_stay_out),
		cmocka_unit_test(unmeasured_is_a_dash),
		cmocka_unit_test(overflowing_fields_stay_apart_and_estimates_plain),
		cmocka_unit_test(purely_remote_ranks_first),
		cmocka_unit_test(rpi_sorts_on_its_fraction),
		cmocka_unit_test(all_that_ran_and_idle_ones_to_fill),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
