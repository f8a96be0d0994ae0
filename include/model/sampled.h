/* What the samples of a task or a row add up to, and the remote share that they give. */
#ifndef NUMATOP_MODEL_SAMPLED_H
#define NUMATOP_MODEL_SAMPLED_H
#include "frame/frame.h"
#include "model/metrics.h"

struct sampled {
	uint64_t samples;
	struct sample_sum loads, local, remote;
	uint64_t remote_cache; /* of the remote samples, those that a cache served */
	/* Weights of the software sampler's: */
	double ticks, stalls, hidden, moved;
};

void sampled_add_entry(struct sampled *sampled, const struct hist_entry *entry);
void sampled_add(struct sampled *sum, const struct sampled *more);

/* Why an estimate is withheld. They are bits, of which the lowest is the reason given. */
enum doubt {
	DOUBT_COMPUTES = 1 << 0, /* even with the hidden stalls, its coverage would be low */
	DOUBT_HIDDEN = 1 << 1,
	DOUBT_UNLOCATED = 1 << 2,
	DOUBT_MOVED = 1 << 3,
	DOUBT_UNCOVERED = 1 << 4,
	DOUBT_FEW = 1 << 5,
};

/* All but the coverage is unknown if there are doubts. */
struct estimate {
	struct figure remote_pct, margin_pct, pages_remote_pct, coverage_pct;
	unsigned int doubts;
};

struct estimate sampled_estimate(const struct sampled *sampled);
/* The same, but with one node nothing can be remote, so there is no margin. */
struct estimate frame_estimate(const struct frame *frame, const struct sampled *sampled);
/* The margin of error of a remote share that is sampled or estimated. A counted one has none. */
struct figure remote_margin_percent(const struct frame *frame, struct measured measured,
				    const struct sampled *sampled);
const char *doubt_name(unsigned int doubts); /* NULL for none */
#endif
