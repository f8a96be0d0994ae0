#include "model/sampled.h"

#include <math.h>

/* With fewer, the margin can be over 13 points. */
#define ENOUGH_STALLS 50
#define ENOUGH_COVERAGE 0.25
/* Of the samples that are stalls or may be. */
#define MAX_UNKNOWN 0.20
#define MAX_MOVED 0.05
/* Standard deviations, for 95% confidence. */
#define CONFIDENCE 1.96

void sampled_add_entry(struct sampled *sampled, const struct hist_entry *entry)
{
	enum sampled_event event = entry->key.event;
	double weight = entry->sum.weight;

	if (event == SAMPLED_MOVED)
		sampled->moved += weight;
	if (event < SAMPLED_LOAD || event == SAMPLED_MOVED)
		return;
	sampled->samples += entry->sum.samples;
	sampled->ticks += event >= SAMPLED_STALL ? weight : 0;
	sampled->stalls += event == SAMPLED_STALL ? weight : 0;
	sampled->hidden += event == SAMPLED_HIDDEN ? weight : 0;
	if (event == SAMPLED_LOAD)
		sample_sum_add(&sampled->loads, &entry->sum);
	if (entry->key.locality == LOCALITY_REMOTE && entry->key.level == LEVEL_REMOTE_CACHE)
		sampled->remote_cache += entry->sum.samples;
	if (entry->key.locality != LOCALITY_NONE)
		sample_sum_add(entry->key.locality == LOCALITY_LOCAL ? &sampled->local
								     : &sampled->remote,
			       &entry->sum);
}

void sampled_add(struct sampled *sum, const struct sampled *more)
{
	sum->samples += more->samples;
	sample_sum_add(&sum->loads, &more->loads);
	sample_sum_add(&sum->local, &more->local);
	sample_sum_add(&sum->remote, &more->remote);
	sum->remote_cache += more->remote_cache;
	sum->ticks += more->ticks;
	sum->stalls += more->stalls;
	sum->hidden += more->hidden;
	sum->moved += more->moved;
}

static struct figure estimated_percent(double share)
{
	return (struct figure){ .state = FIGURE_KNOWN, .is_estimate = true, .number = 100 * share };
}

/* The farther end of Wilson's interval, which does not shrink to nothing at 0 and 100%. */
static double sampling_error(double share, double samples)
{
	double pull = CONFIDENCE * CONFIDENCE / samples;

	return (pull * fabs(0.5 - share) + sqrt(pull * (share * (1 - share) + pull / 4))) /
	       (1 + pull);
}

struct estimate sampled_estimate(const struct sampled *sampled)
{
	struct sample_sum located = sampled->local;
	double possible = sampled->stalls + sampled->hidden, unknown, share;
	struct estimate estimate = { 0 };

	if (!sampled->ticks)
		return estimate;
	sample_sum_add(&located, &sampled->remote);
	unknown = possible - located.weight;
	estimate.coverage_pct =
		(struct figure){ FIGURE_KNOWN, .number = 100 * sampled->stalls / sampled->ticks };
	if (unknown > MAX_UNKNOWN * possible)
		estimate.doubts |= 2 * sampled->hidden > unknown ? DOUBT_HIDDEN : DOUBT_UNLOCATED;
	estimate.doubts |=
		(possible < ENOUGH_COVERAGE * sampled->ticks ? DOUBT_COMPUTES : 0) |
		(sampled->moved > MAX_MOVED * located.weight ? DOUBT_MOVED : 0) |
		(sample_sum_worth(&located) < ENOUGH_STALLS ? DOUBT_FEW : 0) |
		(sampled->stalls < ENOUGH_COVERAGE * sampled->ticks ? DOUBT_UNCOVERED : 0);
	/* A handful of samples shows nothing else for sure. */
	if (sampled->samples < ENOUGH_STALLS)
		estimate.doubts = DOUBT_FEW;
	if (estimate.doubts)
		return estimate;
	share = sampled->remote.weight / located.weight;
	estimate.remote_pct = estimated_percent(share);
	/* As if all that is unknown, and all that moved, were on the same side. */
	estimate.margin_pct = (struct figure){
		FIGURE_KNOWN, .number = 100 * (sampling_error(share, sample_sum_worth(&located)) +
					       unknown / possible * fmax(share, 1 - share) +
					       sampled->moved / located.weight)
	};
	if (located.pages)
		estimate.pages_remote_pct =
			estimated_percent((double)sampled->remote.pages / (double)located.pages);
	return estimate;
}

struct estimate frame_estimate(const struct frame *frame, const struct sampled *sampled)
{
	struct estimate estimate = sampled_estimate(sampled);

	if (frame->nodes.count == 1)
		estimate.margin_pct.number = 0;
	return estimate;
}

struct figure remote_margin_percent(const struct frame *frame, struct measured measured,
				    const struct sampled *sampled)
{
	struct figure percent = metric_sampled_remote_percent(&sampled->remote, &sampled->local);
	struct sample_sum both = sampled->remote;
	double count, share;

	if (metric_remote_percent(measured).state != FIGURE_UNKNOWN)
		return (struct figure){ FIGURE_UNKNOWN };
	if (frame_has_estimates(frame))
		return frame_estimate(frame, sampled).margin_pct;
	if (percent.state != FIGURE_KNOWN || percent.is_estimate)
		return (struct figure){ FIGURE_UNKNOWN };
	/* Agresti and Coull's interval, which adds two samples to each side. */
	sample_sum_add(&both, &sampled->local);
	count = sample_sum_worth(&both) + 4;
	share = (sampled->remote.weight / both.weight * (count - 4) + 2) / count;
	return (struct figure){ FIGURE_KNOWN,
				.number = 100 * CONFIDENCE * sqrt(share * (1 - share) / count) };
}

const char *doubt_name(unsigned int doubts)
{
	static const char *const names[] = { "low coverage", "unresolved",   "unlocated",
					     "migrating",    "low coverage", "few samples" };

	return doubts ? names[__builtin_ctz(doubts)] : NULL;
}
