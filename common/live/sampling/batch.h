/* Samples, allocations and changes to address spaces, on their way from the collector to the
 * profiler. */
#ifndef NUMATOP_LIVE_SAMPLING_BATCH_H
#define NUMATOP_LIVE_SAMPLING_BATCH_H
#include "engine/aggregate.h"
#include "engine/objects.h"

struct batch_item {
	uint64_t time_ns;
	bool is_sample, is_allocation; /* or else it is a change */
	int earlier_node;	       /* of a sample whose page is located twice */
	size_t words_at;	       /* where all that it points to is */
	union {
		struct sample sample;
		struct maps_change change;
		const struct allocation *allocation;
	};
};

/* A zeroed one is empty. What does not fit is counted as dropped. */
struct batch {
	ARRAY(struct batch_item) items;
	ARRAY(uint64_t) words;
	uint64_t samples, dropped;
	bool has_gap; /* changes to address spaces may be missing */
	bool has_allocations;
	uint64_t doubted_bytes; /* blocks below this size may have gone without our knowing */
	size_t expected; /* items, for which room is made at once: growing costs page faults */
};

void batch_add_sample(struct batch *batch, uint64_t time_ns, const struct sample *sample);
void batch_add_change(struct batch *batch, uint64_t time_ns, const struct maps_change *change);
void batch_add_allocation(struct batch *batch, uint64_t time_ns,
			  const struct allocation *allocation);
/* Sorts the items by time and points them at their chains and names. Add none after this. */
void batch_seal(struct batch *batch);
void batch_free(struct batch *batch);
/* Leaves @batch empty. */
struct batch batch_take(struct batch *batch);
#endif
