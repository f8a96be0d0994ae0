#include "ring_merge.h"

bool ring_merge_reserve(struct ring_merge *merge, size_t rings)
{
	return array_reserve(&merge->inputs, rings) && array_reserve(&merge->heap, rings);
}

void ring_merge_add(struct ring_merge *merge, struct ring *ring, uint64_t sample_type,
		    void *context)
{
	struct merge_input *input;

	if (!ring_refresh(ring))
		return;
	input = &merge->inputs.items[merge->inputs.count++];
	input->ring = ring;
	input->sample_type = sample_type;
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

static void sift_down(struct merge_place *heap, size_t count, size_t at)
{
	struct merge_place sinking = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1].time_ns < heap[child].time_ns;
		if (sinking.time_ns <= heap[child].time_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = sinking;
}

void ring_merge_drain(struct ring_merge *merge, uint64_t horizon_ns, merged_record_fn deliver)
{
	struct merge_place *heap = merge->heap.items;
	size_t count = 0;

	array_for_each(input, &merge->inputs)
		if (load_next(merge, input, horizon_ns))
			heap[count++] = (struct merge_place){ input->next.time_ns, input };
	for (size_t at = count / 2; at-- > 0;)
		sift_down(heap, count, at);
	while (count) {
		struct merge_input *oldest = heap[0].input;

		deliver(&oldest->next, oldest->context);
		ring_consume(oldest->ring, oldest->raw);
		if (load_next(merge, oldest, horizon_ns))
			heap[0].time_ns = oldest->next.time_ns;
		else
			heap[0] = heap[--count];
		sift_down(heap, count, 0);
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
}
