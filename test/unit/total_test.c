/* The sum of several intervals. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "frame/total.h"
#include "frame/trim.h"
#include "support/scene.h"

static void add_interval(struct total *total, uint64_t start_ns, int node, uint64_t rma)
{
	struct task_key key = { 7, start_ns };
	struct frame frame = {
		.interval_ns = 10,
		.processes = { &(struct frame_process){ .key = key }, 1, 1 },
		.threads = { &(struct frame_thread){ .key = key }, 1, 1 },
		.usages = { &(struct frame_usage){ .node = node, .usage.counts = { rma } }, 1, 1 },
	};

	total_add(total, &frame);
}

static void a_total_keeps_nodes_and_reused_ids_apart(void **state)
{
	struct total total = { 0 };

	(void)state;
	add_interval(&total, 0, 0, 1);
	add_interval(&total, 0, 1, 20);
	add_interval(&total, 0, 0, 300);
	add_interval(&total, 5000000, 0, 4000);
	assert_int_equal(total.frame->interval_ns, 40);
	assert_int_equal(total.frame->processes.count, 2);
	assert_int_equal(total.frame->usages.count, 3);
	assert_int_equal(total.frame->usages.items[0].usage.counts[COUNTER_RMA], 301);
	assert_int_equal(total.frame->threads.items[total.frame->usages.items[2].thread].process,
			 1);
	total_free(&total);
}

/* One interval went to the process, and the other to the row for the whole command. */
static void a_commands_total_has_the_counts_that_its_process_cannot_show(void **state)
{
	const struct scene_task alone[] = { { 5, 0, "job", 0, 100, 30, 70 }, { 0 } };
	const struct scene_task together[] = { { 5, 0, "job", 0, 100 },
					       { NO_TASK, 0, "(command)", 0, 1, 300, 700 },
					       { 0 } };
	struct frame *frames[] = { scene_frame((struct scene){ alone, 1 }),
				   scene_frame((struct scene){ together, 1 }) };
	struct total total = { 0 };
	struct model *model;
	char *text;

	(void)state;
	frames[1]->usages.items[0].usage = (struct usage){ .cpu_ns = 100000000 };
	for (size_t i = 0; i < COUNT_OF(frames); i++) {
		frames[i]->processes.items[0].in_command = true;
		total_add(&total, frames[i]);
		frame_free(frames[i]);
	}
	model = model_build(total_take(&total));
	text = scene_report(model, "processes", "csv", NULL);
	expect_within(text, ",5,job,0.200000,1.000000,,,");
	expect_within(text, ",330,770,");
	free(text);
	scene_free(model);
}

static void late_samples_of_a_process_that_has_exited_are_kept(void **state)
{
	const struct scene_task tasks[] = { { 7, 0, "shell", 0, 1 }, { 0 } };
	struct frame *frame = scene_frame((struct scene){ tasks, 1 });
	struct task_key exited = { 8, 1 }, stranger = { 9, 1 };
	struct idmap earlier = { 0 };

	(void)state;
	idmap_put_index(&earlier, task_key_number(exited), 0);
	frame->profile = profile_new(16);
	for (int i = 0; i < 2; i++)
		profile_add_entry(frame->profile,
				  (struct hist_entry){ { profile_add_process(frame->profile,
									     i ? stranger : exited),
							 NO_TASK, NO_ENTRY, NO_ENTRY, NO_ENTRY },
						       { .samples = 1 } });
	frame_trim(frame, (const bool[]){ true }, &earlier);
	assert_int_equal(profile_process_key(frame->profile, 0).id, 8);
	/* The stranger's sample counts for nobody. */
	assert_int_equal(profile_process_key(frame->profile, 1).id, 0);
	idmap_free(&earlier);
	frame_free(frame);
}

/* 2^22 - 1 is the highest PID, and -1 stands for the tasks that the kernel no longer names. */
static void the_highest_pid_has_a_row_of_its_own(void **state)
{
	(void)state;
	assert_true(task_key_number((struct task_key){ 4194303 }) !=
		    task_key_number((struct task_key){ NO_TASK }));
}

static void merged_threads_add_up_to_their_process(void **state)
{
	const struct scene_task tasks[] = { { 5, 0, "job", 0, 100, 30, 70 },
					    { 5, 6, "job", 0, 200, 1, 2 },
					    { 5, 7, "job", 1, 300, 400, 500 },
					    { 0 } };
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });
	struct total total = { .merges_threads = true };

	(void)state;
	total_add(&total, frame);
	total_add(&total, frame);
	frame_free(frame);
	frame = total_take(&total);
	assert_true(frame->threads.count == 1 && frame->usages.count == 2);
	scene_expect(frame, "processes", "csv", ",5,job,1.200000,3.000000,862,1144,");
}

/* A channel that moves a byte in each millisecond. */
static void add_bytes(struct total *total, uint64_t interval_ms, enum count_state state)
{
	struct frame *frame = calloc(1, sizeof(*frame));
	struct uncore_count count = { .value = state == COUNT_UNKNOWN ? 0 : interval_ms,
				      .state = state };

	frame->interval_ns = interval_ms * NS_PER_MS;
	frame_add_uncore(frame, &count);
	if (state == COUNT_UNKNOWN)
		notes_add(&frame->notes, NOTE_UNCORE_GAP, .subject = "a memory channel");
	total_add(total, frame);
	frame_free(frame);
}

static void a_brief_interval_without_a_turn_does_not_void_a_total(void **state)
{
	static const struct {
		uint64_t before_ms;
		enum count_state before;
		int gaps; /* of 40 ms each */
		enum count_state after;
	} cases[] = {
		{ 1000, COUNT_SCALED, 1, COUNT_SCALED },
		{ 1000, COUNT_SCALED, 2, COUNT_SCALED },
		{ 3600000, COUNT_SCALED, 3, COUNT_UNKNOWN },
		{ 300, COUNT_SCALED, 1, COUNT_UNKNOWN },
		{ 1000, COUNT_EXACT, 1, COUNT_UNKNOWN },
		{ 1000, COUNT_UNKNOWN, 1, COUNT_UNKNOWN },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct total total = { 0 };

		add_bytes(&total, cases[i].before_ms, cases[i].before);
		for (int gap = 0; gap < cases[i].gaps; gap++)
			add_bytes(&total, 40, COUNT_UNKNOWN);
		assert_int_equal(total.frame->uncore.items[0].state, cases[i].after);
		assert_int_equal(total.frame->notes.count, cases[i].after == COUNT_UNKNOWN);
		if (cases[i].after == COUNT_SCALED)
			assert_int_equal(total.frame->uncore.items[0].value,
					 cases[i].before_ms + 40 * (uint64_t)cases[i].gaps);
		total_free(&total);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(late_samples_of_a_process_that_has_exited_are_kept),
		cmocka_unit_test(merged_threads_add_up_to_their_process),
		cmocka_unit_test(a_brief_interval_without_a_turn_does_not_void_a_total),
		cmocka_unit_test(the_highest_pid_has_a_row_of_its_own),
		cmocka_unit_test(a_total_keeps_nodes_and_reused_ids_apart),
		cmocka_unit_test(a_commands_total_has_the_counts_that_its_process_cannot_show),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
