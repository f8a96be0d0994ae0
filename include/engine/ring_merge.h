/*
 * Reads several rings as one stream in time order, so that a task's FORK record on one CPU comes
 * before its first sample on another.
 *
 * Taking hundreds of rings in turns misses the cache at every record. So among many, a ring runs
 * ahead over samples whose order cannot matter: those of a thread that stays on one node, and that
 * no other kind of record in this drain is about.
 */
#ifndef NUMATOP_ENGINE_RING_MERGE_H
#define NUMATOP_ENGINE_RING_MERGE_H
#include "base/array.h"
#include "perf/record.h"
#include "perf/ring.h"

struct merge_input {
	struct ring *ring;
	uint64_t sample_type;
	void *context;
	int node;
	const struct perf_event_header *raw;
	struct record next;
};

struct merge_place {
	uint64_t time_ns; /* of its next record; here, so that the heap fits the cache */
	struct merge_input *input;
};

/* A zeroed one is empty. */
struct ring_merge {
	ARRAY(struct merge_input) inputs;
	ARRAY(struct merge_place) heap;
	bool has_samples;	 /* set it, or no ring runs ahead */
	uint16_t *whereabouts;	 /* of the threads of one drain, by a hash of their ids */
	int64_t clock_offset_ns; /* is added to every record's time */
};

typedef void (*merged_record_fn)(const struct record *record, void *ring_context);

/* Adds a ring to the next drain. */
void ring_merge_add(struct ring_merge *merge, struct ring *ring, uint64_t sample_type, int node,
		    void *context);
/*
 * Delivers the records up to @horizon_ns, which must have been taken before the first ring was
 * added: a later record may have causes that were not in their rings yet.
 */
void ring_merge_drain(struct ring_merge *merge, uint64_t horizon_ns, merged_record_fn deliver);
void ring_merge_free(struct ring_merge *merge);
#endif
