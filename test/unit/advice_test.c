/* The rules that the lab cannot provoke, on frames that have been through a recording. */
#include "support/fixture.h"

#include "advice/advice.h"
#include "base/util.h"
#include "support/scene.h"
#include <string.h>

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

/* One busy CPU on node 0, 90% remote. */
static const struct scene_task far[] = { { 5, 0, "far", 0, 5000, 900000, 100000 }, { 0 } };

/* Each process has 1 GiB on @node. */
static struct frame *placed(const struct scene_task *tasks, int node, int nodes)
{
	struct frame *frame = scene_frame((struct scene){ tasks, nodes });

	array_for_each(process, &frame->processes) {
		if (!(process->placement = calloc(1, sizeof(*process->placement))))
			abort();
		array_append(&process->placement->residency, (struct node_bytes){ node, GIB });
	}
	return frame;
}

static struct frame *with_memory_on(int node, int nodes)
{
	return placed(far, node, nodes);
}

/* @rule is NULL for no finding. */
static void expect_first(struct frame *frame, const char *rule, const char *command)
{
	struct model *model = model_build(scene_recorded(frame));
	struct findings findings = { 0 };
	char printed[COMMAND_SIZE] = "";

	advice_find(&findings, model, &everything, 0);
	assert_string_equal(findings.count ? findings.items[0].rule : "none", rule ?: "none");
	if (findings.count)
		actions_format(&findings.items[0].actions, printed);
	assert_string_equal(printed, command);
	array_free(&findings);
	scene_free(model);
}

static void hot_data_on_a_tier_is_brought_home(void **state)
{
	struct frame *frame = with_memory_on(2, 3);
	struct node *tier = &frame->nodes.items[2].node;

	(void)state;
	*tier->cpus = *tier->online_cpus = '\0';
	tier->cpu_count = 0;
	expect_first(frame, "slow_tier", "migratepages 5 2 0");
}

static void check_page_cache(int64_t file_bytes, int64_t shared_bytes)
{
	struct frame *frame = with_memory_on(1, 2);

	frame->nodes.items[1].total.cpu_ns = frame->nodes.items[1].capacity_ns;
	frame->nodes.items[0].node.memory[MEMORY_FREE] = GIB / 8;
	frame->nodes.items[0].node.memory[MEMORY_FILE_PAGES] = file_bytes;
	frame->nodes.items[0].node.memory[MEMORY_SHARED] = shared_bytes;
	expect_first(frame, "node_full",
		     "sync && echo 1 >/proc/sys/vm/drop_caches && taskset -acp 0-1 5 && "
		     "migratepages 5 all 0");
}

static void page_cache_is_named_where_it_fills_the_node(void **state)
{
	(void)state;
	check_page_cache(12 * GIB, 0);
	check_page_cache(INT64_MAX, UNKNOWN_BYTES);
}

static void memory_moves_when_the_other_node_is_busy(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "far", 0, 5000, 900000, 100000 },
						   { 6, 0, "near", 1, 10000, 0, 1000000 },
						   { 0 } };

	(void)state;
	expect_first(with_memory_on(1, 2), "remote_memory", "taskset -acp 2-3 5");
	expect_first(placed(tasks, 1, 2), "remote_memory",
		     "taskset -acp 0-1 5 && migratepages 5 all 0");
	/* Of unknown size, it is not moved. */
	expect_first(scene_frame((struct scene){ tasks, 2 }), "remote_memory", "");
}

static void the_costliest_comes_first(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "small", 0, 1000, 900000, 100000 },
						   { 6, 0, "large", 0, 4000, 600000, 400000 },
						   { 0 } };

	(void)state;
	expect_first(placed(tasks, 1, 2), "remote_memory", "taskset -acp 2-3 6");
}

static void a_cpuset_bounds_the_advice(void **state)
{
	struct frame *frame = with_memory_on(1, 2);

	(void)state;
	frame->processes.items[0].placement->affinity =
		(struct affinity){ .cpuset_cpus = strdup("0,3") };
	expect_first(frame, "remote_memory", "taskset -acp 3 5");
	frame = with_memory_on(1, 2);
	frame->processes.items[0].placement->affinity =
		(struct affinity){ .cpuset_nodes = strdup("1"), .cpuset = strdup("/a") };
	frame->nodes.items[0].node.memory[MEMORY_FREE] = GIB / 2;
	expect_first(frame, "forced_placement", "echo 1,0 >/a/cpuset.mems");
}

static struct frame *spread(uid_t uid, const char *cgroups, const char *policy)
{
	static const struct scene_task tasks[] = { { 5, 0, "wide", 0, 10000, 0, 1000000 },
						   { 5, 7, "wide", 1, 10000, 1000000, 0 },
						   { 0 } };
	struct frame *frame = placed(tasks, 0, 2);
	struct frame_process *process = frame->processes.items;

	process->uid = uid;
	process->cgroups = strdup(cgroups);
	process->placement->affinity = (struct affinity){ .arguments = "./wide" };
	snprintf(process->placement->residency.policy, sizeof(process->placement->residency.policy),
		 "%s", policy);
	return frame;
}

static void root_is_told_to_restart_only_its_own_commands(void **state)
{
	(void)state;
	expect_first(spread(0, "/user.slice/session-2.scope\n", ""), "first_touch",
		     "numactl --interleave=all -- ./wide");
	expect_first(spread(1000, "/\n", ""), "first_touch", "numactl --interleave=all -- COMMAND");
	expect_first(spread(0, "/docker/" ID "\n", ""), "first_touch",
		     "numactl --interleave=all -- COMMAND");
	expect_first(spread(0, "/\n", "bind:0"), "forced_placement",
		     "numactl --localalloc -- ./wide");
}

static struct frame *with_traffic(uint64_t first_gb, uint64_t second_gb)
{
	static const struct scene_task near[] = { { 5, 0, "near", 0, 5000, 0, 1000000 }, { 0 } };
	struct frame *frame = scene_frame((struct scene){ near, 2 });

	for (int socket = 0; socket < 2; socket++) {
		struct uncore_count count = { { socket, NO_NODE, 0 },
					      "pmu",
					      (socket ? second_gb : first_gb) * 1000000000 };

		frame_add_uncore(frame, &count);
	}
	return frame;
}

static void only_a_busy_lopsided_socket_is_a_finding(void **state)
{
	(void)state;
	expect_first(with_traffic(100, 1), "lopsided_sockets",
		     "numatop report -n 1 --top 5 --sort dram_bytes_estimate");
	expect_first(with_traffic(100, 90), NULL, "");
	expect_first(with_traffic(2, 0), NULL, "");
}

static void an_idle_task_or_one_node_gets_no_advice(void **state)
{
	static const struct scene_task idle[] = { { 5, 0, "idle", 0, 10, 900000, 100000 }, { 0 } };

	(void)state;
	expect_first(scene_frame((struct scene){ idle, 2 }), NULL, "");
	expect_first(with_memory_on(0, 1), NULL, "");
}

static void the_screen_considers_only_the_costliest(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "half", 0, 5000, 500, 500 },
						   { 6, 0, "brief", 0, 1000, 999, 1 },
						   { 7, 0, "worst", 0, 4000, 900, 100 },
						   { 0 } };
	struct model *model = model_build(placed(tasks, 1, 2));
	struct findings findings = { 0 };

	(void)state;
	advice_find(&findings, model, &everything, 2);
	assert_int_equal(findings.count, 2);
	assert_string_equal(findings.items[0].process->name.text, "worst");
	assert_string_equal(findings.items[1].process->name.text, "half");
	array_free(&findings);
	scene_free(model);
}

static void a_full_stop_in_a_name_does_not_end_the_headline(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "a. b", 0, 5000, 900000, 100000 },
						   { 0 } };
	struct model *model = model_build(placed(tasks, 1, 2));
	struct findings findings = { 0 };

	(void)state;
	advice_find(&findings, model, &everything, 0);
	assert_string_equal(findings.items[0].headline,
			    "a. b runs on node 0, but 100% of its memory is on node 1.");
	assert_string_equal(findings.items[0].evidence,
			    "a. b runs on node 0, but 100% of its memory is on node 1. "
			    "Node 1 has idle CPUs for its threads.");
	array_free(&findings);
	scene_free(model);
}

static void an_action_names_its_task_and_node(void **state)
{
	struct frame *frame = with_memory_on(1, 2);
	struct findings findings = { 0 };
	const struct actions *actions;
	struct model *model;

	(void)state;
	frame->processes.items[0].key.start_ns = 1234;
	model = model_build(frame);
	advice_find(&findings, model, &everything, 0);
	actions = &findings.items[0].actions;
	assert_int_equal(actions->count, 1);
	assert_int_equal(actions->items[0].kind, ACTION_PIN_THREADS);
	assert_true(task_key_equal(actions->items[0].task, (struct task_key){ 5, 1234 }));
	assert_int_equal(actions->items[0].node->node.id, 1);
	array_free(&findings);
	scene_free(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_screen_considers_only_the_costliest),
		cmocka_unit_test(a_full_stop_in_a_name_does_not_end_the_headline),
		cmocka_unit_test(an_action_names_its_task_and_node),
		cmocka_unit_test(hot_data_on_a_tier_is_brought_home),
		cmocka_unit_test(page_cache_is_named_where_it_fills_the_node),
		cmocka_unit_test(memory_moves_when_the_other_node_is_busy),
		cmocka_unit_test(the_costliest_comes_first),
		cmocka_unit_test(a_cpuset_bounds_the_advice),
		cmocka_unit_test(root_is_told_to_restart_only_its_own_commands),
		cmocka_unit_test(only_a_busy_lopsided_socket_is_a_finding),
		cmocka_unit_test(an_idle_task_or_one_node_gets_no_advice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
