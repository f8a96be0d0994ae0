#include "engine/ring_merge.h"

#include "base/heap.h"
#include <string.h>

/* Fewer fit the cache. */
#define MANY_RINGS 32
/* Threads that share a slot only make each other wait. */
#define SLOTS (1UL << 18)
#define LOOKAHEAD_BYTES 1024

enum {
	UNSEEN,
	CHANGED, /* it starts, exits or has a new name */
	ON_SEVERAL_NODES,
	ON_NO_NODE, /* and from there on, the nodes */
};

void ring_merge_add(struct ring_merge *merge, struct ring *ring, uint64_t sample_type, int node,
		    void *context)
{
	struct merge_input *input;

	if (!ring_refresh(ring))
		return;
	array_reserve(&merge->inputs, merge->inputs.count + 1);
	/* Not zeroed, since it is large and there may be hundreds. */
	input = &merge->inputs.items[merge->inputs.count++];
	input->ring = ring;
	input->sample_type = sample_type;
	input->node = node;
	input->context = context;
}

static bool load_next(const struct ring_merge *merge, struct merge_input *input,
		      uint64_t horizon_ns)
{
	while ((input->raw = ring_peek(input->ring))) {
		if (record_decode(&input->next, input->raw, input->sample_type)) {
			input->next.time_ns += (uint64_t)merge->clock_offset_ns;
			return input->next.time_ns <= horizon_ns;
		}
		ring_consume(input->ring, input->raw);
	}
	return false;
}

static uint16_t *whereabouts_of(const struct ring_merge *merge, pid_t id)
{
	return &merge->whereabouts[(uint32_t)id % SLOTS];
}

/* Returns false if records were lost, after which anything may have changed. */
static bool survey_record(const struct ring_merge *merge, const struct merge_input *input,
			  const struct perf_event_header *raw)
{
	uint16_t here = (uint16_t)(ON_NO_NODE + 1 + input->node), *place;
	struct record record;

	if (raw->type == PERF_RECORD_SAMPLE) {
		place = whereabouts_of(merge, record_sampled_tid(raw, input->sample_type));
		if (*place != here && *place != CHANGED)
			*place = *place == UNSEEN ? here : ON_SEVERAL_NODES;
		return true;
	}
	if (!record_decode(&record, raw, input->sample_type) || record.kind == RECORD_LOST)
		return false;
	*whereabouts_of(merge, record.tid) = CHANGED;
	return true;
}

/* The records are in another CPU's cache, and each one's size leads to the next. */
static inline __attribute__((always_inline)) void prefetch_ahead(const struct ring *ring,
								 size_t bytes)
{
	__builtin_prefetch(ring->data + ((ring->tail + bytes) & (ring->size - 1)));
}

/* Returns whether any ring may run ahead. */
static bool survey(struct ring_merge *merge)
{
	if (!merge->has_samples || merge->inputs.count < MANY_RINGS)
		return false;
	merge->whereabouts = merge->whereabouts ?: emalloc(SLOTS * sizeof(*merge->whereabouts));
	memset(merge->whereabouts, 0, SLOTS * sizeof(*merge->whereabouts));
	array_for_each(input, &merge->inputs) {
		const struct perf_event_header *raw;

		for (struct ring ring = *input->ring; (raw = ring_peek(&ring));
		     ring_consume(&ring, raw)) {
			prefetch_ahead(&ring, LOOKAHEAD_BYTES);
			prefetch_ahead(&ring, LOOKAHEAD_BYTES + 64);
			if (!survey_record(merge, input, raw))
				return false;
		}
	}
	return true;
}

static bool may_run_ahead(const struct ring_merge *merge, const struct merge_input *input)
{
	const struct record *record = &input->next;

	return record->kind == RECORD_SAMPLE &&
	       (record->tid == ID_IDLE ||
		(record->tid > 0 && *whereabouts_of(merge, record->tid) >= ON_NO_NODE &&
		 *whereabouts_of(merge, record->pid) != CHANGED));
}

static bool is_before(const struct merge_place *a, const struct merge_place *b)
{
	return a->time_ns < b->time_ns;
}

void ring_merge_drain(struct ring_merge *merge, uint64_t horizon_ns, merged_record_fn deliver)
{
	bool is_loose = survey(merge), has_next;

	array_for_each(input, &merge->inputs)
		if (load_next(merge, input, horizon_ns))
			heap_push(&merge->heap,
				  ((struct merge_place){ input->next.time_ns, input }), is_before);
	while (merge->heap.count) {
		struct merge_place *first = merge->heap.items;
		struct merge_input *oldest = first->input;

		do {
			deliver(&oldest->next, oldest->context);
			ring_consume(oldest->ring, oldest->raw);
			has_next = load_next(merge, oldest, horizon_ns);
		} while (has_next && is_loose && may_run_ahead(merge, oldest));
		if (has_next)
			first->time_ns = oldest->next.time_ns;
		else
			*first = merge->heap.items[--merge->heap.count];
		heap_sift_down(&merge->heap, is_before);
	}
	array_for_each(input, &merge->inputs) {
		ring_release(input->ring);
		if (ring_take_untold_loss(input->ring)) {
			input->next = record_of_untold_loss(horizon_ns);
			deliver(&input->next, input->context);
		}
	}
	merge->inputs.count = 0;
}

void ring_merge_free(struct ring_merge *merge)
{
	array_free(&merge->inputs);
	array_free(&merge->heap);
	free(merge->whereabouts);
}
