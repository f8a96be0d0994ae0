/* From uncore counts to rows, and to the processes' shares. */
#include "support/fixture.h"

#include "base/util.h"
#include "frame/total.h"
#include "support/scene.h"

/* On nodes 0 and 1: 100 + 300 accesses reach socket 0, and 900 + 100 reach socket 1. */
static const struct scene_task tasks[] = { { 5, 0, "far", 0, 100, 900, 100 },
					   { 6, 0, "other", 1, 100, 300, 100 },
					   { 0 } };

static void add_reads(struct frame *frame, int socket, int channel, uint64_t bytes,
		      enum count_state state)
{
	frame_add_uncore(
		frame, &(struct uncore_count){ { socket, NO_NODE, channel }, "pmu", bytes, state });
}

static void expect(struct frame *frame, const char *view, const char *part, const char *other)
{
	struct model *model = model_build(frame);
	char *text = scene_report(model, view, "json", NULL);

	expect_within(text, part);
	expect_within(text, other);
	free(text);
	scene_free(model);
}

static void traffic_is_shared_by_accesses_to_each_socket(void **state)
{
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });

	(void)state;
	add_reads(frame, 0, 0, 4000, COUNT_EXACT);
	add_reads(frame, 1, 0, 1000, COUNT_EXACT);
	expect(frame, "processes", "\"dram_bytes_estimate\":1900,",
	       "\"dram_bytes_estimate\":3100,");
}

static void a_lopsided_channel_is_marked(void **state)
{
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });
	const uint64_t bytes[] = { 200, 100, 80, 20, 0 };

	(void)state;
	for (int i = 0; i < 5; i++)
		add_reads(frame, 0, i, bytes[i], COUNT_EXACT);
	expect(frame, "bandwidth", "200,\"method\":\"counted\",\"balance\":\"high\"",
	       "20,\"method\":\"counted\",\"balance\":\"low\"");
}

static void one_unknown_channel_or_interval_leaves_the_sum_unknown(void **state)
{
	struct total total = { 0 };

	(void)state;
	for (int interval = 0; interval < 2; interval++) {
		struct frame *frame = scene_frame((struct scene){ tasks, 2 });

		add_reads(frame, 0, 0, 7, COUNT_SCALED);
		add_reads(frame, 1, 0, 1, COUNT_EXACT);
		if (interval)
			add_reads(frame, 1, 1, 1, COUNT_EXACT);
		total_add(&total, frame);
		frame_free(frame);
	}
	expect(total_take(&total), "bandwidth", "\"total_bytes\":14,\"method\":\"estimated\"",
	       "\"socket\",\"id\":1,\"socket\":1,\"medium\":\"dram\",\"pmu\":null,\"read_bytes\":"
	       "null");
}

static void add_count(struct frame *frame, enum uncore_kind kind, enum quantity quantity,
		      uint64_t value)
{
	struct uncore_count count = { { 0, NO_NODE, 0, kind, MEDIUM_DRAM, quantity },
				      "pmu",
				      value };

	frame_add_uncore(frame, &count);
}

static void l3_misses_are_the_lookups_that_did_not_hit(void **state)
{
	(void)state;
	for (int has_hits = 0; has_hits < 2; has_hits++) {
		struct frame *frame = scene_frame((struct scene){ tasks, 2 });

		add_count(frame, UNCORE_CACHE, QUANTITY_LOOKUPS, 1000);
		if (has_hits)
			add_count(frame, UNCORE_CACHE, QUANTITY_HITS, 750);
		expect(frame, "l3", has_hits ? "\"misses\":250}" : "\"misses\":null}", "");
	}
}

static void directions_go_through_a_recording(void **state)
{
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });

	(void)state;
	add_count(frame, UNCORE_CHANNEL, QUANTITY_CLOCKS, 1000);
	add_count(frame, UNCORE_CHANNEL, QUANTITY_READ_ACTIVATE, 11);
	add_count(frame, UNCORE_CHANNEL, QUANTITY_WRITE_ACTIVATE, 12);
	add_count(frame, UNCORE_CHANNEL, QUANTITY_READ_PRECHARGE, 13);
	add_count(frame, UNCORE_CHANNEL, QUANTITY_WRITE_PRECHARGE, 14);
	add_count(frame, UNCORE_CHANNEL, QUANTITY_READ_DATA_SLOTS, 600);
	add_count(frame, UNCORE_CHANNEL, QUANTITY_WRITE_DATA_SLOTS, 200);
	expect(scene_recorded(frame), "dram",
	       "\"read_activate\":11,\"write_activate\":12,\"read_precharge\":13,"
	       "\"write_precharge\":14,",
	       "\"read_bus_util_pct\":30.0,\"write_bus_util_pct\":10.0}");
}

static void expect_dump(struct frame *frame, struct page_request request, const char *part)
{
	struct model *model = model_build(frame);
	char *text = scene_dump(model, &request, 24);

	expect_within(text, part);
	free(text);
	scene_free(model);
}

static void a_sockets_traffic_is_no_nodes_if_it_has_several(void **state)
{
	(void)state;
	for (int is_shared = 0; is_shared < 2; is_shared++) {
		struct frame *frame = scene_frame((struct scene){ tasks, 2 });

		frame->nodes.items[1].node.socket = !is_shared;
		add_reads(frame, 0, 0, 3 * MIB, COUNT_EXACT);
		expect_dump(frame, (struct page_request){ WINDOW_NODE },
			    is_shared ? "Memory controller bandwidth:                -\n"
				      : "Memory controller bandwidth:            3.0MB\n");
	}
}

static void windows_13_and_14_have_intels_layout(void **state)
{
	static const char *const expected[] = {
		"*** Monitoring a process with LLC occupancy (interval: 5.0s)\n"
		"   PID           PROC     RMA(K)     LMA(K)    LLC.OCCUPANCY(MB)      CPU%%\n"
		"     5            far        0.9        0.1                  2.5       0.5\n",
		"*** Monitoring a thread with memory bandwidth (interval: 5.0s)\n"
		"   LWP           PROC    RMA(K)    LMA(K)   MBAND.TOTAL   MBAND.LOCAL     CPU%%\n"
		"     5            far       0.9       0.1         7.0MB         1.0MB      2.0\n",
	};

	(void)state;
	for (int is_thread = 0; is_thread < 2; is_thread++) {
		struct frame *frame = scene_frame((struct scene){ tasks, 2 });

		frame->cache_use =
			(struct cache_use){ 5, 5 * is_thread, 5 * MIB / 2, 7 * MIB, MIB };
		expect_dump(
			frame,
			(struct page_request){ is_thread ? WINDOW_TASK_BANDWIDTH : WINDOW_OCCUPANCY,
					       { { 5 }, 5 * is_thread } },
			expected[is_thread]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(traffic_is_shared_by_accesses_to_each_socket),
		cmocka_unit_test(a_lopsided_channel_is_marked),
		cmocka_unit_test(l3_misses_are_the_lookups_that_did_not_hit),
		cmocka_unit_test(directions_go_through_a_recording),
		cmocka_unit_test(one_unknown_channel_or_interval_leaves_the_sum_unknown),
		cmocka_unit_test(a_sockets_traffic_is_no_nodes_if_it_has_several),
		cmocka_unit_test(windows_13_and_14_have_intels_layout),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
