/* The readers of /proc and /sys. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "host/affinity.h"
#include "host/allowance.h"
#include "host/cpu_times.h"
#include "host/maps.h"
#include "host/residency.h"
#include "host/rights.h"
#include "host/task.h"
#include "host/topology.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SYSTEM "sys/devices/system/"

static void a_name_cannot_pose_as_stat_fields(void **state)
{
	struct fixture *fixture = *state;
	struct task_stat stat;

	fixture_task(fixture, (struct fake_task){ 4194303, .name = ") Z 9\n(", .threads = 3,
						  .start_ticks = 250, .cpu_ticks = 7, .cpu = 511 });
	assert_int_equal(task_read_stat(&fixture->root, 4194303, 4194303, &stat), 0);
	assert_string_equal(stat.name, ") Z 9\n(");
	assert_false(stat.has_exited);
	assert_int_equal(stat.threads, 3);
	assert_int_equal(stat.start_ns, 2500 * NS_PER_MS);
	assert_int_equal(stat.cpu_ns, 70 * NS_PER_MS);
	assert_int_equal(stat.last_cpu, 511);

	fixture_write(fixture, "proc/5/task/5/stat", "5 (cut) S 1 1");
	assert_int_equal(task_read_stat(&fixture->root, 5, 5, &stat), -EINVAL);
}

static void cgroup_paths_may_hold_colons(void **state)
{
	struct fixture *fixture = *state;
	char *paths;

	fixture_write(fixture, "proc/5/cgroup", "3:cpu,cpuacct:/a\n0::/pod:x/y\n");
	paths = task_read_cgroups(&fixture->root, 5);
	assert_string_equal(paths, "/a\n/pod:x/y\n");
	free(paths);
}

static void a_cpu_claimed_twice_counts_in_the_lowest_node(void **state)
{
	struct fixture *fixture = *state;
	struct topology topology;
	struct error err;

	fixture_write(fixture, SYSTEM "cpu/online", "0-2\n");
	fixture_write(fixture, SYSTEM "node/node2/cpulist", "0-1\n");
	fixture_write(fixture, SYSTEM "node/node10/cpulist", "1-3\n");
	fixture_write(fixture, SYSTEM "node/node10/meminfo",
		      "Node 10 Dirty: 4 kB\nNode 10 Writeback: 8 kB\nNode 10 WritebackTmp: 9 kB\n");
	assert_int_equal(topology_read(&topology, &fixture->root, &err), 0);
	assert_int_equal(topology_node_of(&topology, 1), 2);
	assert_int_equal(topology_node_of(&topology, 2), 10);
	assert_int_equal(topology_node_of(&topology, 4), NO_NODE);
	assert_int_equal(topology.nodes.items[1].cpu_count, 1);
	assert_string_equal(topology.nodes.items[1].online_cpus, "1-2");
	assert_int_equal(topology.nodes.items[1].memory[MEMORY_WRITEBACK], 8192);
	assert_int_equal(topology.nodes.items[1].memory[MEMORY_TOTAL], UNKNOWN_BYTES);
	topology_free(&topology);
}

static void a_kernel_without_numa_has_one_node(void **state)
{
	struct fixture *fixture = *state;
	struct topology topology;
	struct error err;

	fixture_write(fixture, SYSTEM "cpu/online", "0-3\n");
	fixture_write(fixture, SYSTEM "cpu/nohz_full", "2\n");
	fixture_write(fixture, "proc/meminfo", "MemTotal:       2048 kB\n");
	assert_int_equal(topology_read(&topology, &fixture->root, &err), 0);
	assert_int_equal(topology.nodes.count, 1);
	assert_string_equal(topology.nodes.items[0].cpus, "0-3");
	assert_int_equal(topology.nodes.items[0].memory[MEMORY_TOTAL], 2 * MIB);
	assert_true(idset_has(&topology.isolated, 2));
	topology_free(&topology);
}

static void busy_time_leaves_out_idle_iowait_and_steal(void **state)
{
	struct fixture *fixture = *state;
	struct cpu_times before = { 0 }, after = { 0 };

	fixture_write(fixture, "proc/stat", "cpu  9 9 9 9 9 9 9 9\ncpu2 0 0 0 0 0 0 0 0 0 0\n");
	cpu_times_read(&before, &fixture->root);
	fixture_write(
		fixture, "proc/stat",
		"cpu  9 9 9 9 9 9 9 9\ncpu0 1 1 1 1 1 1 1 1 0 0\ncpu2 1 2 4 8 16 32 64 128 0 0\n");
	cpu_times_read(&after, &fixture->root);
	assert_int_equal(cpu_time_between(&before, &after, 2).busy_ns, 1030 * NS_PER_MS);
	assert_int_equal(cpu_time_between(&before, &after, 2).stolen_ns, 1280 * NS_PER_MS);
	assert_false(cpu_time_between(&before, &after, 0).is_known);
	array_free(&before);
	array_free(&after);
}

static void each_mapping_counts_with_its_own_page_size(void **state)
{
	struct fixture *fixture = *state;
	struct residency residency = { 0 };

	fixture_write(fixture, "proc/5/status", "Name:\tx\nTgid:\t5\nVmRSS:\t100 kB\n");
	fixture_write(
		fixture, "proc/5/numa_maps",
		"400000 default file=/a\\040N1\\0759 mapped=3 N0=1 N33=2 kernelpagesize_kB=4\n"
		"600000 bind:33 huge N33=2 kernelpagesize_kB=2048\n"
		"800000 default\n");
	assert_int_equal(residency_read(&residency, &fixture->root, 5, false), 0);
	assert_int_equal(residency.count, 2);
	assert_int_equal(residency_on(&residency, 0), 4 * KIB);
	assert_int_equal(residency_on(&residency, 33), 8 * KIB + 4 * MIB);
	residency_free(&residency);
}

/* A copied /proc cannot be sampled, so all that is left to see is that numa_maps is not used. */
static void numa_maps_of_a_large_process_is_not_read(void **state)
{
	struct fixture *fixture = *state;
	struct residency residency = { 0 };

	fixture_write(fixture, "proc/5/status", "Name:\tx\nTgid:\t5\nVmRSS:\t3000000 kB\n");
	fixture_write(fixture, "proc/5/numa_maps",
		      "400000 default N0=750000 kernelpagesize_kB=4\n");
	assert_int_equal(residency_read(&residency, &fixture->root, 5, false), -ENODATA);
	assert_int_equal(residency.count, 0);
}

/* 100 MB of page tables span 50 GB or more, however few pages they hold. */
static void numa_maps_of_a_process_with_large_page_tables_is_not_read(void **state)
{
	struct fixture *fixture = *state;
	struct residency residency = { 0 };

	fixture_write(fixture, "proc/5/status",
		      "Name:\tx\nTgid:\t5\nVmRSS:\t100 kB\nVmPTE:\t100000 kB\n");
	fixture_write(fixture, "proc/5/numa_maps", "400000 default N0=25 kernelpagesize_kB=4\n");
	assert_int_equal(residency_read(&residency, &fixture->root, 5, false), -ENODATA);
}

/*
 * Shows the sampler only a mapping of ours, of which every fourth page is resident, and one of
 * @reserved_bytes without a page.
 */
static int estimate_quarter(const struct fixture *fixture, uint64_t claimed_bytes,
			    size_t reserved_bytes, struct residency *residency)
{
	size_t size = 64 * MIB, page = (size_t)getpagesize();
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	     path[64];
	char *reserved = mmap(NULL, reserved_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int rc;

	assert_true(reserved != MAP_FAILED);
	madvise(map, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += 4 * page)
		map[at] = 1;
	snprintf(path, sizeof(path), "proc/%d/maps", getpid());
	fixture_write(
		fixture, path,
		"1000-100000000000 ---p 0 0:0 0\n%lx-%lx rw-p 0 0:0 0\n%lx-%lx rw-p 0 0:0 0\n",
		(unsigned long)reserved, (unsigned long)reserved + reserved_bytes,
		(unsigned long)map, (unsigned long)map + size);
	rc = residency_estimate(residency, &fixture->root, getpid(), claimed_bytes, false);
	munmap(map, size);
	munmap(reserved, reserved_bytes);
	/* Containers often forbid move_pages. */
	if (rc == -ENOSYS || rc == -EACCES)
		skip();
	return rc;
}

static void a_sample_of_pages_is_scaled_to_the_resident_size(void **state)
{
	struct residency residency = { 0 };
	uint64_t bytes = 0;

	assert_int_equal(estimate_quarter(*state, 16 * MIB, MIB, &residency), 0);
	assert_true(residency.is_estimate);
	array_for_each(entry, &residency)
		bytes += entry->bytes;
	assert_in_range(bytes, 16 * MIB - residency.count, 16 * MIB);
	residency_free(&residency);
}

static void an_untouched_reservation_does_not_hide_the_pages(void **state)
{
	struct residency residency = { 0 };

	assert_int_equal(estimate_quarter(*state, 16 * MIB, 200000 * MIB, &residency), 0);
	assert_true(residency.count > 0);
	residency_free(&residency);
}

static void a_sample_that_misses_resident_pages_is_withheld(void **state)
{
	struct residency residency = { 0 };

	assert_int_equal(estimate_quarter(*state, 20 * MIB, MIB, &residency), -ENODATA);
	residency_free(&residency);
}

static void pid_zero_is_never_looked_up(void **state)
{
	void *address = state;
	int node = INT32_MIN;

	assert_int_equal(pages_locate(0, 1, &address, &node), -ESRCH);
	assert_int_equal(node, INT32_MIN);
}

static void a_nodes_reserve_is_its_zones_high_watermarks(void **state)
{
	const struct fixture *fixture = *state;

	fixture_write(fixture, "proc/zoneinfo",
		      "Node 0, zone DMA\n  high 5\nNode 1, zone DMA32\n  low 1\n  high 30\n"
		      "    high:  999\nNode 1, zone Normal\n  high 70\n");
	assert_int_equal(node_reserve_bytes(&fixture->root, 1), 100 * (size_t)getpagesize());
}

static void fields_are_found_after_a_long_list_of_groups(void **state)
{
	static const char *const paths[] = { "proc/self/status", "proc/5/task/5/status" };
	struct fixture *fixture = *state;
	struct affinity affinity;
	struct allowance allowance;
	struct rights rights;

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		fixture_write(fixture, paths[i],
			      "Name:\tCapEff:0\nGroups:\t%020000d\nCapEff:\t0000004000000000\n"
			      "Seccomp:\t2\nCpus_allowed_list:\t0-2,8\n",
			      1);
	rights_read(&rights, &fixture->root);
	assert_true(rights.cap_perfmon && !rights.cap_sys_admin && rights.has_seccomp_filter);

	affinity_read(&affinity, &fixture->root, 5);
	assert_string_equal(affinity.cpus, "0-2,8");
	assert_null(affinity.cpuset_nodes);
	affinity_free(&affinity);

	assert_int_equal(allowance_read(&allowance, &fixture->root), 0);
	assert_int_equal(idset_size(&allowance.cpus), 4);
	assert_int_equal(idset_size(&allowance.nodes), 0);
	allowance_free(&allowance);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(a_name_cannot_pose_as_stat_fields),
		fixture_test(cgroup_paths_may_hold_colons),
		fixture_test(a_cpu_claimed_twice_counts_in_the_lowest_node),
		fixture_test(a_kernel_without_numa_has_one_node),
		fixture_test(busy_time_leaves_out_idle_iowait_and_steal),
		fixture_test(each_mapping_counts_with_its_own_page_size),
		fixture_test(numa_maps_of_a_large_process_is_not_read),
		fixture_test(a_sample_of_pages_is_scaled_to_the_resident_size),
		fixture_test(numa_maps_of_a_process_with_large_page_tables_is_not_read),
		fixture_test(an_untouched_reservation_does_not_hide_the_pages),
		fixture_test(a_sample_that_misses_resident_pages_is_withheld),
		fixture_test(a_nodes_reserve_is_its_zones_high_watermarks),
		fixture_test(fields_are_found_after_a_long_list_of_groups),
		cmocka_unit_test(pid_zero_is_never_looked_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
