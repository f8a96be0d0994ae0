/* A finding through the intervals of a run: when it begins, goes on and ends. */
#include "support/fixture.h"

#include "frame/total.h"
#include "support/advice_scene.h"
#include <string.h>

#define LATE (-1) /* in place of a share: the interval's samples are missing */

struct run {
	struct advice_history history;
	struct total total;
	uint64_t end_ns;
};

/* Its hot pages are too few to show in its placement, unless @memory_node is 1. */
static struct frame *interval_of(int remote_pct, int memory_node)
{
	uint64_t remote = remote_pct == LATE ? 0 : 1000 * (uint64_t)remote_pct;
	const struct scene_task tasks[] = { { 5, 0, "far", 0, 5000, remote, 100000 - remote },
					    { 0 } };
	struct frame *frame = scene_placed(tasks, memory_node, 2);

	array_append(&placement_at(frame, 0)->residency, (struct node_bytes){ !memory_node, MIB });
	if (remote_pct == LATE)
		frame->task_counters = 0;
	return frame;
}

/* Frees @frame. The caller frees the interval's findings. */
static struct findings step(struct run *run, struct frame *frame)
{
	struct advice_query query = { &everything, .history = &run->history };
	struct findings findings = { 0 };
	struct model *model;

	run->history.keeps_ended = true;
	frame->end_ns = run->end_ns += frame->interval_ns;
	frame->end_unix_ns += frame->end_ns;
	placement_at(frame, 0)->read_ns = placement_at(frame, 0)->binding_ns = frame->end_ns;
	model = model_build(frame);
	advice_find(&findings, model, &query);
	advice_history_add(&run->history, model, &query);
	total_add(&run->total, frame);
	scene_free(model);
	return findings;
}

static void pass(struct run *run, struct frame *frame, size_t expected_findings)
{
	struct findings findings = step(run, frame);

	assert_int_equal(findings.count, expected_findings);
	findings_free(&findings);
}

/* Ends the run. The caller frees the findings. */
static struct findings findings_of_total(struct run *run)
{
	struct model *model = model_build(total_take(&run->total));
	struct findings findings = { 0 };

	advice_find(&findings, model,
		    &(struct advice_query){ &everything, 0, &run->history, true });
	advice_history_free(&run->history);
	scene_free(model);
	return findings;
}

static void a_finding_does_not_flicker(void **state)
{
	static const int shares[] = { 19, 21, 19, 16, LATE, 21, LATE, LATE, LATE, 19, 30, 14, 19 };
	static const char shown[] = "0111111100100";
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(shares); i++)
		pass(&run, interval_of(shares[i], 0), shown[i] == '1');
	/* It came back within half a minute, and so is one finding: from 5 s to 55 s. */
	findings = findings_of_total(&run);
	assert_int_equal(findings.count, 1);
	assert_string_equal(findings.items[0].from.text, "2001-09-09T01:46:45.000Z");
	assert_string_equal(findings.items[0].to.text, "2001-09-09T01:47:35.000Z");
	findings_free(&findings);
}

static void a_problem_that_was_fixed_has_no_command(void **state)
{
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	for (int i = 0; i < 6; i++)
		pass(&run, interval_of(i < 4 ? 90 : 1, i < 4), i < 4);
	findings = findings_of_total(&run);
	assert_int_equal(findings.count, 1);
	assert_false(finding_is_current(findings.items));
	expect_within(findings.items[0].evidence, "This ended 10 s before the end");
	assert_string_equal(findings.items[0].to.text, "2001-09-09T01:47:00.000Z");
	expect_command(findings.items, "");
	findings_free(&findings);
}

static void a_short_lull_is_no_cure(void **state)
{
	static const int shares[] = { 90, 1, 1, 90, 1, 1, 1 };
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(shares); i++) {
		struct frame *frame = interval_of(shares[i], 1);

		frame->interval_ns = NS_PER_S;
		pass(&run, frame, i < 6);
	}
	findings = findings_of_total(&run);
	assert_int_equal(findings.items[0].state, FINDING_CURED);
	findings_free(&findings);
}

static void what_holds_now_comes_before_what_was_worse(void **state)
{
	static const struct scene_task other[] = { { 6, 0, "other", 0, 1000, 300, 700 }, { 0 } };
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	pass(&run, interval_of(90, 1), 1);
	pass(&run, interval_of(1, 0), 0);
	pass(&run, scene_placed(other, 1, 2), 1);
	findings = findings_of_total(&run);
	assert_int_equal(findings.count, 2);
	assert_int_equal(findings.items[0].subject.task.id, 6);
	assert_true(finding_is_current(findings.items));
	expect_command(findings.items, "taskset -acp 0-1 6 && migratepages 6 all 0");
	findings_free(&findings);
}

static void placement_alone_must_last_a_second(void **state)
{
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	for (int i = 0; i < 6; i++) {
		struct frame *frame = interval_of(LATE, 1);

		frame->interval_ns = frame->usages.items[0].usage.cpu_ns =
			frame->nodes.items[0].total.cpu_ns = NS_PER_S / 5;
		pass(&run, frame, i >= 4);
	}
	findings = findings_of_total(&run);
	assert_int_equal(findings.items[0].from.ns, 0);
	findings_free(&findings);
}

static void the_users_command_is_advised_after_its_exit(void **state)
{
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	for (int in_command = 0; in_command < 2; in_command++) {
		for (int i = 0; i < 3; i++) {
			struct frame *frame = interval_of(90, 1);

			frame->processes.items[0].in_command = in_command;
			frame->processes.items[0].has_exited = i > 0;
			frame->usages.count = !i;
			pass(&run, frame, !i);
		}
		findings = findings_of_total(&run);
		assert_int_equal(findings.count, 1);
		expect_command(findings.items,
			       in_command ? "numactl --cpunodebind=1 --preferred=1 -- COMMAND"
					  : "");
		findings_free(&findings);
	}
}

/* It has 1 GiB, of which balancing moves a half in each interval. */
static void pages_that_move_more_than_once_go_back_and_forth(void **state)
{
	struct findings findings;
	struct run run = { 0 };

	(void)state;
	for (int i = 0; i < 5; i++) {
		struct frame *frame = interval_of(50, 1);

		frame->balancing_mode = BALANCES_NODES;
		frame->processes.items[0].pages_migrated = GIB / 2 / frame->page_bytes;
		findings = step(&run, frame);
		assert_string_equal(findings.items[0].rule,
				    i < 4 ? "balancing_at_work" : "bouncing_pages");
		expect_command(findings.items, i < 4 ? "" : "taskset -acp 0-1 5");
		findings_free(&findings);
	}
	findings = findings_of_total(&run);
	findings_free(&findings);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_does_not_flicker),
		cmocka_unit_test(a_problem_that_was_fixed_has_no_command),
		cmocka_unit_test(what_holds_now_comes_before_what_was_worse),
		cmocka_unit_test(a_short_lull_is_no_cure),
		cmocka_unit_test(placement_alone_must_last_a_second),
		cmocka_unit_test(the_users_command_is_advised_after_its_exit),
		cmocka_unit_test(pages_that_move_more_than_once_go_back_and_forth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
