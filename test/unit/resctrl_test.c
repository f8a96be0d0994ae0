/* Monitor groups, on a tree in which the test plays the kernel. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "live/uncore/resctrl_monitor.h"
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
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

/* What the files of one cache hold. Its local bytes read as its total does. */
struct cache_files {
	const char *occupancy, *total;
};

static void start_watching(struct resctrl_monitor *monitor, const struct fixture *fixture)
{
	*monitor = (struct resctrl_monitor){ &fixture->root, .pid = 5 };
	mount_resctrl(fixture);
	assert_int_equal(resctrl_open(&monitor->group, &fixture->root), 0);
	fixture_write(fixture, in_group(&monitor->group, "tasks"), "5\n");
}

static void put_figure(const struct resctrl_monitor *monitor, const struct fixture *fixture,
		       int cache, const char *name, const char *text)
{
	char file[64];

	snprintf(file, sizeof(file), "mon_data/mon_L3_%02d/%s", cache, name);
	fixture_write(fixture, in_group(&monitor->group, file), "%s\n", text);
}

/* Ends an interval of 5 s with these two caches, in which the task must have moved @bytes. */
static struct cache_use expect_interval(struct resctrl_monitor *monitor,
					const struct fixture *fixture, struct cache_files first,
					struct cache_files second, int64_t bytes)
{
	struct frame frame = { .interval_ns = 5 * NS_PER_S };
	uint64_t start_ns = monotonic_ns() - frame.interval_ns;

	for (int cache = 0; cache < 2; cache++) {
		struct cache_files files = cache ? second : first;

		put_figure(monitor, fixture, cache, "llc_occupancy", files.occupancy);
		put_figure(monitor, fixture, cache, "mbm_total_bytes", files.total);
		put_figure(monitor, fixture, cache, "mbm_local_bytes", files.total);
	}
	monitor->read_ns = start_ns;
	resctrl_monitor_end_interval(monitor, &frame);
	/* The reading comes a little after the interval's end, which is scaled away. */
	if (bytes > 0)
		bytes = (int64_t)share_of((uint64_t)bytes, frame.interval_ns,
					  monitor->read_ns - start_ns);
	assert_int_equal(frame.cache_use.total, bytes);
	assert_int_equal(frame.cache_use.local, bytes);
	assert_true(bytes >= 0 || *frame.cache_use.absence);
	return frame.cache_use;
}

#define CACHE(occupancy, total) ((struct cache_files){ #occupancy, #total })

static void figures_are_summed_over_caches_or_unknown(void **state)
{
	struct resctrl_monitor monitor;
	struct cache_use use;

	start_watching(&monitor, *state);
	expect_interval(&monitor, *state, CACHE(0, 1000), CACHE(0, 500), UNKNOWN_BYTES);
	use = expect_interval(&monitor, *state, CACHE(100, 4000), CACHE(20, 3500), 6000);
	assert_int_equal(use.occupancy, 120);
	expect_file(*state, in_group(&monitor.group, "tasks"), "5\n6\n");
	expect_interval(&monitor, *state, CACHE(100, 5000), CACHE(20, Error), UNKNOWN_BYTES);
	expect_interval(&monitor, *state, CACHE(100, 6000), CACHE(20, Unassigned), UNKNOWN_BYTES);
	use = expect_interval(&monitor, *state, CACHE(9223372036854775807, 7000), CACHE(1, 3500),
			      UNKNOWN_BYTES);
	assert_int_equal(use.occupancy, UNKNOWN_BYTES);
	resctrl_monitor_set(&monitor, 0, 0);
}

/* The task runs in the first cache, moves to the second, and stays there. */
static void caches_that_the_task_does_not_use_need_no_counter(void **state)
{
	struct resctrl_monitor monitor;

	start_watching(&monitor, *state);
	expect_interval(&monitor, *state, CACHE(0, 0), CACHE(0, Unavailable), UNKNOWN_BYTES);
	expect_interval(&monitor, *state, CACHE(9000000, 70000), CACHE(0, Unavailable), 70000);
	/* Its first traffic in the second cache came before that had a counter. */
	expect_interval(&monitor, *state, CACHE(500000, 90000), CACHE(8000000, 5000),
			UNKNOWN_BYTES);
	expect_interval(&monitor, *state, CACHE(500000, 90000), CACHE(9000000, 45000), 40000);
	expect_interval(&monitor, *state, CACHE(500000, Unavailable), CACHE(9000000, 75000), 30000);
	resctrl_monitor_set(&monitor, 0, 0);
}

static void traffic_without_a_counter_is_not_taken_for_none(void **state)
{
	struct resctrl_monitor monitor;
	struct cache_use use;

	start_watching(&monitor, *state);
	expect_interval(&monitor, *state, CACHE(0, 0), CACHE(0, Unavailable), UNKNOWN_BYTES);
	use = expect_interval(&monitor, *state, CACHE(9000000, 70000), CACHE(7000000, Unavailable),
			      UNKNOWN_BYTES);
	expect_within(use.absence, "no counter");
	expect_interval(&monitor, *state, CACHE(9000000, Unavailable), CACHE(7000000, Unavailable),
			UNKNOWN_BYTES);
	resctrl_monitor_set(&monitor, 0, 0);
}

/* An older kernel adds 2^44 bytes when a counter that was taken away begins again at zero. */
static void a_counter_that_began_again_is_not_taken_for_traffic(void **state)
{
	struct resctrl_monitor monitor;

	start_watching(&monitor, *state);
	expect_interval(&monitor, *state, CACHE(0, 0), CACHE(0, Unavailable), UNKNOWN_BYTES);
	expect_interval(&monitor, *state, CACHE(0, 7000000), CACHE(0, 100), UNKNOWN_BYTES);
	expect_interval(&monitor, *state, CACHE(0, 17592186048512), CACHE(0, 200), UNKNOWN_BYTES);
	expect_interval(&monitor, *state, CACHE(0, 17592186049512), CACHE(0, 300), 1100);
	resctrl_monitor_set(&monitor, 0, 0);
}

static void it_is_never_mounted(void **state)
{
	const struct fixture *fixture = *state;
	struct resctrl_monitor monitor = { &fixture->root };
	struct frame frame = { 0 };

	assert_true(resctrl_monitor_set(&monitor, 5, 0));
	resctrl_monitor_end_interval(&monitor, &frame);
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
	struct resctrl_monitor monitor = { &fixture->root };
	struct frame frame = { 0 };

	mount_resctrl(fixture);
	mkdir_failure = EBUSY;
	resctrl_monitor_set(&monitor, 5, 0);
	mkdir_failure = 0;
	resctrl_monitor_end_interval(&monitor, &frame);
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

/* In a program of its own, because a forked child runs no cleanups. */
static int run_out_of_memory_with_a_group(const char *directory)
{
	struct resctrl_group closed = { 0 }, group = { 0 };
	struct sysroot root;
	struct error err;

	if (sysroot_open(&root, directory, &err) || resctrl_open(&closed, &root) ||
	    resctrl_open(&group, &root))
		return 2;
	resctrl_close(&closed);
	close(STDERR_FILENO);
	out_of_memory();
}

static void the_group_is_removed_when_memory_runs_out(void **state)
{
	const struct fixture *fixture = *state;
	struct strings groups = { 0 };
	int status;
	pid_t child;

	mount_resctrl(fixture);
	child = fork();
	if (!child) {
		execl("/proc/self/exe", "resctrl_test", fixture->directory, NULL);
		_exit(3);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
	sysroot_list(&fixture->root, &groups, GROUPS);
	assert_int_equal(groups.count, 1);
	assert_string_equal(groups.items[0], "theirs");
	strings_free(&groups);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		fixture_test(caches_that_the_task_does_not_use_need_no_counter),
		fixture_test(traffic_without_a_counter_is_not_taken_for_none),
		fixture_test(a_counter_that_began_again_is_not_taken_for_traffic),
		fixture_test(it_takes_all_threads_and_nobody_elses),
		fixture_test(only_the_groups_of_dead_runs_are_swept),
		fixture_test(figures_are_summed_over_caches_or_unknown),
		fixture_test(the_group_is_removed_when_memory_runs_out),
		fixture_test(it_is_never_mounted),
		fixture_test(dirty_ids_are_not_blamed_on_another_group),
		fixture_test(a_group_that_cannot_be_locked_is_removed),
	};

	if (argc == 2)
		return run_out_of_memory_with_a_group(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
