/* Stories of one CPU, told as records. Times are in milliseconds. */
#include "support/fixture.h"

#include "base/clock.h"
#include "live/counting/cpu_counters.h"

enum {
	ANN = 10,
	BOB = 20,
	BOBS_THREAD = 21,
	BOBS_OTHER = 22
};
#define MS(ms) ((uint64_t)(ms)*NS_PER_MS)

struct story {
	void *fixture;
	struct tasks tasks;
	struct attribution attribution;
	struct counter_reading counters;
	struct frame_node node;
};

static int begin(void **state)
{
	struct story *story = calloc(1, sizeof(*story));
	static const pid_t ids[][2] = {
		{ ANN, ANN }, { BOB, BOB }, { BOB, BOBS_THREAD }, { BOB, BOBS_OTHER }
	};

	*state = story;
	if (!story || fixture_set_up(&story->fixture))
		return -1;
	story->tasks.root = &((struct fixture *)story->fixture)->root;
	for (size_t i = 0; i < sizeof(ids) / sizeof(*ids); i++)
		tasks_apply(&story->tasks, &(struct record){ .kind = RECORD_FORK,
							     .pid = ids[i][0],
							     .tid = ids[i][1] });
	attribution_init(&story->attribution, &story->tasks, COUNTER_BIT(COUNTER_RMA), 0);
	return 0;
}

static int end(void **state)
{
	struct story *story = *state;

	attribution_free(&story->attribution);
	tasks_free(&story->tasks);
	fixture_tear_down(&story->fixture);
	free(story);
	return 0;
}

#define AT(ms, process, thread)                                                                    \
	(&(struct record){ .time_ns = MS(ms), .pid = (process), .tid = (thread) })

/* The counters at @ms, after @rma more accesses and @off_ms more time off the PMU. */
static const struct counter_reading *reading(struct story *story, int ms, int rma, int off_ms)
{
	struct counter_value *value = &story->counters.of[COUNTER_RMA];

	value->running_ns += MS(ms) - value->enabled_ns - MS(off_ms);
	value->enabled_ns = MS(ms);
	value->count += (uint64_t)rma;
	return &story->counters;
}

static void switch_out(struct story *story, int ms, pid_t pid, pid_t tid, int rma)
{
	assert_true(attribution_switch(&story->attribution, AT(ms, pid, tid),
				       reading(story, ms, rma, 0)));
}

static void exits(struct story *story, int ms, pid_t pid, pid_t tid)
{
	struct record *record = AT(ms, pid, tid);

	record->kind = RECORD_EXIT;
	tasks_apply(&story->tasks, record);
	attribution_exit(&story->attribution, record);
}

static void close_with(struct story *story, struct cpu_time kernel_time, bool idle_hides_tasks)
{
	attribution_close_interval(
		&story->attribution,
		&(struct attribution_close){ 0, &story->node, kernel_time, idle_hides_tasks });
}

static void close_interval(struct story *story)
{
	close_with(story, (struct cpu_time){ 0 }, false);
}

static struct usage usage_of(const struct thread *thread)
{
	return thread && thread->usages ? thread->usages->usage : (struct usage){ 0 };
}

static struct usage used_by(const struct story *story, pid_t tid)
{
	return usage_of(idmap_get(&story->tasks.threads, (uint64_t)tid));
}

#define expect_usage(usage, ms, rma)                                                               \
	do {                                                                                       \
		assert_int_equal((usage).cpu_ns, MS(ms));                                          \
		assert_int_equal((usage).counts[COUNTER_RMA], rma);                                \
	} while (0)

static void a_slice_is_the_outgoing_threads(void **state)
{
	struct story *story = *state;

	switch_out(story, 10, ANN, ANN, 100);
	switch_out(story, 30, BOB, BOBS_THREAD, 7);
	switch_out(story, 90, ID_IDLE, ID_IDLE, 2);
	switch_out(story, 95, ANN, ANN, 50);
	close_interval(story);
	expect_usage(used_by(story, ANN), 15, 150);
	expect_usage(used_by(story, BOBS_THREAD), 20, 7);
	expect_usage(story->node.total, 35, 159);
	expect_usage(story->node.unattributed, 0, 2);
}

static void a_thread_that_never_switches_is_paid_at_the_end(void **state)
{
	struct story *story = *state;

	attribution_glimpse(&story->attribution, AT(1001, ANN, ANN));
	assert_true(
		attribution_end_slice(&story->attribution, MS(1000), reading(story, 1000, 500, 0)));
	assert_true(
		attribution_end_slice(&story->attribution, MS(2000), reading(story, 2000, 500, 0)));
	close_interval(story);
	expect_usage(used_by(story, ANN), 2000, 1000);
}

static void a_slice_off_the_pmu_is_not_inherited_or_scaled(void **state)
{
	struct story *story = *state;

	switch_out(story, 10, ANN, ANN, 100);
	assert_false(attribution_switch(&story->attribution, AT(110, BOB, BOB),
					reading(story, 110, 40, 80)));
	close_interval(story);
	expect_usage(used_by(story, BOB), 0, 0);
	expect_usage(story->node.unattributed, 100, 40);
	assert_int_equal(used_by(story, ANN).doubt_ns, MS(100));
	assert_int_equal(story->node.total.covered_ns[COUNTER_RMA], MS(30));
}

static void a_slice_with_lost_records_is_nobodys(void **state)
{
	struct story *story = *state;

	attribution_lose(&story->attribution);
	switch_out(story, 100, ANN, ANN, 100);
	switch_out(story, 110, ANN, ANN, 5);
	/* The kernel says that 30 ms of the gap were not idle. */
	close_with(story, (struct cpu_time){ .is_known = true, .busy_ns = MS(40) }, false);
	expect_usage(used_by(story, ANN), 10, 5);
	expect_usage(story->node.unattributed, 30, 100);
	assert_int_equal(story->node.total.covered_ns[COUNTER_RMA], MS(40));
}

static void a_released_slice_goes_to_the_one_exit(void **state)
{
	struct story *story = *state;

	exits(story, 9, BOB, BOBS_THREAD);
	switch_out(story, 10, BOB, ID_RELEASED, 3);
	exits(story, 29, ANN, ANN);
	switch_out(story, 30, ID_RELEASED, ID_RELEASED, 4);
	close_interval(story);
	expect_usage(used_by(story, BOBS_THREAD), 10, 3);
	expect_usage(used_by(story, ANN), 20, 4);
}

static void else_to_its_process_and_else_to_nobody(void **state)
{
	struct story *story = *state;
	const struct process *bob = idmap_get(&story->tasks.processes, BOB);

	exits(story, 8, BOB, BOBS_THREAD);
	exits(story, 9, BOB, BOBS_OTHER);
	switch_out(story, 10, BOB, ID_RELEASED, 3);
	/* Ann's exit is matched by her own switch, so the slice after it is not hers. */
	exits(story, 19, ANN, ANN);
	switch_out(story, 20, ANN, ANN, 1);
	switch_out(story, 60, ID_RELEASED, ID_RELEASED, 9);
	close_interval(story);
	expect_usage(usage_of(bob->others), 10, 3);
	expect_usage(used_by(story, BOBS_OTHER), 0, 0);
	expect_usage(used_by(story, ANN), 10, 1);
	expect_usage(story->node.unattributed, 40, 9);
}

static void another_namespaces_time_is_unattributed(void **state)
{
	struct story *story = *state;

	switch_out(story, 100, ID_IDLE, ID_IDLE, 60);
	switch_out(story, 110, ANN, ANN, 1);
	close_with(story, (struct cpu_time){ .is_known = true, .busy_ns = MS(80) }, true);
	expect_usage(used_by(story, ANN), 10, 1);
	assert_int_equal(used_by(story, ANN).doubt_ns, 0);
	expect_usage(story->node.unattributed, 70, 60);
}

static void stolen_time_is_not_charged(void **state)
{
	struct story *story = *state;

	switch_out(story, 1000, ANN, ANN, 500);
	close_with(story,
		   (struct cpu_time){ .is_known = true, .busy_ns = MS(800), .stolen_ns = MS(200) },
		   false);
	expect_usage(used_by(story, ANN), 800, 500);
}

static void sample_three_to_one(struct story *story)
{
	for (int i = 1; i <= 4; i++) {
		pid_t who = i < 4 ? ANN : BOB;

		attribution_tick(&story->attribution, AT(10 * i, who, who), MS(10));
		attribution_overflow(&story->attribution, AT(10 * i, who, who), COUNTER_RMA, 100);
	}
}

static void samples_share_out_the_cpus_total(void **state)
{
	struct story *story = *state;

	sample_three_to_one(story);
	assert_true(attribution_settle(&story->attribution, reading(story, 40, 480, 0)));
	close_interval(story);
	expect_usage(used_by(story, ANN), 30, 360);
	expect_usage(used_by(story, BOB), 10, 120);
	assert_int_equal(used_by(story, BOB).flags, USAGE_SAMPLED_TIME | USAGE_SAMPLED_COUNTS);
}

static void counts_beside_a_competitor_cover_only_their_time(void **state)
{
	struct story *story = *state;

	sample_three_to_one(story);
	assert_false(attribution_settle(&story->attribution, reading(story, 40, 400, 20)));
	close_interval(story);
	expect_usage(used_by(story, ANN), 30, 300);
	assert_int_equal(used_by(story, ANN).covered_ns[COUNTER_RMA], MS(15));
}

static void alternating_counts_are_scaled(void **state)
{
	struct story *story = *state;

	story->attribution.counters_alternate = true;
	sample_three_to_one(story);
	assert_false(attribution_settle(&story->attribution, reading(story, 40, 400, 20)));
	close_interval(story);
	expect_usage(used_by(story, ANN), 30, 600);
	assert_int_equal(used_by(story, ANN).counting_ns, MS(15));
}

static void a_counter_that_never_ran_covers_nothing(void **state)
{
	struct story *story = *state;

	attribution_switch(&story->attribution, AT(40, ANN, ANN), NULL);
	assert_false(attribution_settle(&story->attribution, reading(story, 40, 0, 40)));
	close_interval(story);
	expect_usage(used_by(story, ANN), 40, 0);
	assert_int_equal(used_by(story, ANN).covered_ns[COUNTER_RMA], 0);
}

static void a_late_timer_sample_takes_nothing(void **state)
{
	struct story *story = *state;

	attribution_tick(&story->attribution, AT(500, ANN, ANN), MS(2));
	close_interval(story);
	expect_usage(used_by(story, ANN), 0, 0);
	expect_usage(story->node.unattributed, 500, 0);
}

#define story_test(test) cmocka_unit_test_setup_teardown(test, begin, end)

static void counts_that_went_offline_unread_cover_nothing(void **state)
{
	struct story *story = *state;

	switch_out(story, 10, ANN, ANN, 7);
	attribution_switch(&story->attribution, AT(40, ANN, ANN), NULL);
	attribution_write_off(&story->attribution, MS(40));
	close_interval(story);
	expect_usage(story->node.total, 40, 7);
	assert_int_equal(story->node.total.covered_ns[COUNTER_RMA], MS(10));
}

/* @named is the event that the kernel's records name. */
static void expect_a_throttle_to_uncover_its_time(struct story *story, int named)
{
	const struct counter_plan plan = { COUNTER_BIT(COUNTER_RMA) };
	struct cpu_counters cpu = { .counters.plan = &plan, .mode = MODE_PLAIN_SWITCHES };

	cpu.events[named].id = 9;
	cpu.attribution = story->attribution;
	cpu_counters_feed(&cpu, &(struct record){ RECORD_THROTTLE, 9, MS(2) });
	cpu_counters_feed(&cpu, &(struct record){ RECORD_UNTHROTTLE, 9, MS(6) });
	story->attribution = cpu.attribution;
	attribution_overflow(&story->attribution, AT(7, ANN, ANN), COUNTER_RMA, 50);
	attribution_switch(&story->attribution, AT(10, ANN, ANN), NULL);
	/* No competitor is to blame. */
	assert_true(attribution_settle(&story->attribution, reading(story, 10, 60, 0)));
	close_interval(story);
	expect_usage(used_by(story, ANN), 10, 60);
	assert_int_equal(used_by(story, ANN).covered_ns[COUNTER_RMA], MS(6));
	assert_int_equal(story->node.total.covered_ns[COUNTER_RMA], MS(6));
}

static void a_throttled_counter_covers_only_the_rest(void **state)
{
	expect_a_throttle_to_uncover_its_time(*state, COUNTER_RMA);
}

/* As on Linux 6.12, whose tick ends only a leader's throttle. */
static void a_throttle_that_never_ends_covers_nothing_after_it(void **state)
{
	struct story *story = *state;
	const struct counter_plan plan = { COUNTER_BIT(COUNTER_RMA) };
	struct cpu_counters cpu = { .counters.plan = &plan,
				    .events = { [COUNTER_RMA].id = 9, [EVENT_TIMER].fd = NO_EVENT },
				    .mode = MODE_PLAIN_SWITCHES,
				    .attribution = story->attribution,
				    .end_ns = MS(100) };

	cpu_counters_feed(&cpu, &(struct record){ RECORD_THROTTLE, 9, MS(20) });
	attribution_overflow(&cpu.attribution, AT(20, ANN, ANN), COUNTER_RMA, 50);
	attribution_switch(&cpu.attribution, AT(100, ANN, ANN), NULL);
	cpu.end_reading = *reading(story, 100, 50, 0);
	cpu_counters_end_interval(&cpu);
	story->attribution = cpu.attribution;
	close_interval(story);
	assert_int_equal(used_by(story, ANN).covered_ns[COUNTER_RMA], MS(20));
}

/* As from Linux 6.16, where only the group's leader is named. */
static void a_throttled_group_covers_only_the_rest(void **state)
{
	expect_a_throttle_to_uncover_its_time(*state, EVENT_COUNTED_SWITCH);
}

/* From Linux 6.3, if another program samples switches too. */
static void a_switch_counts_though_it_bears_a_strangers_id(void **state)
{
	struct story *story = *state;
	const struct counter_plan plan = { COUNTER_BIT(COUNTER_RMA) | COUNTER_BIT(COUNTER_LMA) };
	struct cpu_counters cpu = { .counters.plan = &plan,
				    .mode = MODE_PLAIN_SWITCHES,
				    .attribution = story->attribution };
	struct record record = *AT(10, ANN, ANN);

	record.kind = RECORD_SAMPLE;
	record.event_id = 77;
	record.group.count = 2;
	cpu_counters_feed(&cpu, &record);
	story->attribution = cpu.attribution;
	close_interval(story);
	expect_usage(used_by(story, ANN), 10, 0);
}

static void an_heir_takes_over_time_counts_and_weights(void **state)
{
	struct story *story = *state;
	const struct idmap *threads = &story->tasks.threads;
	struct idmap heirs = { 0 };

	switch_out(story, 10, BOB, BOBS_THREAD, 7);
	switch_out(story, 30, BOB, BOB, 1);
	attribution_overflow(&story->attribution, AT(31, BOB, BOBS_THREAD), COUNTER_RMA, 50);
	attribution_switch(&story->attribution, AT(35, BOB, BOBS_THREAD), NULL);
	idmap_put(&heirs, (uintptr_t)idmap_get(threads, BOBS_THREAD), idmap_get(threads, BOB));
	attribution_coalesce(&story->attribution, &heirs);
	idmap_free(&heirs);
	attribution_switch(&story->attribution, AT(40, BOB, BOB), NULL);
	attribution_settle(&story->attribution, reading(story, 40, 60, 0));
	close_interval(story);
	expect_usage(used_by(story, BOBS_THREAD), 0, 0);
	expect_usage(used_by(story, BOB), 40, 68);
	assert_int_equal(used_by(story, BOB).covered_ns[COUNTER_RMA], MS(40));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story_test(a_slice_is_the_outgoing_threads),
		story_test(a_thread_that_never_switches_is_paid_at_the_end),
		story_test(a_slice_off_the_pmu_is_not_inherited_or_scaled),
		story_test(a_slice_with_lost_records_is_nobodys),
		story_test(a_released_slice_goes_to_the_one_exit),
		story_test(else_to_its_process_and_else_to_nobody),
		story_test(another_namespaces_time_is_unattributed),
		story_test(stolen_time_is_not_charged),
		story_test(samples_share_out_the_cpus_total),
		story_test(counts_beside_a_competitor_cover_only_their_time),
		story_test(alternating_counts_are_scaled),
		story_test(a_counter_that_never_ran_covers_nothing),
		story_test(a_late_timer_sample_takes_nothing),
		story_test(counts_that_went_offline_unread_cover_nothing),
		story_test(a_throttled_counter_covers_only_the_rest),
		story_test(a_throttle_that_never_ends_covers_nothing_after_it),
		story_test(a_throttled_group_covers_only_the_rest),
		story_test(a_switch_counts_though_it_bears_a_strangers_id),
		story_test(an_heir_takes_over_time_counts_and_weights),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
