/* From a process's files in /proc and its cgroup to the advised command, through a recording. */
#include "support/fixture.h"

#include "base/text_stream.h"
#include "base/util.h"
#include "support/advice_scene.h"
#include <string.h>

#define PID 5
#define CGROUPS "sys/fs/cgroup/"

/* Every second number from @first to below @end, as the kernel lists them. */
static char *alternating(int first, int end)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	for (int id = first; id < end; id += 2)
		fprintf(out, "%s%d", id == first ? "" : ",", id);
	return text_stream_close(&stream);
}

static void put_process(const struct fixture *fixture, const char *cpus, const char *nodes,
			const char *cgroups)
{
	fixture_write(fixture, "proc/5/status", "Cpus_allowed_list:\t%s\nMems_allowed_list:\t%s\n",
		      cpus, nodes);
	fixture_write(fixture, "proc/5/task/5/status", "Cpus_allowed_list:\t%s\n", cpus);
	fixture_write(fixture, "proc/5/cgroup", "%s\n", cgroups);
}

/* It runs on node 0, which has the even ones of the @cpus, and has all its memory on node 1. */
static struct frame *misplaced(const struct fixture *fixture, int cpus)
{
	static const struct scene_task tasks[] = { { PID, 0, "far", 0, 5000, 900000, 100000 },
						   { 0 } };
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });
	struct placement placement = { 0 };

	array_for_each(row, &frame->nodes) {
		free(row->node.cpus);
		free(row->node.online_cpus);
		row->node.cpus = alternating(row->node.id, cpus);
		row->node.online_cpus = alternating(row->node.id, cpus);
		row->node.cpu_count = cpus / 2;
	}
	array_append(&placement.residency, (struct node_bytes){ 1, GIB });
	affinity_read(&placement.affinity, &fixture->root, PID);
	frame_set_placement(frame->processes.items, &placement);
	placement_free(&placement);
	return frame;
}

static void expect_advice(struct frame *frame, const char *command, const char *evidence)
{
	struct findings findings = scene_findings(frame);

	assert_int_equal(findings.count, 1);
	expect_command(findings.items, command);
	expect_within(findings.items[0].evidence, evidence);
	findings_free(&findings);
}

/* The process is in a child, which has no controller, of the cpuset that takes its parent's nodes.
 */
static void the_cpuset_is_found_without_its_file_in_proc(void **state)
{
	put_process(*state, "0-7", "1", "0::/a/b/c");
	fixture_write(*state, CGROUPS "a/cpuset.mems", "1\n");
	fixture_write(*state, CGROUPS "a/b/cpuset.mems", "\n");
	fixture_write(*state, CGROUPS "a/b/cpuset.cpus.effective", "0-3\n");
	fixture_write(*state, CGROUPS "a/b/c/cgroup.procs", "5\n");
	expect_advice(misplaced(*state, 8),
		      "echo 1,0 >/sys/fs/cgroup/a/cpuset.mems && migratepages 5 all 0", "");
	put_process(*state, "0-3", "0-1", "0::/a/b/c");
	expect_advice(misplaced(*state, 8), "taskset -acp 1,3 5", "");
}

static void a_cpuset_cannot_allow_more_than_its_parent(void **state)
{
	put_process(*state, "0-7", "1", "0::/a/b");
	fixture_write(*state, CGROUPS "a/cpuset.mems.effective", "1\n");
	fixture_write(*state, CGROUPS "a/b/cpuset.mems", "1\n");
	expect_advice(misplaced(*state, 8), "", "a cgroup above it excludes node 0 too");
}

static void version_1_has_a_hierarchy_of_its_own(void **state)
{
	put_process(*state, "0-7", "1", "5:cpu:/other\n3:cpuset:/job\n0::/other");
	fixture_write(*state, CGROUPS "other/cpuset.mems", "1\n");
	fixture_write(*state, CGROUPS "cpuset/job/cpuset.mems", "1\n");
	expect_advice(misplaced(*state, 8),
		      "echo 1,0 >/sys/fs/cgroup/cpuset/job/cpuset.mems && migratepages 5 all 0",
		      "");
}

/* In a container, the top of the mount is the container's own cgroup. */
static void a_cgroup_that_is_not_mounted_here_gets_no_command(void **state)
{
	static const char *const paths[] = { "0::/../other", "0::/..", "0::/missing" };

	fixture_write(*state, CGROUPS "cpuset.mems", "1\n");
	fixture_write(*state, "sys/fs/other/cpuset.mems", "1\n");
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		put_process(*state, "0-7", "1", paths[i]);
		expect_advice(misplaced(*state, 8), "", "directory of that cgroup is unknown");
	}
}

/* Its cpuset has no CPU of node 1, so the memory has to move. It is pinned to node 0 already. */
static void a_long_list_of_cpus_is_not_taken_for_all(void **state)
{
	char *even = alternating(0, 96);

	put_process(*state, even, "0-1", "0::/a");
	fixture_write(*state, "proc/5/cpuset", "/a\n");
	fixture_write(*state, CGROUPS "a/cpuset.cpus.effective", "%s\n", even);
	expect_advice(misplaced(*state, 96), "migratepages 5 all 0", "");
	free(even);
}

static void a_long_list_of_nodes_is_not_taken_for_all(void **state)
{
	char *odd = alternating(1, 64), command[200];

	put_process(*state, "0-7", odd, "0::/a");
	fixture_write(*state, "proc/5/cpuset", "/a\n");
	fixture_write(*state, CGROUPS "a/cpuset.mems", "%s\n", odd);
	snprintf(command, sizeof(command),
		 "echo %s,0 >/sys/fs/cgroup/a/cpuset.mems && migratepages 5 all 0", odd);
	expect_advice(misplaced(*state, 8), command, "");
	free(odd);
}

/* As a list, the 384 odd CPUs would take 1,480 characters. Each digit of the mask is 1010. */
static void many_cpus_are_given_as_a_mask(void **state)
{
	char mask[768 / 4 + 1] = "", command[300];

	memset(mask, 'a', sizeof(mask) - 1);
	snprintf(command, sizeof(command), "taskset -ap 0x%s 5", mask);
	put_process(*state, "0-767", "0-1", "0::/");
	expect_advice(misplaced(*state, 768), command, "");
}

static void a_command_is_whole_or_absent(void **state)
{
	put_process(*state, "0-8191", "0-1", "0::/");
	expect_advice(misplaced(*state, 8192), "", "too long to give");
	/* Paths that fit, that leave no room for the second step, and that do not fit at all. */
	for (int length = 190; length <= 250; length += 2) {
		char path[1100], text[1200];

		snprintf(path, sizeof(path), "%0250d/%0250d/%0250d/%0*d", 1, 2, 3, length - 20, 4);
		snprintf(text, sizeof(text), "0::/%s", path);
		put_process(*state, "0-7", "1", text);
		snprintf(text, sizeof(text), CGROUPS "%s/cpuset.mems", path);
		fixture_write(*state, text, "1\n");
		snprintf(text, sizeof(text),
			 "echo 1,0 >/sys/fs/cgroup/%s/cpuset.mems && migratepages 5 all 0", path);
		if (strlen(text) < COMMAND_SIZE)
			expect_advice(misplaced(*state, 8), text, "change its setting there too");
		else
			expect_advice(misplaced(*state, 8), "", "too long to give");
	}
}

static void a_long_policy_is_read_whole(void **state)
{
	static const char policy[] = "weighted interleave:0,2,4,6,8,10,12,14,16,18,20,22,24,26";
	const struct fixture *fixture = *state;
	struct residency counted = { 0 }, estimated = { 0 };

	fixture_write(fixture, "proc/5/numa_maps", "7f0000000000 %s N0=1 kernelpagesize_kB=4\n",
		      policy);
	assert_int_equal(residency_count(&counted, &fixture->root, PID, false), 0);
	assert_string_equal(counted.policy, policy);
	residency_estimate(&estimated, &fixture->root, PID, GIB, false);
	assert_string_equal(estimated.policy, policy);
	residency_free(&counted);
	residency_free(&estimated);
}

static void every_thread_has_its_say(void **state)
{
	const struct fixture *fixture = *state;
	struct affinity affinity;

	put_process(fixture, "0", "0-1", "0::/");
	fixture_write(fixture, "proc/5/task/6/status", "Cpus_allowed_list:\t2\n");
	affinity_read(&affinity, &fixture->root, PID);
	assert_string_equal(affinity.cpus, "0,2");
	affinity_free(&affinity);
	expect_advice(misplaced(fixture, 8), "migratepages 5 all 0", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(the_cpuset_is_found_without_its_file_in_proc),
		fixture_test(a_cpuset_cannot_allow_more_than_its_parent),
		fixture_test(version_1_has_a_hierarchy_of_its_own),
		fixture_test(a_cgroup_that_is_not_mounted_here_gets_no_command),
		fixture_test(a_long_list_of_cpus_is_not_taken_for_all),
		fixture_test(a_long_list_of_nodes_is_not_taken_for_all),
		fixture_test(many_cpus_are_given_as_a_mask),
		fixture_test(a_command_is_whole_or_absent),
		fixture_test(a_long_policy_is_read_whole),
		fixture_test(every_thread_has_its_say),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
