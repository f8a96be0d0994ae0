#include "model/metrics.h"

#include "base/clock.h"
#include <math.h>

/* Shares of a task's CPU time. A ratio needs less of it than a count does. */
#define WHOLE 0.99

#define ENOUGH_FOR_A_RATIO 0.10
/* With fewer, a share can be off by 20 points. */
#define ENOUGH_SAMPLES 25

static struct figure known(double number, bool is_estimate)
{
	return (struct figure){ .state = FIGURE_KNOWN,
				.is_estimate = is_estimate,
				.number = number };
}

static double share_of_time(const struct usage *usage, uint64_t part_ns)
{
	uint64_t whole_ns = usage->cpu_ns + usage->doubt_ns;

	return whole_ns ? fmin((double)part_ns / (double)whole_ns, 1) : 1;
}

static double coverage(struct measured of, enum counter counter)
{
	return of.counters & COUNTER_BIT(counter)
		       ? share_of_time(of.usage, of.usage->covered_ns[counter])
		       : 0;
}

struct figure metric_cpu_seconds(const struct usage *usage)
{
	return known(seconds_of(usage->cpu_ns),
		     usage->flags & USAGE_SAMPLED_TIME ||
			     share_of_time(usage, usage->cpu_ns) < WHOLE);
}

struct figure metric_cpu_percent(const struct usage *usage, uint64_t capacity_ns)
{
	struct figure figure = metric_cpu_seconds(usage);

	if (!capacity_ns)
		return (struct figure){ FIGURE_UNKNOWN };
	/* A CPU's interval ends just after the frame's, so a spinner can be a little over. */
	figure.number = fmin(100 * figure.number / seconds_of(capacity_ns), 100);
	return figure;
}

struct figure metric_count(struct measured of, enum counter counter)
{
	double covered = coverage(of, counter);

	if (covered < ENOUGH_FOR_A_COUNT)
		return (struct figure){ FIGURE_UNKNOWN };
	return known((double)of.usage->counts[counter],
		     of.usage->flags & USAGE_SAMPLED_COUNTS || covered < WHOLE);
}

/* @scale * top / (bottom + top if @of_sum). Both must have been counted over the same time. */
static struct figure ratio(struct measured of, enum counter top, enum counter bottom, bool of_sum,
			   double scale)
{
	double covered = fmin(coverage(of, top), coverage(of, bottom));
	double dividend = (double)of.usage->counts[top];
	double divisor = (double)of.usage->counts[bottom] + (of_sum ? dividend : 0);
	struct figure figure;

	if (covered < ENOUGH_FOR_A_RATIO ||
	    covered < ENOUGH_FOR_A_COUNT * fmax(coverage(of, top), coverage(of, bottom)))
		return (struct figure){ FIGURE_UNKNOWN };
	if (!dividend && !divisor)
		return (struct figure){ FIGURE_EMPTY };
	figure = known(scale * dividend / fmax(divisor, 1),
		       of.usage->flags & USAGE_SAMPLED_COUNTS || covered < WHOLE);
	figure.is_unbounded = !divisor;
	return figure;
}

/* With sampled counts, a task may get a sample of one counter and none of the other. */
static struct figure unless_unbounded(struct figure figure)
{
	return figure.is_unbounded ? (struct figure){ FIGURE_UNKNOWN } : figure;
}

struct figure metric_rma_per_lma(struct measured of)
{
	return ratio(of, COUNTER_RMA, COUNTER_LMA, false, 1);
}

struct figure metric_remote_percent(struct measured of)
{
	return ratio(of, COUNTER_RMA, COUNTER_LMA, true, 100);
}

struct figure metric_sampled_remote_percent(const struct sample_sum *remote,
					    const struct sample_sum *local)
{
	struct sample_sum both = *remote;

	sample_sum_add(&both, local);
	if (!both.weight)
		return (struct figure){ FIGURE_EMPTY };
	return known(100 * remote->weight / both.weight, sample_sum_worth(&both) < ENOUGH_SAMPLES);
}

struct figure metric_latency_cycles(const struct sample_sum *loads)
{
	if (!loads->timed_weight)
		return (struct figure){ FIGURE_UNKNOWN };
	return known(loads->weighted_cycles / loads->timed_weight, loads->timed < ENOUGH_SAMPLES);
}

struct figure metric_cpi(struct measured of)
{
	struct figure cpi =
		unless_unbounded(ratio(of, COUNTER_CYCLES, COUNTER_INSTRUCTIONS, false, 1));

	return cpi.state == FIGURE_KNOWN && !cpi.number ? (struct figure){ FIGURE_UNKNOWN } : cpi;
}

struct figure metric_per_kilo_instruction(struct measured of, enum counter counter)
{
	return unless_unbounded(ratio(of, counter, COUNTER_INSTRUCTIONS, false, 1000));
}

struct figure metric_coverage_percent(struct measured of)
{
	if (!of.counters)
		return (struct figure){ FIGURE_UNKNOWN };
	return known(100 * share_of_time(of.usage, of.usage->counting_ns), false);
}

const char *metric_attribution(const struct usage *usage)
{
	if (share_of_time(usage, usage->cpu_ns) < WHOLE)
		return "partial";
	if (usage->flags & (USAGE_SAMPLED_TIME | USAGE_SAMPLED_COUNTS))
		return "statistical";
	return usage->flags & USAGE_FROM_PROC ? "proc" : "exact";
}
