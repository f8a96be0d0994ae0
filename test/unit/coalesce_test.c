/* Storms of short-lived tasks, each of which runs for a microsecond. */
#include "support/fixture.h"

#include "base/clock.h"
#include "frame/total.h"
#include "live/counting/coalesce.h"
#include <string.h>

enum {
	SHELL = 5,
	FIRST = 10
};

struct storm {
	struct tasks tasks;
	struct coalesce coalesce;
	struct ids pids;
	pid_t next;
};

static void begin(struct storm *storm, const struct fixture *fixture)
{
	*storm = (struct storm){ { &fixture->root },
				 { &storm->tasks, &storm->pids },
				 .next = FIRST };
	tasks_apply(&storm->tasks, &(struct record){ RECORD_FORK, .pid = SHELL, .tid = SHELL })
		->process->in_command = true;
}

/* A thread of the shell, or else a process of that @name. */
static struct thread *come_and_go(struct storm *storm, const char *name)
{
	pid_t tid = storm->next++, pid = name ? tid : SHELL;
	struct thread *thread =
		tasks_apply(&storm->tasks, &(struct record){ RECORD_FORK, 0, 1, pid, tid,
							     .parent = { SHELL, SHELL } });

	if (name)
		tasks_apply(&storm->tasks,
			    &(struct record){ RECORD_NAME, 0, 1, pid, tid, .name = { name } });
	tasks_apply(&storm->tasks, &(struct record){ RECORD_EXIT, 0, 1, pid, tid });
	tasks_credit(&storm->tasks, thread, 0,
		     &(struct usage){ NS_PER_US, .counts[COUNTER_RMA] = 3 });
	return thread;
}

/* As the collector does. */
static void poll_storm(struct storm *storm)
{
	array_for_each(process, &storm->tasks.active)
		(*process)->is_active = false;
	storm->tasks.active.count = 0;
	coalesce_poll(&storm->coalesce, NS_PER_S);
}

static struct frame *end_interval(struct storm *storm)
{
	struct frame *frame = calloc(1, sizeof(*frame));

	tasks_export(&storm->tasks, frame, false);
	coalesce_end_interval(&storm->coalesce, frame);
	tasks_end_interval(&storm->tasks, NS_PER_S);
	return frame;
}

/* The command's processes of that name have so many rows, with the usage of so many tasks. */
static void expect_sum(const struct frame *frame, const char *name, int rows, uint64_t tasks)
{
	struct usage sum = { 0 };

	array_for_each(usage, &frame->usages) {
		const struct frame_process *process =
			&frame->processes.items[frame->threads.items[usage->thread].process];

		if (strcmp(process->name.text, name) != 0 || !process->in_command)
			continue;
		usage_add(&sum, &usage->usage);
		rows--;
	}
	assert_int_equal(rows, 0);
	assert_int_equal(sum.cpu_ns, tasks * NS_PER_US);
	assert_int_equal(sum.counts[COUNTER_RMA], tasks * 3);
}

static void a_storm_leaves_a_row_for_each_name(void **state)
{
	static const char *const names[] = { "cc", "cc", "ld", NULL };
	struct storm storm;
	struct frame *frame;

	begin(&storm, *state);
	for (int i = 0; i < 2 * COALESCE_AFTER_BIRTHS; i++) {
		come_and_go(&storm, names[i % 4]);
		if (i % 1000 == 999)
			poll_storm(&storm);
		assert_in_range(storm.tasks.threads.count, 1, COALESCE_AFTER_BIRTHS + 1000);
	}
	assert_int_equal(storm.tasks.all.count, 3);
	frame = end_interval(&storm);
	expect_sum(frame, "cc", 1, COALESCE_AFTER_BIRTHS);
	expect_sum(frame, "ld", 1, COALESCE_AFTER_BIRTHS / 2);
	expect_sum(frame, "", 1, COALESCE_AFTER_BIRTHS / 2);
	assert_int_equal(frame->notes.count, 1);
	assert_int_equal(storm.tasks.all.count, 1);
	frame_free(frame);
	tasks_free(&storm.tasks);
}

static struct frame *coalesce_and_end(struct storm *storm)
{
	storm->tasks.births = COALESCE_AFTER_BIRTHS;
	poll_storm(storm);
	return end_interval(storm);
}

static void names_that_never_repeat_share_one_row(void **state)
{
	struct storm storm;
	struct frame *frame;
	char name[16];

	begin(&storm, *state);
	for (int i = 0; i < MAX_COALESCED_ROWS + 7; i++) {
		snprintf(name, sizeof(name), "job%d", i);
		come_and_go(&storm, name);
	}
	frame = coalesce_and_end(&storm);
	expect_sum(frame, "job0", 1, 1);
	expect_sum(frame, "(exited)", 1, 7);
	frame_free(frame);
	tasks_free(&storm.tasks);
}

static void named_sampled_and_unreaped_processes_keep_their_rows(void **state)
{
	struct storm storm;
	struct frame *frame;

	begin(&storm, *state);
	storm.pids = (struct ids){ (int[]){ come_and_go(&storm, "cc")->key.id }, 1 };
	come_and_go(&storm, "cc")->process->was_sampled = true;
	storm.coalesce.keeps_zombies = true;
	fixture_task(*state, (struct fake_task){ come_and_go(&storm, "cc")->key.id, .name = "cc",
						 .has_exited = true });
	come_and_go(&storm, "cc");
	come_and_go(&storm, "cc");
	frame = coalesce_and_end(&storm);
	expect_sum(frame, "cc", 4, 5);
	frame_free(frame);
	tasks_free(&storm.tasks);
}

/* The one that is left lacks coverage, which would add its counts to a row for the command. */
static void a_total_adds_up_the_rows_and_nothing_else(void **state)
{
	struct total total = { 0 };
	struct storm storm;
	struct frame *frame;

	begin(&storm, *state);
	for (int interval = 0; interval < 2; interval++) {
		come_and_go(&storm, "cc")->usages->usage.counting_ns = NS_PER_US;
		come_and_go(&storm, "left")->process->was_sampled = true;
		frame = coalesce_and_end(&storm);
		total_add(&total, frame);
		frame_free(frame);
	}
	frame = total_take(&total);
	expect_sum(frame, "cc", 1, 2);
	frame_free(frame);
	tasks_free(&storm.tasks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(a_storm_leaves_a_row_for_each_name),
		fixture_test(names_that_never_repeat_share_one_row),
		fixture_test(named_sampled_and_unreaped_processes_keep_their_rows),
		fixture_test(a_total_adds_up_the_rows_and_nothing_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
