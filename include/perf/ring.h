/* Reader for one perf ring. Knows record framing, not record contents. One thread per ring. */
#ifndef NUMATOP_PERF_RING_H
#define NUMATOP_PERF_RING_H
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed one is closed. */
struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size;
	uint64_t head, tail;
	size_t last_size;   /* of the record that was consumed last */
	uint64_t full_at;   /* the head at which it was last found full, or 0 */
	void *joined;	    /* a copy of the record that wraps around the end */
	const uint8_t *aux; /* the area that trace hardware writes to, if any */
	size_t aux_size;
};

/*
 * Maps @size bytes of data, a power of two of at least a page. Borrows @fd. Returns 0, -EPERM
 * past the limit on locked memory, or another -errno.
 */
int ring_open(struct ring *ring, int fd, size_t size);
/* Adds an AUX area of @size bytes, a power of two. Returns as ring_open() does. */
int ring_open_aux(struct ring *ring, int fd, size_t size);
void ring_close(struct ring *ring);

/* Takes in what the kernel has written so far. Returns whether there is anything to read. */
bool ring_refresh(struct ring *ring);
/* The oldest record taken in, valid until ring_consume(), or NULL. */
const struct perf_event_header *ring_peek(struct ring *ring);

static inline void ring_consume(struct ring *ring, const struct perf_event_header *record)
{
	ring->last_size = record->size;
	ring->tail += record->size;
}

/* Gives the room of the consumed records back to the kernel. */
void ring_release(struct ring *ring);
/* Discards all records, and leaves the kernel only @room bytes for further ones. */
void ring_skip_all(struct ring *ring, size_t room);
/*
 * After a release: whether the record that was consumed last had filled the ring. The kernel
 * tells of a loss only with the next record, which may never come. True once for each time.
 */
bool ring_take_untold_loss(struct ring *ring);
/* Like ring_release(), for the AUX area, up to @offset. */
void ring_release_aux(struct ring *ring, uint64_t offset);
/* A hardware time stamp by perf's default clock, or 0 where the kernel does not say how. */
uint64_t ring_time_of(const struct ring *ring, uint64_t ticks);
#endif
