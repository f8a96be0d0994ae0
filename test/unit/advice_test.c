/* The rules about one process on an ordinary machine, on frames that have been through a recording.
 */
#include "support/fixture.h"

#include "support/advice_scene.h"
#include <string.h>

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void expect_first(struct frame *frame, const char *rule, const char *command)
{
	expect_finding(frame, rule, command, "");
}

static void memory_moves_when_the_other_node_is_busy(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "far", 0, 5000, 900000, 100000 },
						   { 6, 0, "near", 1, 10000, 0, 1000000 },
						   { 0 } };

	(void)state;
	expect_first(scene_placed(far_task, 1, 2), "remote_memory", "taskset -acp 2-3 5");
	expect_first(scene_placed(tasks, 1, 2), "remote_memory",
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
	expect_first(scene_placed(tasks, 1, 2), "remote_memory", "taskset -acp 2-3 6");
}

static void a_cpuset_bounds_the_advice(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	text_replace(&placement_at(frame, 0)->affinity.cpus, "0");
	placement_at(frame, 0)->affinity.cpuset_cpus = strdup("0,3");
	expect_first(frame, "remote_memory", "taskset -acp 3 5");
	frame = scene_placed(far_task, 1, 2);
	placement_at(frame, 0)->affinity.cpuset_nodes = strdup("1");
	placement_at(frame, 0)->affinity.cpuset = strdup("/a");
	frame->nodes.items[0].node.memory[MEMORY_FREE] = GIB / 2;
	expect_first(frame, "forced_placement", "echo 1,0 >/a/cpuset.mems");
}

static struct frame *spread(uid_t uid, const char *cgroups, const char *policy)
{
	static const struct scene_task tasks[] = { { 5, 0, "wide", 0, 10000, 0, 1000000 },
						   { 5, 7, "wide", 1, 10000, 1000000, 0 },
						   { 0 } };
	struct frame *frame = scene_placed(tasks, 0, 2);
	struct frame_process *process = frame->processes.items;

	process->uid = uid;
	process->cgroups = strdup(cgroups);
	strcpy(process->placement->affinity.arguments, "./wide");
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
	expect_first(scene_placed(far_task, 0, 1), NULL, "");
}

static void the_screen_considers_only_the_costliest(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "half", 0, 5000, 500, 500 },
						   { 6, 0, "brief", 0, 1000, 999, 1 },
						   { 7, 0, "worst", 0, 4000, 900, 100 },
						   { 0 } };
	struct model *model = model_build(scene_placed(tasks, 1, 2));
	struct findings findings = { 0 };

	(void)state;
	advice_find(&findings, model, &(struct advice_query){ &everything, 2 });
	assert_int_equal(findings.count, 2);
	assert_string_equal(findings.items[0].subject.name.text, "worst");
	assert_string_equal(findings.items[1].subject.name.text, "half");
	findings_free(&findings);
	scene_free(model);
}

static void a_cache_of_services_follows_the_model(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "first", 0, 5000, 900, 100 },
						   { 6, 0, "second", 0, 4000, 900, 100 },
						   { 0 } };
	struct advice_query query = { &everything, .cache = service_cache_new() };

	(void)state;
	for (int gone = 0; gone < 2; gone++) {
		struct model *model = model_build(scene_placed(tasks + gone, 1, 2));

		for (int again = 0; again < 2; again++) {
			struct findings findings = { 0 };

			advice_find(&findings, model, &query);
			assert_int_equal(findings.count, 2 - gone);
			assert_string_equal(findings.items[0].subject.name.text, tasks[gone].name);
			findings_free(&findings);
		}
		scene_free(model);
	}
	service_cache_free(query.cache);
}

/* All its remote loads find their line in another cache, but they are only 5% of its loads. */
static void a_little_bouncing_is_not_blamed_on_placement(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);
	struct hist_entry entry = { { 0, 5, NO_ENTRY, NO_ENTRY, NO_ENTRY, 0, 1, SAMPLED_LOAD },
				    { .samples = 1900, .weight = 1900 } };

	(void)state;
	frame->profile = profile_new(16);
	snprintf(frame->profile->sampler, sizeof(frame->profile->sampler), "SPE");
	profile_add_process(frame->profile, frame->processes.items[0].key);
	profile_add_entry(frame->profile, entry);
	entry.key.level = LEVEL_REMOTE_CACHE;
	entry.key.locality = LOCALITY_REMOTE;
	entry.key.is_hitm = true;
	entry.sum = (struct sample_sum){ .samples = 100, .weight = 100 };
	profile_add_entry(frame->profile, entry);
	expect_first(frame, NULL, "");
}

static void a_full_stop_in_a_name_does_not_end_the_headline(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "a. b", 0, 5000, 900000, 100000 },
						   { 0 } };
	struct findings findings = scene_findings(scene_placed(tasks, 1, 2));

	(void)state;
	assert_string_equal(findings.items[0].headline,
			    "a. b runs on node 0, but 100% of its memory is on node 1.");
	assert_string_equal(findings.items[0].evidence,
			    "a. b runs on node 0, but 100% of its memory is on node 1. "
			    "Node 1 has idle CPUs for its threads.");
	findings_free(&findings);
}

static void an_action_names_its_task_and_node(void **state)
{
	struct findings findings = scene_findings(scene_placed(far_task, 1, 2));
	const struct actions *actions = &findings.items[0].actions;

	(void)state;
	assert_int_equal(actions->count, 1);
	assert_int_equal(actions->items[0].kind, ACTION_PIN_THREADS);
	assert_int_equal(actions->items[0].node, 1);
	assert_int_equal(actions->tasks.count, 1);
	assert_true(task_key_equal(actions->tasks.items[0], (struct task_key){ 5, 5 * NS_PER_S }));
	findings_free(&findings);
}

static void isolated_cpus_are_left_out_and_left_alone(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	frame->nodes.items[1].node.isolated_cpus = strdup("3");
	expect_first(frame, "remote_memory", "taskset -acp 2 5");
	frame = scene_placed(far_task, 1, 2);
	frame->nodes.items[0].node.isolated_cpus = strdup("1");
	text_replace(&placement_at(frame, 0)->affinity.cpus, "1");
	expect_first(frame, "remote_memory", "migratepages 5 all 0");
}

static void a_programs_own_pinning_is_kept(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	placement_at(frame, 0)->affinity.threads_differ = true;
	expect_first(frame, "remote_memory", "migratepages 5 all 0");
}

static struct frame *with_device_on(int device_node, int memory_node,
				    const struct scene_task *tasks)
{
	struct frame *frame = scene_placed(tasks, memory_node, 2);

	array_append(&placement_at(frame, 0)->devices,
		     (struct held_device){ "nvme0", device_node });
	return frame;
}

static void a_process_goes_to_its_device_and_never_away(void **state)
{
	static const struct scene_task local[] = { { 5, 0, "local", 0, 5000, 0, 1000000 }, { 0 } };
	struct frame *frame = with_device_on(1, 1, far_task);

	(void)state;
	expect_first(with_device_on(0, 1, far_task), "remote_memory",
		     "taskset -acp 0-1 5 && migratepages 5 all 0");
	frame->nodes.items[1].total.cpu_ns = frame->nodes.items[1].capacity_ns;
	expect_finding(frame, "remote_memory", "", "away from a device");
	expect_finding(with_device_on(1, 0, local), "far_device",
		       "taskset -acp 2-3 5 && migratepages 5 all 1",
		       "has nvme0 open, which is on node 1");
	expect_first(with_device_on(0, 0, local), NULL, "");
}

static void two_findings_do_not_claim_the_same_room(void **state)
{
	static const struct scene_task tasks[] = { { 5, 0, "a", 0, 5000, 900000, 100000 },
						   { 6, 0, "b", 0, 4000, 900000, 100000 },
						   { 0 } };
	struct frame *frame = scene_placed(tasks, 1, 2);
	struct findings findings;

	(void)state;
	frame->nodes.items[1].total.cpu_ns = frame->nodes.items[1].capacity_ns;
	frame->nodes.items[0].node.memory[MEMORY_FREE] = 3 * GIB / 2;
	findings = scene_findings(frame);
	expect_command(&findings.items[0], "taskset -acp 0-1 5 && migratepages 5 all 0");
	expect_command(&findings.items[1], "");
	findings_free(&findings);
}

static struct frame *without_counts(const struct scene_task *tasks, int node)
{
	struct frame *frame = scene_placed(tasks, node, 2);

	frame->task_counters = 0;
	return frame;
}

static void placement_alone_is_a_basis(void **state)
{
	static const struct scene_task wide[] = { { 5, 0, "wide", 0, 5000 },
						  { 5, 7, "wide", 1, 5000 },
						  { 0 } };
	struct findings findings = scene_findings(without_counts(far_task, 1));
	struct frame *frame = without_counts(wide, 0);

	(void)state;
	assert_int_equal(findings.items[0].basis, BASIS_PLACEMENT);
	expect_command(findings.items, "taskset -acp 2-3 5");
	findings_free(&findings);
	expect_first(without_counts(far_task, 0), NULL, "");
	/* Each thread may well use only its own half. */
	array_append(&placement_at(frame, 0)->residency, (struct node_bytes){ 1, GIB });
	expect_first(frame, NULL, "");
	/* Libraries are where the first program to use them ran. */
	frame = without_counts(far_task, 1);
	scene_add_segment(frame, 0, 1, GIB)->kind = SEGMENT_CODE;
	expect_first(frame, NULL, "");
}

static struct frame *a_minute_later(struct frame *frame)
{
	frame->end_ns += 60 * NS_PER_S;
	return frame;
}

static void old_placement_gives_no_finding_and_no_command(void **state)
{
	struct frame *frame = a_minute_later(without_counts(far_task, 1));

	(void)state;
	expect_first(a_minute_later(without_counts(far_task, 1)), NULL, "");
	expect_first(a_minute_later(scene_placed(far_task, 1, 2)), "remote_memory", "");
	placement_at(frame, 0)->confirmed_ns = placement_at(frame, 0)->binding_ns = frame->end_ns;
	expect_first(frame, "remote_memory", "taskset -acp 2-3 5");
}

static void what_was_done_during_the_interval_is_not_advised(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	text_replace(&placement_at(frame, 0)->affinity.cpus, "2-3");
	expect_first(frame, NULL, "");
	expect_finding(scene_placed(far_task, 0, 2), "remote_memory", "",
		       "its pages are there by now");
}

static void balancing_that_will_soon_be_done_is_left_to_it(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	frame->balancing_mode = BALANCES_NODES;
	frame->processes.items[0].pages_migrated = 25600;
	expect_finding(frame, "balancing_at_work", "",
		       "20.0 MiB of its pages a second, and at that rate the rest takes 51 s");
	frame = scene_placed(far_task, 1, 2);
	frame->balancing_mode = BALANCES_NODES;
	frame->processes.items[0].pages_migrated = 10;
	expect_first(frame, "remote_memory", "taskset -acp 2-3 5");
}

static void perf_data_claims_no_idle_cpus_and_no_topology(void **state)
{
	struct frame *frame = scene_frame((struct scene){ far_task, 2 });

	(void)state;
	frame->access = ACCESS_SAMPLES;
	frame->samples = frame->usages.items[0].usage.samples = 1000;
	expect_finding(frame, "remote_memory", "",
		       "a perf.data does not tell whether CPUs there are idle");
	frame = scene_frame((struct scene){ far_task + 1, 0 });
	scene_expect(frame, "advice", "text", "does not tell which nodes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_moves_when_the_other_node_is_busy),
		cmocka_unit_test(the_costliest_comes_first),
		cmocka_unit_test(a_cpuset_bounds_the_advice),
		cmocka_unit_test(root_is_told_to_restart_only_its_own_commands),
		cmocka_unit_test(only_a_busy_lopsided_socket_is_a_finding),
		cmocka_unit_test(an_idle_task_or_one_node_gets_no_advice),
		cmocka_unit_test(a_cache_of_services_follows_the_model),
		cmocka_unit_test(a_little_bouncing_is_not_blamed_on_placement),
		cmocka_unit_test(the_screen_considers_only_the_costliest),
		cmocka_unit_test(a_full_stop_in_a_name_does_not_end_the_headline),
		cmocka_unit_test(an_action_names_its_task_and_node),
		cmocka_unit_test(isolated_cpus_are_left_out_and_left_alone),
		cmocka_unit_test(a_programs_own_pinning_is_kept),
		cmocka_unit_test(a_process_goes_to_its_device_and_never_away),
		cmocka_unit_test(two_findings_do_not_claim_the_same_room),
		cmocka_unit_test(placement_alone_is_a_basis),
		cmocka_unit_test(old_placement_gives_no_finding_and_no_command),
		cmocka_unit_test(what_was_done_during_the_interval_is_not_advised),
		cmocka_unit_test(balancing_that_will_soon_be_done_is_left_to_it),
		cmocka_unit_test(perf_data_claims_no_idle_cpus_and_no_topology),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
