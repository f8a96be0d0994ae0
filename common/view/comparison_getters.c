/* The values of the columns that compare two runs. */
#include "getters.h"

#include "base/clock.h"
#include <string.h>

static bool is_known(struct value value)
{
	return value.figure.state == FIGURE_KNOWN;
}

static struct value on_side(const struct row *row, int side, getter *get)
{
	return row->sides[side].frame ? get(&row->sides[side]) : UNKNOWN_VALUE;
}

static struct value change_in(const struct row *row, getter *get)
{
	struct value before = on_side(row, 0, get), change = on_side(row, 1, get);

	if (!is_known(before) || !is_known(change))
		return UNKNOWN_VALUE;
	change.figure.number -= before.figure.number;
	change.figure.is_estimate |= before.figure.is_estimate;
	change.is_change = true;
	return change;
}

struct value per_second(const struct row *row, struct value value)
{
	if (!row->frame->interval_ns)
		return UNKNOWN_VALUE;
	value.figure.number /= seconds_of(row->frame->interval_ns);
	return value;
}

static struct value get_rma_rate(const struct row *row)
{
	return per_second(row, get_rma(row));
}

static struct value get_lma_rate(const struct row *row)
{
	return per_second(row, get_lma(row));
}

static struct value get_sample_rate(const struct row *row)
{
	return per_second(row, get_task_samples(row));
}

/* These two are of processes, or of an object. */
static struct value get_any_remote_pct(const struct row *row)
{
	return row->group ? get_sampled_remote_pct(row) : get_remote_pct(row);
}

static struct value get_any_latency(const struct row *row)
{
	return row->group ? get_latency_cycles(row)
			  : of_figure(metric_latency_cycles(&row->activity->sampled.loads));
}

/* Null where the two sides have different ones. */
struct value get_compared_method(const struct row *row)
{
	struct value before = on_side(row, 0, get_method), after = on_side(row, 1, get_method);

	if (is_known(before) && is_known(after) && strcmp(before.text, after.text) != 0)
		return UNKNOWN_VALUE;
	return is_known(after) ? after : before;
}

static bool has_one_method(const struct row *row)
{
	return is_known(get_compared_method(row));
}

/* Samplers time different things, and a threshold shifts the mean. */
static bool has_one_sampler(const struct row *row)
{
	const struct profile *before = row->sides[0].frame ? row->sides[0].frame->profile : NULL;
	const struct profile *after = row->sides[1].frame ? row->sides[1].frame->profile : NULL;

	return before && after && !strcmp(before->sampler, after->sampler) &&
	       before->min_latency == after->min_latency &&
	       before->only_l3_misses == after->only_l3_misses;
}

#define COMPARE_BY(key, get, is_comparable)                                                        \
	struct value get_##key##_before(const struct row *row)                                     \
	{                                                                                          \
		return on_side(row, 0, get);                                                       \
	}                                                                                          \
	struct value get_##key##_after(const struct row *row)                                      \
	{                                                                                          \
		return on_side(row, 1, get);                                                       \
	}                                                                                          \
	struct value get_##key##_change(const struct row *row)                                     \
	{                                                                                          \
		return (is_comparable) ? change_in(row, get) : UNKNOWN_VALUE;                      \
	}
COMPARE_BY(remote_pct, get_any_remote_pct, row->group ? has_one_sampler(row) : has_one_method(row))
COMPARE_BY(latency_cycles, get_any_latency, has_one_sampler(row))
COMPARE_BY(access_pct, get_share_pct, has_one_sampler(row))
COMPARE_BY(cpi, get_cpi, true)
COMPARE_BY(rma_per_s, get_rma_rate, true)
COMPARE_BY(lma_per_s, get_lma_rate, true)
COMPARE_BY(cpus_busy, get_cpus_busy, true)
COMPARE_BY(samples_per_s, get_sample_rate, true)
COMPARE_BY(read_bytes_per_s, get_read_rate, true)
COMPARE_BY(write_bytes_per_s, get_write_rate, true)
COMPARE_BY(total_bytes_per_s, get_total_rate, true)
COMPARE_BY(hit_pct, get_hit_pct, true)
COMPARE_BY(latency_ns, get_miss_ns, true)
