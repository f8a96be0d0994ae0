/*
 * Puts the records of several CPUs back in order, in bounded memory. Samples need no order among
 * themselves, only against the other records, so they move in runs and are never sorted.
 */
#ifndef NUMATOP_ENGINE_QUEUE_H
#define NUMATOP_ENGINE_QUEUE_H
#include "base/array.h"

#include <linux/perf_event.h>
#include <stdint.h>

struct queued {
	uint64_t time_ns;
	uint32_t event; /* the caller's number for it */
	const struct perf_event_header *raw;
};

/* Records that lie side by side in a block, and ascend in time. */
struct record_run {
	uint64_t time_ns;  /* of the first */
	uint64_t sequence; /* the order in the file, which breaks ties */
	uint8_t *at, *end;
	struct block *block;
};

struct run_heap {
	ARRAY_FIELDS(struct record_run);
};

/* Zero it, and set the limit. */
struct queue {
	size_t limit_bytes;  /* beyond it, records leave although earlier ones may yet come */
	uint64_t horizon_ns; /* no record before this time is still to come */

	struct run_heap samples, others;
	struct record_run open; /* the samples added last, which are not in the heap yet */
	uint64_t open_until_ns, sequence;
	struct block *filling, *spare;
	size_t bytes;
	/* The latest times that left for lack of room: of any record, and of a non-sample. */
	uint64_t pushed_out_ns, other_pushed_out_ns;
	bool has_misordered; /* a record came after one that should have waited for it */
};

typedef void (*queued_fn)(void *context, const struct queued *item);

/* Copies @record, which need not be aligned. */
void queue_add(struct queue *queue, const void *record, uint32_t event, uint64_t time_ns);
void queue_free(struct queue *queue);

/* Gives the earliest record. Returns false if there is none that may leave yet. */
bool queue_peek(struct queue *queue, struct queued *item);
/* Hands over that record and, with a sample, any others that are due and before @before_ns. */
void queue_deliver(struct queue *queue, uint64_t before_ns, queued_fn take, void *context);

static inline bool queue_is_full(const struct queue *queue)
{
	return queue->bytes > queue->limit_bytes;
}
#endif
