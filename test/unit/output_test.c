/* Reports with counter values, as text, JSON and CSV. */
#include "output/output.h"
#include "support/fixture.h"
#include "support/scene.h"
#include "view/view.h"
#include <jansson.h>
#include <string.h>

static const struct scene_task tasks[] = {
	{ 4194303, 0, "mostly", 0, 4000, 9000000000, 1000000000, 2000000000, 3000000000 },
	{ 7, 0, "purely", 1, 1000, 5, 0, 1000, 2000, USAGE_SAMPLED_COUNTS },
	{ 8, 0, "cached", 1, 500, 0, 0, 1000, 1000 },
	{ 9, 0, "idle" },
	{ 0 },
};

static char *report_of(struct scene scene, const char *format, const char *sort_key)
{
	struct model *model = scene_build(scene);
	char *text = scene_report(model, "processes", format, sort_key);

	scene_free(model);
	return text;
}

static void json_has_counts_ratios_and_nulls(void **state)
{
	char *text = report_of((struct scene){ tasks, 2 }, "json", NULL);

	(void)state;
	expect_within(text, "\"time\":\"2001-09-09T01:46:40.000Z\",\"interval_s\":5.0,");
	expect_within(text, "[{\"pid\":4194303,\"name\":\"mostly\",\"cpu_s\":4.0,\"cpu_pct\":20.0,"
			    "\"rma\":9000000000,\"lma\":1000000000,\"rma_per_lma\":9.0,"
			    "\"remote_pct\":90.0,\"method\":\"counted\",\"coverage_pct\":100.0,"
			    "\"cpi\":1.5,");
	expect_within(text, "\"rma\":5,\"lma\":0,\"rma_per_lma\":5.0,\"remote_pct\":100.0,");
	expect_within(text, "\"rma\":0,\"lma\":0,\"rma_per_lma\":null,\"remote_pct\":null,");
	assert_null(strstr(text, "idle"));
	free(text);
}

static void json_keeps_counts_beyond_its_integers(void **state)
{
	const struct scene_task huge[] = { { 7, 0, "huge", 0, 1000, 10000000000000000000ULL },
					   { 0 } };
	struct frame *frame = scene_frame((struct scene){ huge, 1 });
	struct model *model;
	char *text;

	(void)state;
	frame->lost = 12000000000000000000ULL;
	model = model_build(frame);
	text = scene_report(model, "processes", "json", NULL);
	expect_within(text, "\"rma\":1e19,");
	expect_within(text, "\"lost\":1.2e19,");
	free(text);
	scene_free(model);
}

static void the_heading_counts_dropped_samples_as_lost(void **state)
{
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });
	struct model *model;
	char *text;

	(void)state;
	frame->lost = 3;
	frame->profile = profile_new(1);
	frame->profile->dropped = 4;
	model = model_build(frame);
	text = scene_report(model, "processes", "text", NULL);
	expect_within(text, "lost 7\n");
	free(text);
	scene_free(model);
}

static void a_quotient_that_overflows_is_unknown(void **state)
{
	struct sample_sum loads = { .timed = 100, .timed_weight = 0x1p-1060, .weighted_cycles = 1 };
	struct value value = { metric_latency_cycles(&loads) };
	char cell[CELL_SIZE];

	(void)state;
	value_format(cell, &value, UNIT_WHOLE, TEXT_ASCII, CELL_SIZE);
	assert_string_equal(cell, "-");
}

static void csv_leaves_unknown_empty(void **state)
{
	char *text = report_of((struct scene){ tasks, 2, COUNTER_BIT(COUNTER_LMA) }, "csv", NULL);

	(void)state;
	expect_within(text, "\n2001-09-09T01:46:40.000Z,5.000000,4194303,mostly,4.000000,20.000000,"
			    "9000000000,,,,,100.000000,1.500000,");
	free(text);
}

static void csv_keeps_formulas_text(void **state)
{
	static const char *const cases[][2] = {
		{ "=1+1", ",'=1+1," },	     { "+1", ",'+1," },	      { "-bash", ",'-bash," },
		{ "@SUM(1)", ",'@SUM(1)," }, { " =1", ",\"' =1\"," }, { "\t=1", ",?=1," },
		{ "a;=1", ",\"a;'=1\"," },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct scene_task task[2] = { { 1, 0, cases[i][0], .cpu_ms = 1 } };
		char *text = report_of((struct scene){ task, 1 }, "csv", NULL);

		expect_within(text, cases[i][1]);
		free(text);
	}
}

static void text_ranks_purely_remote_first_and_marks_estimates(void **state)
{
	char *text = report_of((struct scene){ tasks, 2 }, "text", "rma_per_lma");

	(void)state;
	/* clang-format off */
	expect_within(text,
"    PID  PROC                RMA(K)     LMA(K)  RMA/LMA  REMOTE%    CPI   CPU%   CPU(s)  RUNS ON  MEMORY ON\n"
"      7  purely                ~0.0       ~0.0     ~5.0   ~100.0  ~2.00    5.0    1.000  1:100%   -\n"
"4194303  mostly           9000000.0  1000000.0      9.0     90.0   1.50   20.0    4.000  0:100%   -\n"
"      8  cached                 0.0        0.0        -        -   1.00    2.5    0.500  1:100%   -\n");
	/* clang-format on */
	free(text);
}

static void a_document_of_several_megabytes_is_whole(void **state)
{
	enum {
		PROCESSES = 10000
	};
	struct scene_task *many = ecalloc(PROCESSES + 1, sizeof(*many));
	struct model *model;
	json_t *document;
	char *text;

	(void)state;
	for (int i = 0; i < PROCESSES; i++)
		many[i] = (struct scene_task){ i + 1, 0, "job", 0, 1 };
	model = scene_build((struct scene){ many, 1 });
	text = scene_report(model, "processes", "json", NULL);
	document = json_loads(text, 0, NULL);
	assert_true(strlen(text) > 2 * MIB);
	assert_int_equal(json_array_size(json_object_get(document, "processes")), PROCESSES);
	json_decref(document);
	free(text);
	scene_free(model);
	free(many);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_has_counts_ratios_and_nulls),
		cmocka_unit_test(a_document_of_several_megabytes_is_whole),
		cmocka_unit_test(json_keeps_counts_beyond_its_integers),
		cmocka_unit_test(the_heading_counts_dropped_samples_as_lost),
		cmocka_unit_test(a_quotient_that_overflows_is_unknown),
		cmocka_unit_test(csv_leaves_unknown_empty),
		cmocka_unit_test(csv_keeps_formulas_text),
		cmocka_unit_test(text_ranks_purely_remote_first_and_marks_estimates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
