/* The values of the columns about tasks and nodes. */
#include "getters.h"

#include "base/clock.h"
#include "base/util.h"

/* A placement is old after two intervals, and after this. */
#define FRESH_NS (5 * NS_PER_S)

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

struct sampled row_sampled(const struct row *row)
{
	return activity_sampled(row->activity, row->node ? row->node->node.id : NO_NODE);
}

struct measured row_measured(const struct row *row)
{
	return (struct measured){ row_usage(row), row->process ? row->frame->task_counters
							       : row->frame->node_counters };
}

static bool has_only_samples(const struct row *row)
{
	return row->frame->access == ACCESS_SAMPLES;
}

/* A task's part on one node is an estimate if the split is, even where the whole is exact. */
struct value of_usage(const struct row *row, struct figure figure)
{
	figure.is_estimate |= row->process && row->node && row->frame->nodes.count > 1 &&
			      activity_total(row->activity)->flags & USAGE_GUESSED_NODE;
	return of_figure(figure);
}

struct value get_pid(const struct row *row)
{
	return of_natural(row->process->key.id);
}

struct value get_tid(const struct row *row)
{
	return of_natural(row->thread ? row->thread->key.id : row->group->tid);
}

struct value get_name(const struct row *row)
{
	return row->fold ? of_text(row->fold->label) : of_name(&row->process->name);
}

struct value get_thread_name(const struct row *row)
{
	return row->thread ? of_name(&row->thread->name) : UNKNOWN_VALUE;
}

struct value get_command(const struct row *row)
{
	const char *command = row->process->command;

	return command && *command && !row->fold ? of_text(command) : get_name(row);
}

struct value get_cpu_s(const struct row *row)
{
	return has_only_samples(row) ? UNKNOWN_VALUE
				     : of_usage(row, metric_cpu_seconds(row_usage(row)));
}

struct value get_cpus_busy(const struct row *row)
{
	return per_second(row, get_cpu_s(row));
}

bool row_is_idle(const struct row *row)
{
	struct figure busy = get_cpus_busy(row).figure;

	return !row->activity || (busy.state == FIGURE_KNOWN && busy.number < 0.005);
}

struct value get_cpu_pct(const struct row *row)
{
	uint64_t capacity_ns = row->node ? row->node->capacity_ns : row->frame->capacity_ns;

	if (has_only_samples(row) || (row->thread && row->thread->key.id == NO_TASK))
		return UNKNOWN_VALUE;
	return of_usage(row,
			metric_cpu_percent(row_usage(row),
					   row->thread ? row->frame->interval_ns : capacity_ns));
}

struct value get_rma(const struct row *row)
{
	return of_usage(row, metric_count(row_measured(row), COUNTER_RMA));
}

struct value get_lma(const struct row *row)
{
	return of_usage(row, metric_count(row_measured(row), COUNTER_LMA));
}

struct value get_instructions(const struct row *row)
{
	return of_usage(row, metric_count(row_measured(row), COUNTER_INSTRUCTIONS));
}

struct value get_cycles(const struct row *row)
{
	return of_usage(row, metric_count(row_measured(row), COUNTER_CYCLES));
}

struct value get_rma_per_lma(const struct row *row)
{
	return of_usage(row, metric_rma_per_lma(row_measured(row)));
}

struct value get_task_samples(const struct row *row)
{
	if (has_only_samples(row))
		return row->node && !row->frame->knows_sampled_nodes
			       ? UNKNOWN_VALUE
			       : of_number((double)row_usage(row)->samples);
	return frame_has_samples(row->frame) ? of_number((double)row_sampled(row).samples)
					     : UNKNOWN_VALUE;
}

struct value get_attribution(const struct row *row)
{
	return of_text(has_only_samples(row) ? NULL : metric_attribution(row_usage(row)));
}

struct value get_cpi(const struct row *row)
{
	return of_usage(row, metric_cpi(row_measured(row)));
}

struct value get_rpi(const struct row *row)
{
	return of_usage(row, metric_per_kilo_instruction(row_measured(row), COUNTER_RMA));
}

struct value get_lpi(const struct row *row)
{
	return of_usage(row, metric_per_kilo_instruction(row_measured(row), COUNTER_LMA));
}

struct value get_runs_on(const struct row *row)
{
	struct value value = { .shares.count = 0 };

	if (!row->activity)
		return UNKNOWN_VALUE;
	/* A frame has either times or samples. */
	array_for_each(entry, &row->activity->nodes)
		value_add_share(&value, entry->node, entry->usage.cpu_ns + entry->usage.samples,
				row->activity->total.cpu_ns + row->activity->total.samples);
	value.figure.is_estimate =
		row->frame->nodes.count > 1 && row->activity->total.flags & USAGE_GUESSED_NODE;
	return value;
}

const struct residency *residency_of(const struct row *row)
{
	const struct placement *placement = row->process->placement;

	return placement && !placement->failure ? &placement->residency : NULL;
}

struct value get_memory_on(const struct row *row)
{
	const struct residency *residency = residency_of(row);
	struct value value = { .shares.count = 0 };
	uint64_t bytes = 0;

	if (!residency)
		return UNKNOWN_VALUE;
	array_for_each(entry, residency)
		bytes += entry->bytes;
	array_for_each(entry, residency)
		value_add_share(&value, entry->node, entry->bytes, bytes);
	value.figure.is_estimate = residency->is_estimate;
	return value;
}

struct value get_aged_memory_on(const struct row *row)
{
	struct value value = get_memory_on(row);
	uint64_t age_ns = residency_of(row)
				  ? excess(row->frame->end_ns, row->process->placement->read_ns)
				  : 0;

	if (age_ns > MAX(2 * row->frame->interval_ns, FRESH_NS))
		value.shares.age_s = (uint32_t)MIN(age_ns / NS_PER_S, UINT32_MAX);
	return value;
}

struct value get_rss(const struct row *row)
{
	const struct residency *residency = residency_of(row);
	struct value value = of_number(0);

	if (!residency || row->process->is_kernel || (row->fold && row->fold->lacks_placements))
		return UNKNOWN_VALUE;
	array_for_each(entry, residency)
		value.figure.number += (double)entry->bytes;
	value.figure.is_estimate = residency->is_estimate;
	return value;
}

struct value get_resident(const struct row *row)
{
	const struct residency *residency = residency_of(row);
	struct value value =
		residency ? of_number((double)residency_on(residency, row->node->node.id))
			  : UNKNOWN_VALUE;

	value.figure.is_estimate = residency && residency->is_estimate;
	return value;
}

struct value get_resident_method(const struct row *row)
{
	const struct residency *residency = residency_of(row);

	return residency ? of_text(residency->is_estimate ? "estimated" : "counted")
			 : UNKNOWN_VALUE;
}

struct value get_age_s(const struct row *row)
{
	return residency_of(row) ? of_number(seconds_of(excess(row->frame->end_ns,
							       row->process->placement->read_ns)))
				 : UNKNOWN_VALUE;
}

struct value get_node(const struct row *row)
{
	return of_number(row->node->node.id);
}

struct value get_socket(const struct row *row)
{
	return of_natural(row->node->node.socket);
}

struct value get_cpus(const struct row *row)
{
	return of_text(row->node->node.cpus);
}

struct value get_cpu_list(const struct row *row)
{
	const char *cpus = row->node->node.cpus;

	return of_text(cpus && !*cpus ? "none" : cpus);
}

struct value get_online_cpus(const struct row *row)
{
	return of_text(row->node->node.online_cpus);
}

struct value get_distances(const struct row *row)
{
	const struct ids *distances = &row->node->node.distances;

	return distances->count
		       ? (struct value){ .figure = { FIGURE_KNOWN, .number = distances->items[0] },
					 .list = distances }
		       : UNKNOWN_VALUE;
}

struct value get_mem_total(const struct row *row)
{
	return of_natural(row->node->node.memory[MEMORY_TOTAL]);
}

struct value get_mem_free(const struct row *row)
{
	return of_natural(row->node->node.memory[MEMORY_FREE]);
}

struct value get_unattributed_cpu_s(const struct row *row)
{
	return has_only_samples(row) ? UNKNOWN_VALUE
				     : of_number(seconds_of(row->node->unattributed.cpu_ns));
}

static struct value unattributed_count(const struct row *row, enum counter counter)
{
	return row->frame->node_counters & COUNTER_BIT(counter)
		       ? of_number((double)row->node->unattributed.counts[counter])
		       : UNKNOWN_VALUE;
}

struct value get_unattributed_rma(const struct row *row)
{
	return unattributed_count(row, COUNTER_RMA);
}

struct value get_unattributed_lma(const struct row *row)
{
	return unattributed_count(row, COUNTER_LMA);
}
