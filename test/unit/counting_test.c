/* The choice of a back end, and that for /proc on a tree in which the test plays the kernel. */
#include "support/fixture.h"

#include "base/clock.h"
#include "live/counting/counting.h"

struct run {
	struct machine machine;
	struct tasks tasks;
	struct clocks clocks;
	struct ids pids;
	struct live_options live;
	struct counting *counting;
};

/* The one CPU has been busy for @busy_ticks, and the one task for @task_ticks, of 10 ms each. */
static void put_times(const struct fixture *fixture, int busy_ticks, int task_ticks)
{
	fixture_write(fixture, "proc/stat", "cpu0 %d 0 0 0 0 0 0 0\n", busy_ticks);
	fixture_task(fixture, (struct fake_task){ 5, 5, "job", 1, .cpu_ticks = task_ticks });
}

static void open_run(struct run *run, const struct fixture *fixture, enum access_level access,
		     pid_t target)
{
	struct counting_options options = { &run->machine, &run->tasks, &run->live, &run->clocks };
	struct error err;

	*run = (struct run){ .tasks.root = &fixture->root, .live.pids = &run->pids };
	if (target)
		ids_insert(&run->pids, target);
	put_times(fixture, 1000, 100);
	fixture_probe(fixture, &run->machine, "", "0");
	run->machine.access = access;
	assert_int_equal(counting_open(&run->counting, &options, &err), 0);
}

static void close_run(struct run *run)
{
	counting_close(run->counting);
	tasks_free(&run->tasks);
	machine_close(&run->machine);
	array_free(&run->pids);
}

static enum access_level access_for(const struct fixture *fixture, enum access_level allowed,
				    pid_t target)
{
	enum access_level access;
	struct run run;

	open_run(&run, fixture, allowed, target);
	access = run.counting->ops->access;
	close_run(&run);
	return access;
}

static void own_tasks_are_counted_only_if_some_are_named(void **state)
{
	assert_int_equal(access_for(*state, ACCESS_OWN_TASKS, 5), ACCESS_OWN_TASKS);
	assert_int_equal(access_for(*state, ACCESS_OWN_TASKS, 0), ACCESS_PROC);
	assert_int_equal(access_for(*state, ACCESS_PROC, 5), ACCESS_PROC);
}

static void expect_interval(struct run *run, struct frame *frame, int busy_ms, int task_ms)
{
	const struct usage *node = &frame->nodes.items[0].total;

	assert_int_equal(run->counting->ops->take_readings(run->counting, frame), 0);
	assert_int_equal(run->counting->ops->settle(run->counting, frame), 0);
	tasks_export(&run->tasks, frame, false);
	counting_end_interval(run->counting, frame);
	tasks_end_interval(&run->tasks, monotonic_ns());
	assert_int_equal(frame->usages.count, 1);
	assert_int_equal(frame->usages.items[0].usage.cpu_ns, task_ms * NS_PER_MS);
	assert_int_equal(node->cpu_ns, busy_ms * NS_PER_MS);
	assert_int_equal(frame->nodes.items[0].unattributed.cpu_ns,
			 (busy_ms - task_ms) * NS_PER_MS);
	frame_free(frame);
}

static struct frame *frame_of_node_0(void)
{
	struct frame *frame = ecalloc(1, sizeof(*frame));

	array_push(&frame->nodes);
	return frame;
}

static void an_interval_has_all_the_time_since_the_last(void **state)
{
	struct frame *frame = frame_of_node_0();
	struct run run;

	open_run(&run, *state, ACCESS_PROC, 0);
	counting_read_baseline(run.counting);
	run.counting->ops->start(run.counting);
	/* As if the first readings had been late, so that the interval goes on. */
	put_times(*state, 1030, 120);
	assert_int_equal(run.counting->ops->take_readings(run.counting, frame), 0);
	put_times(*state, 1050, 130);
	expect_interval(&run, frame, 500, 300);
	put_times(*state, 1060, 137);
	expect_interval(&run, frame_of_node_0(), 100, 70);
	close_run(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(own_tasks_are_counted_only_if_some_are_named),
		fixture_test(an_interval_has_all_the_time_since_the_last),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
