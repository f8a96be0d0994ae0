/* What `numatop doctor --self-test` found, and prints. The caller checks the stream for errors. */
#ifndef NUMATOP_SELFTEST_RESULTS_H
#define NUMATOP_SELFTEST_RESULTS_H
#include "live/probe/machine.h"
#include "model/metrics.h"

enum check {
	CHECK_COUNTERS,
	CHECK_HARDWARE_SAMPLER,
	CHECK_SOFTWARE_SAMPLER,
	CHECK_BANDWIDTH,
	CHECKS
};

enum half {
	HALF_LOCAL,
	HALF_REMOTE,
	HALVES
};

/* The verdict of several is the highest. */
enum verdict {
	VERDICT_SKIP,
	VERDICT_PASS,
	VERDICT_FAIL
};

struct outcome {
	enum verdict verdict;
	char reason[512];
	struct figure rma_per_load, lma_per_load, remote_pct, bytes_per_load;
};

struct node_latency {
	int cpu_node, memory_node;
	double ns;
};

struct self_test {
	int cpu, cpu_node;
	int memory_nodes[HALVES]; /* NO_NODE for a half that did not run */
	struct outcome outcomes[CHECKS][HALVES];
	ARRAY(struct node_latency) latencies;
	struct strings notes;
};

enum verdict self_test_verdict(const struct self_test *test);
void self_test_write(FILE *out, const struct self_test *test, const struct machine *machine,
		     bool as_json);
#endif
