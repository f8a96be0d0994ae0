#include "metrics.h"

#include "base/clock.h"

#define UNKNOWN ((struct figure){ FIGURE_UNKNOWN })

static struct figure known(double number)
{
	return (struct figure){ FIGURE_KNOWN, .number = number };
}

static unsigned int counters_of(const struct row *row)
{
	return row->process ? row->frame->task_counters : row->frame->node_counters;
}

static bool is_measured(const struct row *row, enum counter counter)
{
	return counters_of(row) & COUNTER_BIT(counter);
}

static struct figure count_of(const struct row *row, enum counter counter)
{
	static const enum column_id ids[COUNTERS] = { COLUMN_RMA, COLUMN_LMA, COLUMN_INSTRUCTIONS,
						      COLUMN_CYCLES };

	return columns[ids[counter]].get(row).figure;
}

static bool is_withheld(const struct row *row, enum counter counter)
{
	return is_measured(row, counter) && count_of(row, counter).state != FIGURE_KNOWN;
}

/* People divide one of a pair by the other, so neither may rise while the other cannot. */
#define PAIRED_GETTER(name, counter, partner)                                                      \
	static struct figure get_##name(const struct row *row)                                     \
	{                                                                                          \
		return is_withheld(row, partner) ? UNKNOWN : count_of(row, counter);               \
	}
PAIRED_GETTER(remote, COUNTER_RMA, COUNTER_LMA)
PAIRED_GETTER(local, COUNTER_LMA, COUNTER_RMA)
PAIRED_GETTER(instructions, COUNTER_INSTRUCTIONS, COUNTER_CYCLES)
PAIRED_GETTER(cycles, COUNTER_CYCLES, COUNTER_INSTRUCTIONS)

/* A counter cannot say that it stood still for lack of knowledge, so this one does. */
static struct figure get_uncounted_s(const struct row *row)
{
	bool has_counts = false, has_gap = false;

	for (int counter = 0; counter < COUNTERS; counter++) {
		has_counts |= is_measured(row, counter);
		has_gap |= is_withheld(row, counter);
	}
	if (!has_counts)
		return UNKNOWN;
	return known(has_gap ? seconds_of(row_usage(row)->cpu_ns) : 0);
}

/* Whether the screen would mark its counts or its share with ~. */
static struct figure get_is_estimate(const struct row *row)
{
	return known(count_of(row, COUNTER_RMA).is_estimate ||
		     count_of(row, COUNTER_LMA).is_estimate ||
		     columns[COLUMN_REMOTE_PCT].get(row).figure.is_estimate);
}

/* No count of samples is exported, so a sampled share needs a margin as an estimate does. */
static struct figure get_margin_pct(const struct row *row)
{
	struct sampled sampled =
		activity_sampled(row->activity, row->node ? row->node->node.id : NO_NODE);

	return remote_margin_percent(
		row->frame, (struct measured){ row_usage(row), counters_of(row) }, &sampled);
}

static struct figure get_cpus(const struct row *row)
{
	return known(row->node->node.cpu_count);
}

static struct figure get_read_latency_s(const struct row *row)
{
	uint64_t latency_ns = row->node->node.traits.read_latency_ns;

	return latency_ns ? known(seconds_of(latency_ns)) : UNKNOWN;
}

static struct figure get_mixed_bytes(const struct row *row)
{
	return traffic_count(row->traffic, QUANTITY_MIXED_BYTES);
}

static struct figure get_is_scaled(const struct row *row)
{
	struct figure bytes = traffic_bytes(row->traffic);

	bytes.number = bytes.is_estimate;
	return bytes;
}

static struct figure get_unseen_s(const struct row *row)
{
	return known(traffic_bytes(row->traffic).state == FIGURE_KNOWN
			     ? 0
			     : seconds_of(row->frame->interval_ns));
}

static struct figure get_one(const struct row *row)
{
	(void)row;
	return known(1);
}

/* clang-format off */
static const struct metric usage_metrics[] = {
	{ "remote_accesses_total", METRIC_COUNTER, "Memory accesses served by another node (RMA).", .get = get_remote },
	{ "local_accesses_total", METRIC_COUNTER, "Memory accesses served by the CPU's own node (LMA).", .get = get_local },
	{ "remote_ratio", METRIC_LEVEL, "Remote share in the last interval: of accesses, or of time if the method is estimated.",
	  COLUMN_REMOTE_PCT, .is_percent = true },
	{ "remote_margin_ratio", METRIC_LEVEL, "Margin of error of a sampled or estimated remote share.",
	  .get = get_margin_pct, .is_percent = true },
	{ "estimated", METRIC_AMOUNT, "Above 0 if the last interval's counts or share were scaled up, shared out or estimated.",
	  .get = get_is_estimate },
	{ "cpu_seconds_total", METRIC_COUNTER, "CPU time used.", COLUMN_CPU_S },
	{ "uncounted_cpu_seconds_total", METRIC_COUNTER, "CPU time that is missing from the counters.",
	  .get = get_uncounted_s },
	{ "instructions_total", METRIC_COUNTER, "Instructions retired.", .get = get_instructions },
	{ "cycles_total", METRIC_COUNTER, "Cycles, invariant ones where the CPU counts them.", .get = get_cycles },
	{ 0 },
};

static const struct metric node_metrics[] = {
	{ "unattributed_cpu_seconds_total", METRIC_COUNTER, "CPU time that has no known task.", COLUMN_UNATTRIBUTED_CPU_S },
	{ "cpus", METRIC_LEVEL, "Online CPUs.", .get = get_cpus },
	{ "memory_size_bytes", METRIC_LEVEL, "Memory.", COLUMN_MEM_TOTAL },
	{ "memory_free_bytes", METRIC_LEVEL, "Free memory.", COLUMN_MEM_FREE },
	{ "memory_reclaimable_bytes", METRIC_LEVEL, "Clean page cache.", COLUMN_RECLAIMABLE },
	{ "memory_shared_bytes", METRIC_LEVEL, "Shared memory and tmpfs.", COLUMN_SHMEM },
	{ "memory_thp_bytes", METRIC_LEVEL, "Memory in transparent huge pages.", COLUMN_NODE_THP },
	{ "hugetlb_size_bytes", METRIC_LEVEL, "The pools of hugetlb pages.", COLUMN_POOL_TOTAL },
	{ "hugetlb_free_bytes", METRIC_LEVEL, "The free part of those pools.", COLUMN_POOL_FREE },
	{ "rated_read_bytes_per_second", METRIC_LEVEL, "Read bandwidth, as the firmware rates it.", COLUMN_READ_BANDWIDTH },
	{ "rated_read_latency_seconds", METRIC_LEVEL, "Read latency, as the firmware rates it.", .get = get_read_latency_s },
	{ 0 },
};

static const struct metric group_metrics[] = {
	{ "migrated_pages_total", METRIC_COUNTER, "Pages that NUMA balancing or tiering moved in the cgroup.", COLUMN_GROUP_MIGRATED },
	{ "hint_faults_total", METRIC_COUNTER, "Faults that NUMA balancing caused there.", COLUMN_GROUP_HINT_FAULTS },
	{ "promoted_pages_total", METRIC_COUNTER, "Pages moved up from a slower tier.", COLUMN_GROUP_PROMOTED },
	{ "demoted_pages_total", METRIC_COUNTER, "Pages moved down to a slower tier.", COLUMN_GROUP_DEMOTED },
	{ 0 },
};

static const struct metric process_metrics[] = {
	{ "migrated_pages_total", METRIC_COUNTER, "Pages that NUMA balancing or tiering moved for it.", COLUMN_PAGES_MIGRATED },
	{ "preferred_node", METRIC_LEVEL, "The node that NUMA balancing prefers for its busiest thread.", COLUMN_PREFERRED_NODE },
	{ 0 },
};

static const struct metric node_kind_metrics[] = {
	{ "info", METRIC_LEVEL, "What kind of memory the node has.", .get = get_one },
	{ 0 },
};

static const struct metric device_metrics[] = {
	{ "info", METRIC_LEVEL, "A network card, NVMe drive or accelerator, and its node.", .get = get_one },
	{ 0 },
};

static const struct metric memory_metrics[] = {
	{ "bytes_total", METRIC_COUNTER, "Bytes through memory controllers.", COLUMN_READ_BYTES, .label = "direction=\"read\"" },
	{ "bytes_total", METRIC_COUNTER, NULL, COLUMN_WRITE_BYTES, .label = "direction=\"write\"" },
	{ "bytes_total", METRIC_COUNTER, .get = get_mixed_bytes, .label = "direction=\"both\"" },
	{ 0 },
};

static const struct metric link_metrics[] = {
	{ "bytes_total", METRIC_COUNTER, "Bytes over a link between sockets.", COLUMN_READ_BYTES, .label = "direction=\"in\"" },
	{ "bytes_total", METRIC_COUNTER, NULL, COLUMN_WRITE_BYTES, .label = "direction=\"out\"" },
	{ 0 },
};

static const struct metric scaling_metrics[] = {
	{ "estimated", METRIC_AMOUNT, "Above 0 if the last interval's bytes were scaled up from part of the time.",
	  .get = get_is_scaled },
	{ "uncounted_seconds_total", METRIC_COUNTER, "Time whose bytes are missing from the counters.", .get = get_unseen_s },
	{ 0 },
};

static const struct metric finding_metrics[] = {
	{ "findings", METRIC_AMOUNT, "Findings of the last interval; numatop report --view advice has the remedy.", .get = get_one },
	{ "finding_affected_cpus", METRIC_AMOUNT, "The CPUs' worth of time that those findings slow.", COLUMN_AFFECTED_CPUS },
	{ 0 },
};

const struct family families[FAMILIES] = {
	[FAMILY_NODES] = { "node_", "nodes", { { "node", COLUMN_NODE } }, { usage_metrics, node_metrics } },
	[FAMILY_GROUPS] = { "group_", "groups",
		{ { "name", COLUMN_GROUP_NAME }, { "kind", COLUMN_GROUP_KIND }, { "cgroup", COLUMN_CGROUP } },
		{ usage_metrics, group_metrics }, .may_be_idle = true },
	[FAMILY_PROCESSES] = { "process_", "processes", { { "pid", COLUMN_PID }, { "name", COLUMN_NAME } },
		{ usage_metrics, process_metrics }, .may_be_idle = true },
	[FAMILY_SOCKETS] = { "memory_", "bandwidth", { { "socket", COLUMN_UNIT_SOCKET } },
		{ memory_metrics, scaling_metrics }, SCOPE_SOCKET },
	[FAMILY_CHANNELS] = { "channel_", "bandwidth",
		{ { "socket", COLUMN_UNIT_SOCKET }, { "medium", COLUMN_MEDIUM }, { "channel", COLUMN_UNIT_ID } },
		{ memory_metrics }, SCOPE_CHANNEL },
	[FAMILY_LINKS] = { "link_", "bandwidth", { { "socket", COLUMN_UNIT_SOCKET }, { "link", COLUMN_UNIT_ID } },
		{ link_metrics, scaling_metrics }, SCOPE_LINK },
	[FAMILY_FINDINGS] = { "", "advice", { { "rule", COLUMN_RULE }, { "process", COLUMN_FINDING_PROCESS } },
		{ finding_metrics } },
	[FAMILY_NODE_KINDS] = { "node_", "nodes", { { "node", COLUMN_NODE }, { "kind", COLUMN_NODE_KIND } }, { node_kind_metrics } },
	[FAMILY_DEVICES] = { "device_", "devices",
		{ { "address", COLUMN_DEVICE_ADDRESS }, { "class", COLUMN_DEVICE_CLASS }, { "name", COLUMN_DEVICE_NAME },
		  { "node", COLUMN_DEVICE_NODE } },
		{ device_metrics } },
};
/* clang-format on */

static size_t length_of(const struct metric *list)
{
	size_t length = 0;

	while (list && list[length].name)
		length++;
	return length;
}

size_t family_size(const struct family *family)
{
	return length_of(family->metrics[0]) + length_of(family->metrics[1]);
}

const struct metric *family_metric(const struct family *family, size_t index)
{
	size_t first = length_of(family->metrics[0]);

	return index < first ? &family->metrics[0][index] : &family->metrics[1][index - first];
}

struct figure metric_of(const struct metric *metric, const struct row *row)
{
	struct figure figure =
		metric->get ? metric->get(row) : columns[metric->column].get(row).figure;

	figure.number /= metric->is_percent ? 100 : 1;
	return figure;
}
