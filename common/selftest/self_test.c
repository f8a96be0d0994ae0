/* doctor --self-test: visits each node's memory in turn, with one buffer at a time. */
#include "selftest/doctor.h"

#include "base/clock.h"
#include "base/sink.h"
#include "base/util.h"
#include "judge.h"
#include "plan.h"

#define EXIT_CHECK_FAILED 3
/* All pairs of nodes share the first; each gets between the other two. */
#define ALL_PAIRS_NS (2 * NS_PER_S)
#define MIN_PAIR_NS (5 * NS_PER_MS)
#define MAX_PAIR_NS (100 * NS_PER_MS)
/* For the nodes that add only a column of latencies. */
#define OTHER_NODES_NS (10 * NS_PER_S)
/* With more, each CPU has too few samples a second at the usual precision. */
#define MANY_CPUS 64

struct tester {
	struct machine machine;
	struct allowance allowance;
	struct test_plan plan;
	struct self_test test;
};

/* NULL if the check can run. */
static const struct feature *missing_feature(const struct machine *machine, enum check check)
{
	static const enum feature_id needed[CHECKS] = { FEATURE_RMA, FEATURE_HARDWARE_SAMPLER,
							FEATURE_SOFTWARE_SAMPLER,
							FEATURE_BANDWIDTH };
	const struct feature *features = machine->features;

	if (machine->access == ACCESS_PROC && features[FEATURE_SYSTEM_WIDE].state != AVAILABLE)
		return &features[FEATURE_SYSTEM_WIDE];
	if (features[needed[check]].state == AVAILABLE ||
	    (check == CHECK_COUNTERS && features[FEATURE_LMA].state == AVAILABLE))
		return NULL;
	return &features[needed[check]];
}

static bool can_check(const struct tester *tester, enum check check)
{
	return !missing_feature(&tester->machine, check);
}

/* A missing feature is the better reason. Running a check replaces either. */
static void skip_half(struct tester *tester, enum half half, const char *reason)
{
	for (int check = 0; check < CHECKS; check++) {
		const struct feature *missing = missing_feature(&tester->machine, check);

		outcome_set(&tester->test.outcomes[check][half], VERDICT_SKIP, "%s",
			    missing ? missing->reason : reason);
	}
}

static int run_half(struct tester *tester, enum half half, const struct test_node *test_node,
		    struct chase *chase, struct error *err)
{
	bool is_large = idset_size(&tester->machine.topology.online) > MANY_CPUS;
	struct trial hardware = { .chase = chase,
				  .cpu = tester->plan.home->cpu,
				  .allowed_cpus = &tester->allowance.cpus,
				  .precision = is_large ? PRECISION_HIGH : PRECISION_NORMAL,
				  .sampler = SAMPLER_OFF,
				  .socket = NO_SOCKET };
	struct trial software = hardware;
	struct observation seen[2];
	int rc = 0;

	software.sampler = SAMPLER_SOFTWARE;
	if (can_check(tester, CHECK_HARDWARE_SAMPLER))
		hardware.sampler = SAMPLER_HARDWARE;
	if (can_check(tester, CHECK_BANDWIDTH))
		hardware.socket = test_node->node->socket;
	if (can_check(tester, CHECK_COUNTERS) || can_check(tester, CHECK_HARDWARE_SAMPLER) ||
	    can_check(tester, CHECK_BANDWIDTH))
		rc = trial_run(&hardware, &seen[0], err);
	if (!rc && can_check(tester, CHECK_SOFTWARE_SAMPLER))
		rc = trial_run(&software, &seen[1], err);
	seen[0].line_bytes = tester->machine.platform->arch->cache_line_bytes;
	for (int check = 0; !rc && check < CHECKS; check++)
		if (can_check(tester, check))
			judge(&tester->test.outcomes[check][half], check, half,
			      &seen[check == CHECK_SOFTWARE_SAMPLER]);
	tester->test.memory_nodes[half] = test_node->node->id;
	return rc;
}

static void time_loads(struct tester *tester, const struct test_node *to, struct chase *chase)
{
	size_t nodes = tester->plan.test_nodes.count;
	uint64_t pair_ns = CLAMP(ALL_PAIRS_NS / nodes / nodes, MIN_PAIR_NS, MAX_PAIR_NS);

	array_for_each(from, &tester->plan.test_nodes) {
		struct node_latency latency = { from->node->id, to->node->id };
		struct walk warm_up = { 0 }, walk = { 0 };

		if (from->cpu < 0 || run_on_cpu(from->cpu) < 0)
			continue;
		chase_walk(chase, pair_ns / 4, &warm_up);
		chase_walk(chase, pair_ns, &walk);
		latency.ns = (double)walk.cpu_ns / (double)walk.loads;
		array_append(&tester->test.latencies, latency);
	}
}

/* @half is HALVES for a node that is only timed. */
static void leave_out(struct tester *tester, const struct test_node *test_node, enum half half,
		      const char *why)
{
	if (half != HALVES)
		skip_half(tester, half, "there is no buffer for it");
	strings_add(&tester->test.notes, "Node %d is left out: %s", test_node->node->id, why);
}

static int visit(struct tester *tester, const struct test_node *test_node, enum half half,
		 struct error *err)
{
	/* One node needs no binding, which containers often forbid. */
	int node = tester->plan.test_nodes.count > 1 ? test_node->node->id : NO_NODE, rc;
	struct chase chase = { 0 };
	struct error why;

	if (!test_node->bytes) {
		leave_out(tester, test_node, half, test_node->obstacle);
		return 0;
	}
	/* The end of the buffer stays in its writer's cache, which must not be a remote one. */
	rc = run_on_cpu(tester->plan.home->cpu);
	if (rc < 0)
		return error_errno(err, rc, "cannot run on CPU %d", tester->plan.home->cpu);
	if (chase_open(&chase, node, test_node->bytes, &why) < 0) {
		leave_out(tester, test_node, half, why.text);
		return 0;
	}
	if (half != HALVES)
		rc = run_half(tester, half, test_node, &chase, err);
	if (!rc)
		time_loads(tester, test_node, &chase);
	chase_close(&chase);
	return rc;
}

static int visit_all(struct tester *tester, struct error *err)
{
	const struct test_plan *plan = &tester->plan;
	int rc = visit(tester, plan->home, HALF_LOCAL, err);
	uint64_t end_ns;

	if (!rc && plan->far)
		rc = visit(tester, plan->far, HALF_REMOTE, err);
	end_ns = monotonic_ns() + OTHER_NODES_NS;
	array_for_each(test_node, &plan->test_nodes) {
		if (rc < 0 || test_node == plan->home || test_node == plan->far)
			continue;
		if (monotonic_ns() < end_ns)
			rc = visit(tester, test_node, HALVES, err);
		else
			leave_out(tester, test_node, HALVES, "the time was up");
	}
	return rc;
}

static int begin(struct tester *tester, struct error *err)
{
	const struct machine *machine = &tester->machine;
	struct self_test *test = &tester->test;
	bool is_alone = machine->topology.nodes.count == 1;
	int rc = allowance_read(&tester->allowance, &machine->root);

	if (rc < 0)
		return error_errno(err, rc, "cannot read which CPUs and nodes are allowed");
	rc = test_plan_make(&tester->plan, &machine->topology, &tester->allowance, &machine->root,
			    err);
	if (rc < 0)
		return rc;
	*test = (struct self_test){ tester->plan.home->cpu,
				    tester->plan.home->node->id,
				    { NO_NODE, NO_NODE } };
	skip_half(tester, HALF_LOCAL, "");
	skip_half(tester, HALF_REMOTE,
		  is_alone ? "there is one node" : "no other node with CPUs has memory for it");
	if (is_alone)
		strings_add(&test->notes,
			    "This machine has one node, so only the local half applies");
	if (machine->cpu.is_virtual && (!is_alone || can_check(tester, CHECK_COUNTERS)))
		strings_add(&test->notes, "This is a virtual machine: counts and latencies "
					  "follow the host's nodes, which may not be these");
	return 0;
}

int self_test_run(const char *output_path, bool as_json, struct error *err)
{
	struct tester tester = { 0 };
	struct sink sink = { 0 };
	int rc = machine_probe(&tester.machine, NULL, err)
			 ?: sink_open_whole(&sink, output_path, err);

	if (!rc)
		rc = begin(&tester, err) ?: visit_all(&tester, err);
	if (!rc)
		self_test_write(sink.file, &tester.test, &tester.machine, as_json);
	rc = sink_close(&sink, rc, err);
	if ((!rc || rc == -EPIPE) && self_test_verdict(&tester.test) == VERDICT_FAIL)
		rc = EXIT_CHECK_FAILED;
	array_free(&tester.test.latencies);
	strings_free(&tester.test.notes);
	array_free(&tester.plan.test_nodes);
	allowance_free(&tester.allowance);
	machine_close(&tester.machine);
	return rc;
}
