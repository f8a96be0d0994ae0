/* The timelines of a long run, and their bounds. */
#include "support/fixture.h"

#include "base/clock.h"
#include "output/output.h"
#include "support/scene.h"

/* An interval of 5 s, in which socket 0 moves @bytes. */
static void add(struct series_set *set, struct scene_task task, uint64_t bytes)
{
	struct frame *frame =
		scene_frame((struct scene){ (struct scene_task[]){ task, { 0 } }, 2 });
	struct uncore_count reads = { { 0, NO_NODE, 0 }, "pmu", bytes, COUNT_SCALED };
	struct model *model;

	frame_add_uncore(frame, &reads);
	model = model_build(frame);
	series_add(set, model, &everything, &(struct findings){ 0 });
	scene_free(model);
}

static void joined_steps_weigh_shares_by_accesses_and_rates_by_time(void **state)
{
	struct series_set set = { 0 };
	struct figure rate;

	(void)state;
	for (int i = 0; i < 2 * SERIES_STEPS; i++) {
		add(&set, (struct scene_task){ 5, 0, "far", 0, 100, 9000, 0 }, 15000);
		add(&set, (struct scene_task){ 5, 0, "far", 0, 100, 0, 1000 }, 5000);
	}
	series_rank(&set);
	assert_int_equal(set.step_count, SERIES_STEPS);
	assert_int_equal(set.steps[1].start_ns, 20 * NS_PER_S);
	assert_int_equal(set.steps[SERIES_STEPS - 1].end_ns, 20 * NS_PER_S * SERIES_STEPS);
	for (size_t step = 0; step < SERIES_STEPS; step++) {
		assert_float_equal(series_value(&set.items[0], step).figure.number, 90, 1e-3);
		rate = series_value(&set.items[set.count - 1], step).figure;
		assert_float_equal(rate.number, 2000, 1e-3);
		assert_true(rate.is_estimate);
	}
	series_free(&set);
}

static void a_busy_process_outlasts_many_small_ones(void **state)
{
	struct series_set set = { 0 };

	(void)state;
	add(&set, (struct scene_task){ 5, 0, "busy", 0, 100, 900000, 0 }, 0);
	for (int i = 0; i < 3 * SERIES_PROCESSES; i++)
		add(&set, (struct scene_task){ 10 + i, 0, "small", 0, 100, 1000 + i, 0 }, 0);
	series_rank(&set);
	assert_string_equal(set.items[0].label, "busy (5)");
	assert_int_equal(series_value(&set.items[0], 1).figure.state, FIGURE_UNKNOWN);
	assert_int_equal(set.items[SERIES_PROCESSES - 1].kind, SERIES_PROCESS_REMOTE);
	assert_int_equal(set.items[SERIES_PROCESSES].kind, SERIES_NODE_REMOTE);
	series_free(&set);
}

static void the_page_draws_bandwidth(void **state)
{
	struct frame *frame = scene_frame((struct scene){ (struct scene_task[]){ { 0 } }, 2 });
	const struct format *format = formats;
	struct series_set set = { 0 };
	char *page;
	size_t size;
	FILE *out = open_memstream(&page, &size);

	(void)state;
	for (uint64_t i = 1; i <= 3; i++)
		add(&set, (struct scene_task){ 5, 0, "far", 0, 100, 900, 100 }, i * 60000000000);
	series_rank(&set);
	while (!format->is_page)
		format++;
	format->write(out, &(struct report){ frame, .series = &set });
	fclose(out);
	expect_within(page, "socket 0 dram, from 10.0 s: ~36.0 GB/s");
	free(page);
	frame_free(frame);
	series_free(&set);
}

static void expect_absence(struct frame *frame, const char *view, const char *sentence)
{
	const struct format *format = formats;
	struct named_table empty = { view };
	char *page, paragraph[128];
	size_t size;
	FILE *out = open_memstream(&page, &size);

	while (!format->is_page)
		format++;
	format->write(out,
		      &(struct report){ frame, &empty, 1, .series = &(struct series_set){ 0 } });
	fclose(out);
	snprintf(paragraph, sizeof(paragraph), "<p class=\"absent\">%s", sentence);
	expect_within(page, paragraph);
	free(page);
}

static void an_empty_section_of_the_page_shows_its_note(void **state)
{
	struct frame *frame = scene_frame((struct scene){ (struct scene_task[]){ { 0 } }, 2 });

	(void)state;
	notes_add(&frame->notes, NOTE_NO_BANDWIDTH, .reason = "no PMU");
	expect_absence(frame, "bandwidth", "No bandwidth: no PMU</p>");
	expect_absence(frame, "l3", "It was not counted");
	frame->is_recorded = true;
	expect_absence(frame, "bandwidth", "No bandwidth: no PMU</p>");
	expect_absence(frame, "l3", "No l3: the file has no such counts");
	frame_free(frame);
}

static void a_late_busy_process_gets_a_place(void **state)
{
	struct series_set set = { 0 };

	(void)state;
	for (int i = 0; i < SERIES_PROCESSES; i++)
		add(&set, (struct scene_task){ 10 + i, 0, "early", 0, 100, 50000, 0 }, 0);
	for (int i = 0; i < 10; i++)
		add(&set, (struct scene_task){ 5, 0, "late", 0, 100, 10000, 0 }, 0);
	series_rank(&set);
	assert_string_equal(set.items[0].label, "late (5)");
	series_free(&set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(joined_steps_weigh_shares_by_accesses_and_rates_by_time),
		cmocka_unit_test(a_busy_process_outlasts_many_small_ones),
		cmocka_unit_test(a_late_busy_process_gets_a_place),
		cmocka_unit_test(the_page_draws_bandwidth),
		cmocka_unit_test(an_empty_section_of_the_page_shows_its_note),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
