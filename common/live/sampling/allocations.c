#include "allocations.h"

#include "base/clock.h"

/* A writer can be killed, or stopped, between taking its place and filling it. */
#define WRITER_TIMEOUT_NS NS_PER_S

static bool has_waited_enough(struct allocation_reader *reader, uint64_t now_ns)
{
	reader->stuck_ns = reader->stuck_ns ?: now_ns;
	return now_ns - reader->stuck_ns >= WRITER_TIMEOUT_NS;
}

void allocations_drain(struct allocation_reader *reader, struct batch *batch, uint64_t now_ns,
		       int64_t offset_ns)
{
	struct tracker_ring *ring = reader->ring;
	uint64_t end = reader->tail + MIN(ring->head - reader->tail, RING_EVENTS);

	for (; reader->tail != end; reader->tail++) {
		const struct tracker_event *event = &ring->events[reader->tail % RING_EVENTS];

		if (event->sequence == reader->tail + 1)
			batch_add_allocation(batch, event->time_ns + (uint64_t)offset_ns,
					     &event->allocation);
		else if (has_waited_enough(reader, now_ns))
			atomic_fetch_add(&ring->left_out, 1);
		else
			break;
		reader->stuck_ns = 0;
	}
	ring->tail = reader->tail;
	if (atomic_exchange(&ring->lost_below_huge, 0))
		batch->doubted_bytes = MAX(batch->doubted_bytes, HUGE_BYTES);
	if (atomic_exchange(&ring->lost, 0))
		batch->doubted_bytes = UINT64_MAX;
}

uint64_t allocations_take_left_out(struct allocation_reader *reader)
{
	uint64_t count = reader->ring ? atomic_exchange(&reader->ring->left_out, 0) : 0;

	return MIN(count, UINT32_MAX);
}
