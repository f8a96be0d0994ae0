#include "view/column.h"

#include "base/clock.h"
#include "base/util.h"
#include "source/source.h"
#include <string.h>

static const struct value unknown;

static struct value of_figure(struct figure figure)
{
	return (struct value){ .figure = figure };
}

static struct value of_number(double number)
{
	return of_figure((struct figure){ .state = FIGURE_KNOWN, .number = number });
}

/* For ids and sizes, which are negative when there is none. */
static struct value of_natural(int64_t number)
{
	return number < 0 ? unknown : of_number((double)number);
}

static struct value of_text(const char *text)
{
	return text ? (struct value){ .figure.state = FIGURE_KNOWN, .text = text } : unknown;
}

static struct value of_name(const struct task_name *name)
{
	return of_text(name->is_known ? name->text : NULL);
}

const struct usage *row_usage(const struct row *row)
{
	if (!row->process)
		return &row->node->total;
	return row->node ? activity_on(row->activity, row->node->node.id)
			 : activity_total(row->activity);
}

static struct measured measured(const struct row *row)
{
	return (struct measured){ row_usage(row), row->process ? row->frame->task_counters
							       : row->frame->node_counters };
}

/* A task's part on one node is an estimate if the split is, even where the whole is exact. */
static struct value of_usage(const struct row *row, struct figure figure)
{
	figure.is_estimate |= row->process && row->node && row->frame->nodes.count > 1 &&
			      activity_total(row->activity)->flags & USAGE_GUESSED_NODE;
	return of_figure(figure);
}

static struct value get_pid(const struct row *row)
{
	return of_natural(row->process->key.id);
}

static struct value get_tid(const struct row *row)
{
	return of_natural(row->thread->key.id);
}

static struct value get_name(const struct row *row)
{
	return of_name(&row->process->name);
}

static struct value get_thread_name(const struct row *row)
{
	return of_name(&row->thread->name);
}

static struct value get_command(const struct row *row)
{
	const char *command = row->process->command;

	return command && *command ? of_text(command) : get_name(row);
}

static struct value get_cpu_s(const struct row *row)
{
	return of_usage(row, metric_cpu_seconds(row_usage(row)));
}

static struct value get_cpu_pct(const struct row *row)
{
	uint64_t capacity_ns = row->node ? row->node->capacity_ns : row->frame->capacity_ns;

	if (row->thread && row->thread->key.id == NO_TASK)
		return unknown;
	return of_usage(row,
			metric_cpu_percent(row_usage(row),
					   row->thread ? row->frame->interval_ns : capacity_ns));
}

static struct value get_rma(const struct row *row)
{
	return of_usage(row, metric_count(measured(row), COUNTER_RMA));
}

static struct value get_lma(const struct row *row)
{
	return of_usage(row, metric_count(measured(row), COUNTER_LMA));
}

static struct value get_instructions(const struct row *row)
{
	return of_usage(row, metric_count(measured(row), COUNTER_INSTRUCTIONS));
}

static struct value get_cycles(const struct row *row)
{
	return of_usage(row, metric_count(measured(row), COUNTER_CYCLES));
}

static struct value get_rma_per_lma(const struct row *row)
{
	return of_usage(row, metric_rma_per_lma(measured(row)));
}

static struct value get_remote_pct(const struct row *row)
{
	return of_usage(row, metric_remote_percent(measured(row)));
}

static struct value get_method(const struct row *row)
{
	return of_text(get_remote_pct(row).figure.state == FIGURE_KNOWN ? "counted" : NULL);
}

static struct value get_coverage_pct(const struct row *row)
{
	return of_figure(metric_coverage_percent(measured(row)));
}

static struct value get_attribution(const struct row *row)
{
	return of_text(metric_attribution(row_usage(row)));
}

static struct value get_cpi(const struct row *row)
{
	return of_usage(row, metric_cpi(measured(row)));
}

static struct value get_rpi(const struct row *row)
{
	return of_usage(row, metric_per_kilo_instruction(measured(row), COUNTER_RMA));
}

static struct value get_lpi(const struct row *row)
{
	return of_usage(row, metric_per_kilo_instruction(measured(row), COUNTER_LMA));
}

static struct value get_runs_on(const struct row *row)
{
	struct value value = { .shares.count = 0 };

	if (!row->activity)
		return unknown;
	array_for_each(entry, &row->activity->nodes)
		value_add_share(&value, entry->node, entry->usage.cpu_ns,
				row->activity->total.cpu_ns);
	value.figure.is_estimate =
		row->frame->nodes.count > 1 && row->activity->total.flags & USAGE_GUESSED_NODE;
	return value;
}

static const struct residency *residency_of(const struct row *row)
{
	const struct placement *placement = row->process->placement;

	return placement && !placement->failure ? &placement->residency : NULL;
}

static struct value get_memory_on(const struct row *row)
{
	const struct residency *residency = residency_of(row);
	struct value value = { .shares.count = 0 };
	uint64_t bytes = 0;

	if (!residency)
		return unknown;
	array_for_each(entry, residency)
		bytes += entry->bytes;
	array_for_each(entry, residency)
		value_add_share(&value, entry->node, entry->bytes, bytes);
	value.figure.is_estimate = residency->is_estimate;
	return value;
}

static struct value get_resident(const struct row *row)
{
	const struct residency *residency = residency_of(row);
	struct value value =
		residency ? of_number((double)residency_on(residency, row->node->node.id))
			  : unknown;

	value.figure.is_estimate = residency && residency->is_estimate;
	return value;
}

static struct value get_resident_method(const struct row *row)
{
	const struct residency *residency = residency_of(row);

	return residency ? of_text(residency->is_estimate ? "estimated" : "counted") : unknown;
}

static struct value get_age_s(const struct row *row)
{
	return residency_of(row) ? of_number(seconds_of(excess(row->frame->end_ns,
							       row->process->placement->read_ns)))
				 : unknown;
}

static struct value get_node(const struct row *row)
{
	return of_number(row->node->node.id);
}

static struct value get_socket(const struct row *row)
{
	return of_natural(row->node->node.socket);
}

static struct value get_cpus(const struct row *row)
{
	return of_text(row->node->node.cpus);
}

static struct value get_online_cpus(const struct row *row)
{
	return of_text(row->node->node.online_cpus);
}

static struct value get_distances(const struct row *row)
{
	const struct ids *distances = &row->node->node.distances;

	return distances->count
		       ? (struct value){ .figure = { FIGURE_KNOWN, .number = distances->items[0] },
					 .list = distances }
		       : unknown;
}

static struct value get_mem_total(const struct row *row)
{
	return of_natural(row->node->node.memory[MEMORY_TOTAL]);
}

static struct value get_mem_free(const struct row *row)
{
	return of_natural(row->node->node.memory[MEMORY_FREE]);
}

static struct value get_unattributed_cpu_s(const struct row *row)
{
	return of_number(seconds_of(row->node->unattributed.cpu_ns));
}

static struct value unattributed_count(const struct row *row, enum counter counter)
{
	return row->frame->node_counters & COUNTER_BIT(counter)
		       ? of_number((double)row->node->unattributed.counts[counter])
		       : unknown;
}

static struct value get_unattributed_rma(const struct row *row)
{
	return unattributed_count(row, COUNTER_RMA);
}

static struct value get_unattributed_lma(const struct row *row)
{
	return unattributed_count(row, COUNTER_LMA);
}

#define RMA COUNTER_BIT(COUNTER_RMA)
#define LMA COUNTER_BIT(COUNTER_LMA)
#define INSTRUCTIONS COUNTER_BIT(COUNTER_INSTRUCTIONS)
#define CYCLES COUNTER_BIT(COUNTER_CYCLES)

/* clang-format off */
const struct column columns[COLUMN_COUNT] = {
	[COLUMN_PID] = { "pid", "PID", UNIT_ID, 7, PRIORITY_ALWAYS, get_pid, "Process ID" },
	[COLUMN_TID] = { "tid", "LWP", UNIT_ID, 7, PRIORITY_ALWAYS, get_tid, "Thread ID" },
	[COLUMN_NAME] = { "name", "PROC", UNIT_TEXT, 15, PRIORITY_ALWAYS, get_name,
		"Process name" },
	[COLUMN_THREAD_NAME] = { "name", "THREAD", UNIT_TEXT, 8, PRIORITY_ALWAYS, get_thread_name,
		"Thread name" },
	[COLUMN_COMMAND] = { "command", "COMMAND", UNIT_TEXT, 15, PRIORITY_ALWAYS, get_command,
		"Command line", .details = DETAIL_COMMAND },
	[COLUMN_CPU_S] = { "cpu_s", "CPU(s)", UNIT_SECONDS, 7, PRIORITY_LOW, get_cpu_s,
		"CPU time in the interval" },
	[COLUMN_CPU_PCT] = { "cpu_pct", "CPU%", UNIT_TENTHS, 5, PRIORITY_TOP, get_cpu_pct,
		"CPU use; 100 is all CPUs for a process, a node's for a node, one for a thread" },
	[COLUMN_RMA] = { "rma", "RMA(K)", UNIT_COUNT, 9, PRIORITY_HIGH, get_rma,
		"Remote memory accesses in the interval, in thousands", RMA },
	[COLUMN_LMA] = { "lma", "LMA(K)", UNIT_COUNT, 9, PRIORITY_HIGH, get_lma,
		"Local memory accesses in the interval, in thousands", LMA },
	[COLUMN_RMA_PER_LMA] = { "rma_per_lma", "RMA/LMA", UNIT_TENTHS, 7, PRIORITY_HIGH,
		get_rma_per_lma, "Remote accesses for each local one", RMA | LMA },
	[COLUMN_REMOTE_PCT] = { "remote_pct", "REMOTE%", UNIT_TENTHS, 7, PRIORITY_TOP,
		get_remote_pct, "Share of the memory accesses that another node served", RMA | LMA },
	[COLUMN_METHOD] = { "method", "METHOD", UNIT_TEXT, 0, PRIORITY_LOW, get_method,
		"How the remote share was obtained" },
	[COLUMN_COVERAGE_PCT] = { "coverage_pct", "COVER%", UNIT_TENTHS, 0, PRIORITY_LOW,
		get_coverage_pct, "Share of the CPU time in which the counters ran", CYCLES },
	[COLUMN_ATTRIBUTION] = { "attribution", "ATTRIBUTION", UNIT_TEXT, 0, PRIORITY_LOW,
		get_attribution, "How time and counts were given to this task" },
	[COLUMN_CPI] = { "cpi", "CPI", UNIT_HUNDREDTHS, 5, PRIORITY_HIGH, get_cpi,
		"Cycles per instruction", CYCLES | INSTRUCTIONS },
	[COLUMN_RPI] = { "rpi", "RPI(K)", UNIT_TENTHS, 6, PRIORITY_HIGH, get_rpi,
		"Remote accesses per thousand instructions", RMA | INSTRUCTIONS },
	[COLUMN_LPI] = { "lpi", "LPI(K)", UNIT_TENTHS, 6, PRIORITY_HIGH, get_lpi,
		"Local accesses per thousand instructions", LMA | INSTRUCTIONS },
	[COLUMN_INSTRUCTIONS] = { "instructions", "INSTR(K)", UNIT_COUNT, 0, PRIORITY_LOW,
		get_instructions, "Instructions retired", INSTRUCTIONS },
	[COLUMN_CYCLES] = { "cycles", "CYCLES(K)", UNIT_COUNT, 0, PRIORITY_LOW, get_cycles,
		"Cycles, invariant where the CPU can count those", CYCLES },
	[COLUMN_RUNS_ON] = { "runs_on", "RUNS ON", UNIT_SHARES, 7, PRIORITY_MEDIUM, get_runs_on,
		"Nodes whose CPUs ran it, by share of its CPU time" },
	[COLUMN_MEMORY_ON] = { "memory_on", "MEMORY ON", UNIT_SHARES, 9, PRIORITY_MEDIUM,
		get_memory_on, "Nodes that hold its pages, by share of its resident bytes",
		.details = DETAIL_PLACEMENT },
	[COLUMN_NODE] = { "node", "NODE", UNIT_ID, 5, PRIORITY_ALWAYS, get_node,
		"Node; time and accesses are those of its CPUs" },
	[COLUMN_SOCKET] = { "socket", "SOCKET", UNIT_ID, 0, PRIORITY_LOW, get_socket,
		"Socket of the node's CPUs" },
	[COLUMN_CPUS] = { "cpus", "CPUS", UNIT_TEXT, 0, PRIORITY_LOW, get_cpus, "The node's CPUs" },
	[COLUMN_ONLINE_CPUS] = { "online_cpus", "ONLINE", UNIT_TEXT, 0, PRIORITY_LOW,
		get_online_cpus, "Those of its CPUs that are online" },
	[COLUMN_DISTANCES] = { "distances", "DISTANCES", UNIT_LIST, 0, PRIORITY_LOW, get_distances,
		"Distance to each node, by the firmware; 10 is local" },
	[COLUMN_MEM_TOTAL] = { "mem_total_bytes", "MEM.ALL", UNIT_GIB, 0, PRIORITY_HIGH,
		get_mem_total, "The node's memory" },
	[COLUMN_MEM_FREE] = { "mem_free_bytes", "MEM.FREE", UNIT_GIB, 0, PRIORITY_HIGH,
		get_mem_free, "The node's free memory" },
	[COLUMN_UNATTRIBUTED_CPU_S] = { "unattributed_cpu_s", "NO.TASK(s)", UNIT_SECONDS, 0,
		PRIORITY_MEDIUM, get_unattributed_cpu_s, "CPU time that no task could be given" },
	[COLUMN_UNATTRIBUTED_RMA] = { "unattributed_rma", "NO.TASK.RMA(K)", UNIT_COUNT, 0,
		PRIORITY_LOW, get_unattributed_rma, "RMA that no task could be given", RMA },
	[COLUMN_UNATTRIBUTED_LMA] = { "unattributed_lma", "NO.TASK.LMA(K)", UNIT_COUNT, 0,
		PRIORITY_LOW, get_unattributed_lma, "LMA that no task could be given", LMA },
	[COLUMN_RESIDENT] = { "resident_bytes", "RESIDENT", UNIT_BYTES, 0, PRIORITY_HIGH,
		get_resident, "The process's resident memory on the node",
		.details = DETAIL_PLACEMENT },
	[COLUMN_RESIDENT_METHOD] = { "resident_method", "METHOD", UNIT_TEXT, 0, PRIORITY_LOW,
		get_resident_method, "Whether all pages were counted, or a sample",
		.details = DETAIL_PLACEMENT },
	[COLUMN_AGE_S] = { "age_s", "AGE(s)", UNIT_TENTHS, 0, PRIORITY_LOW, get_age_s,
		"How long ago the resident memory was read", .details = DETAIL_PLACEMENT },
};
/* clang-format on */

enum column_id column_find(const enum column_id *list, const char *key)
{
	while (*list && strcmp(columns[*list].key, key) != 0)
		list++;
	return *list;
}

bool column_is_in(const enum column_id *list, enum column_id id)
{
	while (*list && *list != id)
		list++;
	return *list;
}
