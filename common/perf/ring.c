#include "perf/ring.h"

#include "base/memory.h"
#include "base/util.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A LOST record, with the longest trailer. The record after a loss needs room for that too. */
#define LOST_RECORD_BYTES 72

int ring_open(struct ring *ring, int fd, size_t size)
{
	size_t page = (size_t)getpagesize();
	/* Untouched, the copy buffer costs no memory. A record's size has 16 bits. */
	void *joined = emalloc(MIN(size, UINT16_MAX));
	char *map;

	/* Writable, or the kernel would overwrite what we have not read. */
	map = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED) {
		int rc = -errno;

		free(joined);
		return rc;
	}
	*ring = (struct ring){
		.control = (struct perf_event_mmap_page *)map,
		.data = map + page,
		.size = size,
		.joined = joined,
	};
	return 0;
}

int ring_open_aux(struct ring *ring, int fd, size_t size)
{
	void *map;

	ring->control->aux_offset = (size_t)getpagesize() + ring->size;
	ring->control->aux_size = size;
	map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		   (off_t)ring->control->aux_offset);
	if (map == MAP_FAILED)
		return -errno;
	ring->aux = map;
	ring->aux_size = size;
	return 0;
}

void ring_close(struct ring *ring)
{
	if (ring->aux)
		munmap((void *)ring->aux, ring->aux_size);
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	free(ring->joined);
	*ring = (struct ring){ 0 };
}

bool ring_refresh(struct ring *ring)
{
	if (ring->control)
		ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	return ring->head != ring->tail;
}

const struct perf_event_header *ring_peek(struct ring *ring)
{
	const struct perf_event_header *record;
	size_t offset, before_end;

	if (ring->head == ring->tail)
		return NULL;
	offset = ring->tail & (ring->size - 1);
	before_end = ring->size - offset;
	record = (const void *)(ring->data + offset);
	/* With a size that cannot be, there is no finding the next record. */
	if (!record->size || record->size % 8 ||
	    record->size > MIN(ring->head - ring->tail, ring->size)) {
		ring->tail = ring->head;
		return NULL;
	}
	if (record->size <= before_end)
		return record;
	memcpy(ring->joined, record, before_end);
	memcpy((char *)ring->joined + before_end, ring->data, record->size - before_end);
	return ring->joined;
}

void ring_release(struct ring *ring)
{
	uint64_t head;

	if (!ring->control)
		return;
	head = __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED);
	if (head - ring->control->data_tail + ring->last_size + LOST_RECORD_BYTES >= ring->size)
		ring->full_at = head;
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

void ring_skip_all(struct ring *ring, size_t room)
{
	ring_refresh(ring);
	ring->tail = ring->head;
	__atomic_store_n(&ring->control->data_tail, ring->head + room - ring->size,
			 __ATOMIC_RELEASE);
}

bool ring_take_untold_loss(struct ring *ring)
{
	bool is_untold = ring->full_at && ring->tail == ring->full_at;

	if (is_untold)
		ring->full_at = 0;
	return is_untold;
}

void ring_release_aux(struct ring *ring, uint64_t offset)
{
	__atomic_store_n(&ring->control->aux_tail, offset, __ATOMIC_RELEASE);
}

uint64_t ring_time_of(const struct ring *ring, uint64_t ticks)
{
	const volatile struct perf_event_mmap_page *page = ring->control;
	uint64_t time_ns;
	uint32_t version;

	do {
		version = page->lock;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (!page->cap_user_time_zero)
			return 0;
		time_ns = page->time_zero + (uint64_t)((unsigned __int128)ticks * page->time_mult >>
						       page->time_shift);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (page->lock != version);
	return time_ns;
}
