#include "selftest/results.h"

#include "base/util.h"
#include "output/writers.h"
#include <math.h>
#include <string.h>

static const char *const check_names[CHECKS] = { "counters", "hardware_sampler", "software_sampler",
						 "bandwidth" };
static const char *const half_names[HALVES] = { "local", "remote" };
static const char *const verdict_names[] = { "skip", "pass", "fail" };

/* The half that the check's verdict comes from. */
static const struct outcome *deciding(const struct outcome *halves)
{
	return &halves[halves[HALF_REMOTE].verdict > halves[HALF_LOCAL].verdict];
}

enum verdict self_test_verdict(const struct self_test *test)
{
	enum verdict verdict = VERDICT_SKIP;

	for (int check = 0; check < CHECKS; check++)
		verdict = MAX(verdict, deciding(test->outcomes[check])->verdict);
	return verdict;
}

static void write_check(FILE *out, const struct self_test *test, enum check check)
{
	const struct outcome *halves = test->outcomes[check];
	enum verdict verdict = deciding(halves)->verdict;

	fprintf(out, "%-17s %s", check_names[check], verdict_names[verdict]);
	if (verdict == VERDICT_SKIP && !strcmp(halves[0].reason, halves[1].reason)) {
		fprintf(out, ": %s\n", halves[0].reason);
		return;
	}
	fputc('\n', out);
	for (int half = 0; half < HALVES; half++)
		fprintf(out, "  %-15s %s: %s\n", half_names[half],
			verdict_names[halves[half].verdict], halves[half].reason);
}

static const struct node_latency *find_latency(const struct self_test *test, int cpu_node,
					       int memory_node)
{
	array_for_each(latency, &test->latencies)
		if (latency->cpu_node == cpu_node && latency->memory_node == memory_node)
			return latency;
	return NULL;
}

static bool has_row(const struct self_test *test, int cpu_node)
{
	array_for_each(latency, &test->latencies)
		if (latency->cpu_node == cpu_node)
			return true;
	return false;
}

static void write_latencies(FILE *out, const struct self_test *test,
			    const struct topology *topology)
{
	if (!test->latencies.count)
		return;
	fprintf(out, "\nLatency of a load, in ns:\n%-17s", "  to memory of");
	array_for_each(node, &topology->nodes)
		fprintf(out, " %7d", node->id);
	fputc('\n', out);
	array_for_each(from, &topology->nodes) {
		if (!has_row(test, from->id))
			continue;
		fprintf(out, "  from node %-5d", from->id);
		array_for_each(to, &topology->nodes) {
			const struct node_latency *latency = find_latency(test, from->id, to->id);

			if (latency)
				fprintf(out, " %7.0f", latency->ns);
			else
				fprintf(out, " %7s", "-");
		}
		fputc('\n', out);
	}
}

static void write_text(FILE *out, const struct self_test *test, const struct machine *machine)
{
	static const char *const endings[] = {
		[VERDICT_SKIP] = "Nothing could be checked.",
		[VERDICT_PASS] = "No check failed.",
		[VERDICT_FAIL] = ("FAILED: do not trust those figures on this machine. Please "
				  "report it, with the output of numatop doctor."),
	};

	fprintf(out, "Self-test of %s (%s), on CPU %d of node %d", machine->platform->title,
		machine->platform->uarch, test->cpu, test->cpu_node);
	if (test->memory_nodes[HALF_REMOTE] != NO_NODE)
		fprintf(out, "; remote is node %d", test->memory_nodes[HALF_REMOTE]);
	fputs("\n\n", out);
	for (int check = 0; check < CHECKS; check++)
		write_check(out, test, check);
	write_latencies(out, test, &machine->topology);
	fputc('\n', out);
	array_for_each(note, &test->notes)
		fprintf(out, "%s.\n", *note);
	fprintf(out, "%s\n", endings[self_test_verdict(test)]);
}

static json_t *json_of_rounded(double number)
{
	return json_real(round(number * 1000) / 1000);
}

static json_t *json_of_figure(struct figure figure)
{
	return figure.state == FIGURE_KNOWN ? json_of_rounded(figure.number) : json_null();
}

static json_t *json_of_node(int node)
{
	return node == NO_NODE ? json_null() : json_integer(node);
}

static json_t *json_of_outcome(const struct outcome *outcome)
{
	return json_pack("{ss so so so so so}", "result", verdict_names[outcome->verdict], "reason",
			 json_of_text(outcome->reason), "rma_per_load",
			 json_of_figure(outcome->rma_per_load), "lma_per_load",
			 json_of_figure(outcome->lma_per_load), "remote_pct",
			 json_of_figure(outcome->remote_pct), "bytes_per_load",
			 json_of_figure(outcome->bytes_per_load));
}

static json_t *json_of_check(const struct outcome *halves, const char *name)
{
	const struct outcome *outcome = deciding(halves);

	return json_pack("{ss ss so so so}", "name", name, "result",
			 verdict_names[outcome->verdict], "reason",
			 outcome->verdict == VERDICT_PASS ? json_null()
							  : json_of_text(outcome->reason),
			 "local", json_of_outcome(&halves[HALF_LOCAL]), "remote",
			 json_of_outcome(&halves[HALF_REMOTE]));
}

static void write_json(FILE *out, const struct self_test *test, const struct machine *machine)
{
	json_t *checks = json_array(), *latencies = json_array();

	for (int check = 0; check < CHECKS; check++)
		json_array_append_new(checks,
				      json_of_check(test->outcomes[check], check_names[check]));
	array_for_each(latency, &test->latencies)
		json_array_append_new(latencies,
				      json_pack("{si si so}", "cpu_node", latency->cpu_node,
						"mem_node", latency->memory_node, "latency_ns",
						json_of_rounded(latency->ns)));
	json_write_line(out,
			json_pack("{si ss ss ss si si so so so so so}", "schema", SCHEMA_VERSION,
				  "version", NUMATOP_VERSION, "uarch", machine->platform->uarch,
				  "result", verdict_names[self_test_verdict(test)], "cpu",
				  test->cpu, "cpu_node", test->cpu_node, "local_node",
				  json_of_node(test->memory_nodes[HALF_LOCAL]), "remote_node",
				  json_of_node(test->memory_nodes[HALF_REMOTE]), "checks", checks,
				  "latency", latencies, "notes", json_of_texts(&test->notes)));
}

void self_test_write(FILE *out, const struct self_test *test, const struct machine *machine,
		     bool as_json)
{
	if (as_json)
		write_json(out, test, machine);
	else
		write_text(out, test, machine);
}
