/* Monitor groups, on a tree in which the test plays the kernel. */
#include "support/fixture.h"

#include "base/clock.h"
#include "source/live/cache_watch.h"
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RESCTRL "sys/fs/resctrl"
#define GROUPS RESCTRL "/mon_groups/"
#define STALE "numatop-0123456789abcdef"

static const char *in_group(const struct resctrl_group *group, const char *file)
{
	static char path[200];

	snprintf(path, sizeof(path), GROUPS "%s/%s", group->name, file);
	return path;
}

static void mount_resctrl(const struct fixture *fixture)
{
	fixture_write(fixture, RESCTRL "/info/L3_MON/mon_features", "llc_occupancy\n");
	fixture_write(fixture, RESCTRL "/tasks", "5\n6\n7\n8\n");
	fixture_write(fixture, GROUPS "theirs/tasks", "8\n");
	for (int tid = 5; tid <= 6; tid++)
		fixture_task(fixture, (struct fake_task){ 5, tid, "job" });
	fixture_task(fixture, (struct fake_task){ 9, 9, "controlled" });
}

static void expect_file(const struct fixture *fixture, const char *path, const char *expected)
{
	char text[64];

	sysroot_read(&fixture->root, text, sizeof(text), "%s", path);
	assert_string_equal(text, expected);
}

static bool exists(const struct fixture *fixture, const char *name)
{
	return !sysroot_stat(&fixture->root, &(struct stat){ 0 }, GROUPS "%s", name);
}

static void it_takes_all_threads_and_nobody_elses(void **state)
{
	const struct fixture *fixture = *state;
	struct resctrl_group group = { 0 };

	mount_resctrl(fixture);
	assert_int_equal(resctrl_open(&group, &fixture->root), 0);
	/* 7 is a child that was born into it. */
	fixture_write(fixture, in_group(&group, "tasks"), "5\n7\n");
	assert_int_equal(resctrl_set_tasks(&group, &(struct ids){ (int[]){ 6, 8 }, 2 }), -EBUSY);
	assert_int_equal(resctrl_set_tasks(&group, &(struct ids){ (int[]){ 9 }, 1 }), -EBUSY);
	expect_file(fixture, in_group(&group, "tasks"), "5\n7\n");
	assert_int_equal(resctrl_set_tasks(&group, &(struct ids){ (int[]){ 5, 6 }, 2 }), 0);
	expect_file(fixture, in_group(&group, "tasks"), "5\n7\n6\n");
	expect_file(fixture, RESCTRL "/tasks", "5\n6\n7\n8\n7\n");
	expect_file(fixture, GROUPS "theirs/tasks", "8\n");
	fixture_remove(fixture, in_group(&group, "tasks"));
	resctrl_close(&group);
	assert_false(exists(fixture, group.name));
}

static void only_the_groups_of_dead_runs_are_swept(void **state)
{
	const struct fixture *fixture = *state;
	struct resctrl_group live = { 0 };

	mount_resctrl(fixture);
	fixture_write(fixture, GROUPS STALE "/x", "x");
	fixture_remove(fixture, GROUPS STALE "/x");
	fixture_write(fixture, GROUPS "numatop-mine/x", "x");
	fixture_remove(fixture, GROUPS "numatop-mine/x");
	assert_int_equal(resctrl_open(&live, &fixture->root), 0);
	resctrl_sweep(&fixture->root);
	assert_true(exists(fixture, live.name) && exists(fixture, "numatop-mine") &&
		    !exists(fixture, STALE));
	resctrl_close(&live);
}

static void figures_are_summed_over_caches_or_unknown(void **state)
{
	const struct fixture *fixture = *state;
	struct cache_watch watch = { &fixture->root, .pid = 5, .last = { 0, 1000, 400 } };
	struct frame frame = { 0 };

	mount_resctrl(fixture);
	assert_int_equal(resctrl_open(&watch.group, &fixture->root), 0);
	fixture_write(fixture, in_group(&watch.group, "tasks"), "5\n");
	fixture_write(fixture, in_group(&watch.group, "mon_data/mon_L3_00/llc_occupancy"), "100\n");
	fixture_write(fixture, in_group(&watch.group, "mon_data/mon_L3_01/llc_occupancy"), "20\n");
	fixture_write(fixture, in_group(&watch.group, "mon_data/mon_L3_00/mbm_total_bytes"),
		      "4000\n");
	fixture_write(fixture, in_group(&watch.group, "mon_data/mon_L3_01/mbm_total_bytes"),
		      "3000\n");
	fixture_write(fixture, in_group(&watch.group, "mon_data/mon_L3_00/mbm_local_bytes"),
		      "Unavailable\n");
	fixture_write(fixture, in_group(&watch.group, "mon_data/mon_L3_01/mbm_local_bytes"),
		      "900\n");
	/* The last reading was at boot, and so was the interval's start. */
	frame.interval_ns = monotonic_ns();
	cache_watch_cut(&watch, &frame);
	assert_int_equal(frame.cache_use.occupancy, 120);
	assert_in_range(frame.cache_use.total, 5400, 6000);
	assert_true(frame.cache_use.local == UNKNOWN_BYTES && *frame.cache_use.absence);
	expect_file(fixture, in_group(&watch.group, "tasks"), "5\n6\n");
	cache_watch_set(&watch, 0, 0);
}

static void it_is_never_mounted(void **state)
{
	const struct fixture *fixture = *state;
	struct cache_watch watch = { &fixture->root };
	struct frame frame = { 0 };

	assert_true(cache_watch_set(&watch, 5, 0));
	cache_watch_cut(&watch, &frame);
	assert_true(frame.cache_use.occupancy == UNKNOWN_BYTES &&
		    strstr(frame.cache_use.absence, "not mounted"));
}

static int mkdir_failure;

/* In place of the C library's, because only resctrl itself answers a mkdir with EBUSY. */
int mkdirat(int fd, const char *path, mode_t mode)
{
	errno = mkdir_failure;
	return mkdir_failure ? -1 : (int)syscall(SYS_mkdirat, fd, path, mode);
}

static void dirty_ids_are_not_blamed_on_another_group(void **state)
{
	const struct fixture *fixture = *state;
	struct cache_watch watch = { &fixture->root };
	struct frame frame = { 0 };

	mount_resctrl(fixture);
	mkdir_failure = EBUSY;
	cache_watch_set(&watch, 5, 0);
	mkdir_failure = 0;
	cache_watch_cut(&watch, &frame);
	assert_string_equal(frame.cache_use.absence, "resctrl has no monitoring id left");
}

static void a_group_that_cannot_be_locked_is_removed(void **state)
{
	const struct fixture *fixture = *state;
	struct resctrl_group group = { 0 };
	struct rlimit limit;
	int rc;

	mount_resctrl(fixture);
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max });
	rc = resctrl_open(&group, &fixture->root);
	setrlimit(RLIMIT_NOFILE, &limit);
	assert_int_equal(rc, -EMFILE);
	assert_false(exists(fixture, group.name));
}

static void a_sum_that_does_not_fit_is_unknown(void **state)
{
	const struct fixture *fixture = *state;
	const struct resctrl_group group = { &fixture->root, "ours" };

	fixture_write(fixture, "sys/fs/resctrl/mon_groups/ours/mon_data/mon_L3_00/llc_occupancy",
		      "%ld\n", INT64_MAX);
	assert_int_equal(resctrl_read(&group, RESCTRL_OCCUPANCY), INT64_MAX);
	fixture_write(fixture, "sys/fs/resctrl/mon_groups/ours/mon_data/mon_L3_01/llc_occupancy",
		      "1\n");
	assert_int_equal(resctrl_read(&group, RESCTRL_OCCUPANCY), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(a_sum_that_does_not_fit_is_unknown),
		fixture_test(it_takes_all_threads_and_nobody_elses),
		fixture_test(only_the_groups_of_dead_runs_are_swept),
		fixture_test(figures_are_summed_over_caches_or_unknown),
		fixture_test(it_is_never_mounted),
		fixture_test(dirty_ids_are_not_blamed_on_another_group),
		fixture_test(a_group_that_cannot_be_locked_is_removed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
