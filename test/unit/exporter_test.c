/* Prometheus series over several frames: what adds up, what is absent, and what expires. */
#include "support/fixture.h"

#include "output/exporter.h"
#include "support/scene.h"
#include <string.h>

#define TASKS(...) ((const struct scene_task[]){ __VA_ARGS__, { 0 } })

static char *text;

static struct exporter *exporter_for(size_t processes)
{
	return exporter_new(&(struct exporter_options){ &everything, GROUP_BY_NAME, processes,
							2 * SCENE_INTERVAL_NS });
}

static void add_frame(struct exporter *exporter, struct frame *frame)
{
	struct model *model = model_build(frame);
	size_t size;
	FILE *out;

	free(text);
	out = open_memstream(&text, &size);
	exporter_add(exporter, model);
	exporter_write(exporter, frame, out);
	fclose(out);
	scene_free(model);
}

static struct frame *frame_of(const struct scene_task *tasks)
{
	return scene_frame((struct scene){ tasks, 2 });
}

static void add(struct exporter *exporter, const struct scene_task *tasks)
{
	add_frame(exporter, frame_of(tasks));
}

static size_t count_of(const char *part)
{
	size_t count = 0;

	for (const char *at = text; (at = strstr(at, part)); at++)
		count++;
	return count;
}

static void counters_add_up_and_ratios_are_of_the_last_interval(void **state)
{
	struct exporter *exporter = exporter_for(0);

	(void)state;
	add(exporter, TASKS({ 5, 0, "db", 1, 5000, 900, 100 }));
	add(exporter, TASKS({ 5, 0, "db", 1, 2500, 100, 300 }));
	expect_within(text,
		      "\nnumatop_group_remote_accesses_total{name=\"db\",kind=\"name\"} 1000\n");
	expect_within(text, "\nnumatop_group_cpu_seconds_total{name=\"db\",kind=\"name\"} 7.5\n");
	expect_within(text, "\nnumatop_node_local_accesses_total{node=\"1\"} 400\n");
	expect_within(text, "\nnumatop_node_remote_ratio{node=\"1\",method=\"counted\"} 0.25\n");
	assert_int_equal(count_of("numatop_process_"), 0);
	exporter_free(exporter);
}

static void what_is_unknown_is_absent_and_its_time_is_told(void **state)
{
	struct exporter *exporter = exporter_for(0);
	const struct scene_task *busy = TASKS({ 5, 0, "db", 0, 4000, 900, 100 });
	struct frame *gap = frame_of(busy);

	(void)state;
	memset(gap->usages.items[0].usage.covered_ns, 0,
	       sizeof(gap->usages.items[0].usage.covered_ns));
	add(exporter, busy);
	add_frame(exporter, gap);
	assert_int_equal(count_of("numatop_group_remote_"), 0);
	add(exporter, busy);
	expect_within(text, "group_remote_accesses_total{name=\"db\",kind=\"name\"} 1800\n");
	expect_within(text, "group_uncounted_cpu_seconds_total{name=\"db\",kind=\"name\"} 4\n");
	exporter_free(exporter);

	exporter = exporter_for(0);
	add_frame(exporter, scene_frame((struct scene){ busy, 2, COUNTER_BIT(COUNTER_LMA) }));
	assert_int_equal(count_of("local_accesses"), 0);
	assert_int_equal(count_of("remote_ratio"), 0);
	exporter_free(exporter);
}

static void neither_of_a_pair_rises_alone(void **state)
{
	struct exporter *exporter = exporter_for(0);
	const struct scene_task *busy = TASKS({ 5, 0, "db", 0, 4000, 900, 100 });
	struct frame *gap = frame_of(busy);

	(void)state;
	gap->usages.items[0].usage.covered_ns[COUNTER_LMA] = 0;
	add_frame(exporter, gap);
	add(exporter, busy);
	expect_within(text, "group_remote_accesses_total{name=\"db\",kind=\"name\"} 900\n");
	expect_within(text, "group_uncounted_cpu_seconds_total{name=\"db\",kind=\"name\"} 4\n");
	exporter_free(exporter);
}

static void counts_that_were_shared_out_are_marked(void **state)
{
	struct exporter *exporter = exporter_for(0);

	(void)state;
	add(exporter, TASKS({ 5, 0, "exact", 0, 10, 9, 1 },
			    { 6, 0, "rough", 0, 10, 9, 1, .flags = USAGE_SAMPLED_COUNTS }));
	expect_within(text, "group_estimated{name=\"exact\",kind=\"name\"} 0\n");
	expect_within(text, "group_estimated{name=\"rough\",kind=\"name\"} 1\n");
	exporter_free(exporter);
}

static void an_idle_group_stays_and_a_vanished_one_expires(void **state)
{
	struct exporter *exporter = exporter_for(9);

	(void)state;
	add(exporter, TASKS({ 5, 0, "idle", 0, 10, 7, 1 }, { 6, 0, "gone", 0, 10, 8, 1 }));
	for (int interval = 1; interval < 9; interval++) {
		add(exporter, TASKS({ 5, 0, "idle" }));
		expect_within(text, "group_remote_accesses_total{name=\"idle\",kind=\"name\"} 7\n");
		expect_within(text, "process_remote_accesses_total{pid=\"5\",name=\"idle\"} 7\n");
		assert_int_equal(count_of("\"gone\"") > 0, interval <= 2);
		assert_int_equal(count_of("numatop_group_remote_ratio"), 0);
	}
	exporter_free(exporter);
}

static void a_process_that_returns_to_the_top_has_not_gone_backwards(void **state)
{
	struct exporter *exporter = exporter_for(1);

	(void)state;
	add(exporter, TASKS({ 5, 0, "a", 0, 100, 1000, 1 }, { 6, 0, "b", 0, 10, 1, 1 }));
	expect_within(text, "process_remote_accesses_total{pid=\"5\",name=\"a\"} 1000\n");
	add(exporter, TASKS({ 5, 0, "a", 0, 10, 10, 1 }, { 6, 0, "b", 0, 1000, 1, 1 }));
	expect_within(text, "process_remote_accesses_total{pid=\"6\",name=\"b\"} 2\n");
	assert_int_equal(count_of("pid=\"5\""), 0);
	add(exporter, TASKS({ 5, 0, "a", 0, 5000, 1, 1 }, { 6, 0, "b" }));
	expect_within(text, "process_remote_accesses_total{pid=\"5\",name=\"a\"} 1011\n");
	assert_int_equal(count_of("pid=\"6\""), 0);
	exporter_free(exporter);
}

static void a_short_lived_process_counts_only_in_its_group(void **state)
{
	struct exporter *exporter = exporter_for(9);
	struct frame *frame = frame_of(TASKS({ 5, 0, "cc1", 0, 100, 30, 10 }));

	(void)state;
	frame->processes.items[0].has_exited = true;
	add_frame(exporter, frame);
	expect_within(text, "group_remote_accesses_total{name=\"cc1\",kind=\"name\"} 30\n");
	assert_int_equal(count_of("numatop_process_"), 0);
	exporter_free(exporter);
}

/* Prometheus refuses a scrape in which a series comes twice. */
static void names_that_read_alike_make_one_series(void **state)
{
	struct exporter *exporter = exporter_for(0);

	(void)state;
	add(exporter, TASKS({ 5, 0, "a\xff", 0, 10, 1, 9 }, { 6, 0, "a\xfe", 0, 10, 20, 0 }));
	expect_within(text,
		      "group_remote_accesses_total{name=\"a\xef\xbf\xbd\",kind=\"name\"} 21\n");
	assert_int_equal(count_of("\nnumatop_group_remote_accesses_total"), 1);
	assert_int_equal(count_of("numatop_group_remote_ratio"), 0);
	exporter_free(exporter);
}

static void a_name_stays_inside_its_label(void **state)
{
	struct exporter *exporter = exporter_for(0);

	(void)state;
	add(exporter, TASKS({ 5, 0, "\"} 1\n\\\x1b\xc2\x9b\r", 0, 10, 3, 9 }));
	expect_within(text, "remote_accesses_total{name=\"\\\"} 1\\n\\\\???\",kind=\"name\"} 3\n");
	exporter_free(exporter);
}

static void groups_past_the_limit_are_counted_as_omitted(void **state)
{
	enum {
		GROUPS = EXPORTER_MAX_GROUPS + 3
	};
	static struct scene_task tasks[GROUPS + 1];
	static char names[GROUPS][16];
	struct exporter *exporter = exporter_for(0);

	(void)state;
	for (int i = 0; i < GROUPS; i++) {
		snprintf(names[i], sizeof(names[i]), "g%d", i);
		tasks[i] = (struct scene_task){ i + 1, 0, names[i], 0, i < 3 ? 1 : 2 };
	}
	add(exporter, tasks);
	expect_within(text, "\nnumatop_omitted_groups 3\n");
	expect_within(text, "{name=\"g3\",");
	assert_int_equal(count_of("{name=\"g2\","), 0);
	exporter_free(exporter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counters_add_up_and_ratios_are_of_the_last_interval),
		cmocka_unit_test(what_is_unknown_is_absent_and_its_time_is_told),
		cmocka_unit_test(neither_of_a_pair_rises_alone),
		cmocka_unit_test(counts_that_were_shared_out_are_marked),
		cmocka_unit_test(an_idle_group_stays_and_a_vanished_one_expires),
		cmocka_unit_test(a_process_that_returns_to_the_top_has_not_gone_backwards),
		cmocka_unit_test(a_short_lived_process_counts_only_in_its_group),
		cmocka_unit_test(names_that_read_alike_make_one_series),
		cmocka_unit_test(a_name_stays_inside_its_label),
		cmocka_unit_test(groups_past_the_limit_are_counted_as_omitted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
