/* Sums a file's samples on a second thread, while the first goes on reading. */
#ifndef NUMATOP_PERFDATA_SUMMING_H
#define NUMATOP_PERFDATA_SUMMING_H
#include "base/worker.h"
#include "engine/aggregate.h"

struct sample_batch;

/* Zero it, and set @aggregator. */
struct summing {
	const struct aggregator *aggregator;
	struct worker *worker; /* from the first full batch on */
	struct sample_batch *filling;
	int batches;
	bool is_busy; /* the worker has been given some since the last summing_finish() */
};

/* Like aggregate(), for a profile without code. Until summing_finish(), @space must not change. */
void summing_add(struct summing *summing, const struct sample *sample, struct address_space *space);
/* Only after this may the caller use or change the aggregator, or what that refers to. */
void summing_finish(struct summing *summing);
void summing_free(struct summing *summing);
#endif
