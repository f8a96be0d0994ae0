/* Advice on machines with other memory than DRAM, full nodes, huge pages and cached files. */
#include "support/fixture.h"

#include "support/advice_scene.h"
#include <string.h>

/* The process's memory is on node 2, which has no CPUs. DRAM gives 100 GB/s, and is in tier 4. */
static struct frame *on_tier(struct node_traits traits)
{
	struct frame *frame = scene_placed(far_task, 2, 3);

	array_for_each(node, &frame->nodes)
		node->node.traits = (struct node_traits){ .tier = 5,
							  .read_bytes_per_s = 100 * GIB,
							  .read_latency_ns = 90 };
	scene_without_cpus(frame, 2)->traits = traits;
	return frame;
}

static void only_memory_that_is_known_to_be_slower_is_left(void **state)
{
	static const struct node_traits slower[] = { { NODE_DEVICE_CXL },
						     { NODE_DEVICE_PMEM },
						     { .tier = 23 },
						     { .read_bytes_per_s = 30 * GIB },
						     { .read_latency_ns = 300 } };
	static const struct node_traits unknown[] = { { 0 },
						      { .tier = 5 },
						      { .read_latency_ns = 110 },
						      { NODE_DEVICE_GPU,
							.read_bytes_per_s = 30 * GIB } };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(slower); i++)
		expect_finding(on_tier(slower[i]), "slow_tier", "migratepages 5 2 0",
			       "slower than DRAM");
	for (size_t i = 0; i < COUNT_OF(unknown); i++)
		expect_finding(on_tier(unknown[i]), "cpuless_node", "",
			       "100% of its memory is on node 2");
}

static void hbm_is_no_fault_unless_it_is_another_sockets(void **state)
{
	static const struct node_traits hbm = { .tier = 5,
						.read_bytes_per_s = 400 * GIB,
						.read_latency_ns = 110 };
	struct frame *frame = on_tier(hbm);

	(void)state;
	expect_finding(on_tier(hbm), NULL, "", "");
	frame->nodes.items[1].node.distances.items[2] = 13;
	expect_finding(frame, "cpuless_node", "taskset -acp 2-3 5",
		       "nearest to the CPUs of node 1");
	/* Half is in the other socket's DRAM, which alone is taken from. */
	frame = on_tier(hbm);
	array_append(&placement_at(frame, 0)->residency, (struct node_bytes){ 1, GIB });
	expect_finding(frame, "remote_memory", "taskset -acp 0-1 5 && migratepages 5 1 0", "");
}

static void promotion_is_advised_once(void **state)
{
	(void)state;
	for (unsigned int mode = 0; mode < 4; mode++) {
		struct frame *frame = on_tier((struct node_traits){ NODE_DEVICE_CXL, 23 });

		frame->knows_balancing_mode = true;
		frame->balancing_mode = mode;
		frame->nodes.items[0].node.memory[MEMORY_FREE] = GIB / 2;
		expect_finding(frame, "slow_tier",
			       mode & 2 ? ""
					: "sysctl kernel.numa_balancing=$(($(sysctl -n "
					  "kernel.numa_balancing) | 2))",
			       "there is no room");
	}
}

static void pages_that_tiering_may_have_demoted_are_no_finding(void **state)
{
	struct frame *frame = on_tier((struct node_traits){ NODE_DEVICE_CXL, 23 });

	(void)state;
	frame->task_counters = 0;
	frame->balancing_mode = BALANCES_TIERS;
	expect_finding(frame, NULL, "", "");
}

static void a_node_without_memory_is_named(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	memset(frame->nodes.items[0].node.memory, 0, sizeof(frame->nodes.items[0].node.memory));
	expect_finding(frame, "memoryless_node", "taskset -acp 2-3 5",
		       "node 0, which has no memory");
}

/* Node 0 has an eighth of a GiB free, and node 1 no idle CPU. */
static struct frame *full(int64_t file_bytes, int64_t shared_bytes, int64_t dirty_bytes)
{
	struct frame *frame = scene_placed(far_task, 1, 2);
	int64_t *memory = frame->nodes.items[0].node.memory;

	frame->nodes.items[1].total.cpu_ns = frame->nodes.items[1].capacity_ns;
	memory[MEMORY_FREE] = GIB / 8;
	memory[MEMORY_FILE_PAGES] = file_bytes;
	memory[MEMORY_SHARED] = shared_bytes;
	memory[MEMORY_DIRTY] = dirty_bytes;
	memory[MEMORY_WRITEBACK] = 0;
	return frame;
}

static void only_clean_page_cache_is_room(void **state)
{
	(void)state;
	expect_finding(full(12 * GIB, 0, 0), "node_full",
		       "taskset -acp 0-1 5 && migratepages 5 all 0",
		       "Clean page cache holds 12.00 GiB");
	expect_finding(full(12 * GIB, 12 * GIB, 0), "node_full", "",
		       "Shared memory and tmpfs hold 12.00 GiB");
	expect_finding(full(12 * GIB, 0, 12 * GIB), "node_full", "", "there is no room");
	expect_finding(full(INT64_MAX, UNKNOWN_BYTES, 0), "node_full", "", "there is no room");
}

static void a_process_that_fills_a_node_is_named(void **state)
{
	struct frame *frame = full(0, 0, 0);
	struct placement hog = { 0 };

	(void)state;
	array_append(&hog.residency, (struct node_bytes){ 0, 14 * GIB });
	array_append(&frame->processes, (struct frame_process){ { 9 }, task_name_of("hog") });
	frame_set_placement(&frame->processes.items[1], &hog);
	placement_free(&hog);
	expect_finding(frame, "node_full", "", "hog (9) has 14.00 GiB there");
}

/* The process has pages of 2 MiB, and most of node 0 is a free pool. */
static struct frame *with_pool_of(uint64_t page_bytes, int64_t free_bytes)
{
	struct frame *frame = full(0, 0, 0);
	struct node *node = &frame->nodes.items[0].node;

	node->has_details = true;
	node->memory[MEMORY_FREE] = free_bytes;
	array_append(&node->pools, (struct huge_pool){ page_bytes, 8 * GIB, 8 * GIB });
	scene_add_segment(frame, 0, 1, GIB)->huge_page_bytes = 2 * MIB;
	return frame;
}

static void huge_pages_fit_only_in_a_pool_of_their_size(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	expect_finding(with_pool_of(2 * MIB, GIB / 8), "remote_memory",
		       "taskset -acp 0-1 5 && migratepages 5 all 0", "fit in the pool of node 0");
	expect_finding(with_pool_of(GIB, 7 * GIB), "remote_memory", "",
		       "too few free huge pages of its size");
	/* A recording may not tell their size. */
	frame->nodes.items[1].total.cpu_ns = frame->nodes.items[1].capacity_ns;
	placement_at(frame, 0)->residency.items[0].parts[PART_HUGE] = GIB;
	expect_finding(frame, "remote_memory", "", "size is unknown");
}

static struct frame *reading_a_file(const char *policy, const char *name, bool is_reachable)
{
	static const struct scene_task tasks[] = { { 5, 0, "wide", 0, 5000, 0, 1000000 },
						   { 5, 7, "wide", 1, 5000, 1000000, 0 },
						   { 0 } };
	struct frame *frame = scene_placed(tasks, 0, 2);
	struct segment *file = scene_add_segment(frame, 0, 0, GIB);

	file->kind = SEGMENT_FILE;
	file->is_reachable = is_reachable;
	text_replace(&file->name, name);
	snprintf(placement_at(frame, 0)->residency.policy, POLICY_SIZE, "%s", policy);
	return frame;
}

static void a_cached_file_is_evicted_by_itself(void **state)
{
	(void)state;
	expect_finding(reading_a_file("default", "/m", true), "page_cache",
		       "test -f /m && dd if=/m iflag=nocache count=0 status=none && numactl "
		       "--interleave=all -- COMMAND",
		       "/m in the page cache");
	expect_finding(reading_a_file("interleave:0-1", "/a b;c", true), "page_cache",
		       "test -f '/a b;c' && dd if='/a b;c' iflag=nocache count=0 status=none",
		       "start it as before");
	expect_finding(reading_a_file("default", "/m", false), "page_cache", "", "no name here");
}

static void many_empty_nodes_take_one_line(void **state)
{
	(void)state;
	for (int is_for_people = 0; is_for_people < 2; is_for_people++) {
		struct frame *frame = scene_placed(far_task, 0, 34);

		for (int node = 2; node < 34; node++)
			scene_without_cpus(frame, node)->memory[MEMORY_TOTAL] = 0;
		scene_expect(frame, "nodes", is_for_people ? "text" : "json",
			     is_for_people ? " empty:2-33 " : "\"node\":33,");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_memory_that_is_known_to_be_slower_is_left),
		cmocka_unit_test(hbm_is_no_fault_unless_it_is_another_sockets),
		cmocka_unit_test(promotion_is_advised_once),
		cmocka_unit_test(pages_that_tiering_may_have_demoted_are_no_finding),
		cmocka_unit_test(a_node_without_memory_is_named),
		cmocka_unit_test(only_clean_page_cache_is_room),
		cmocka_unit_test(a_process_that_fills_a_node_is_named),
		cmocka_unit_test(huge_pages_fit_only_in_a_pool_of_their_size),
		cmocka_unit_test(a_cached_file_is_evicted_by_itself),
		cmocka_unit_test(many_empty_nodes_take_one_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
