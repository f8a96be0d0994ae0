/* Announces large blocks in the ring, and remembers which addresses they have. */
#include "tracker.h"

#include <string.h>
#include <unistd.h>

#define LARGE_BUCKETS (1 << 14)
#define BUCKET_BLOCKS 8
#define HUGE_BIT 1

_Atomic uint16_t large_counts[UINT16_MAX + 1];
static _Atomic uintptr_t addresses[LARGE_BUCKETS][BUCKET_BLOCKS];

/* A block that is left out is only nameless. One whose release is lost would give a wrong name. */
bool announce(enum allocation_kind kind, uintptr_t address, size_t bytes, uint32_t site)
{
	bool is_block = kind == ALLOCATION_MALLOC || kind == ALLOCATION_MMAP;
	bool is_minor = bytes < HUGE_BYTES && kind != ALLOCATION_START;
	/* In eighths: releases come before blocks, and huge ones before others. */
	uint64_t room = RING_EVENTS / 8ULL * (is_minor ? (is_block ? 4 : 6) : (is_block ? 7 : 8));
	uint64_t position = ring->head;
	struct tracker_event *event;

	do {
		if ((is_block && !site) || (int64_t)(position - ring->tail) >= (int64_t)room) {
			atomic_fetch_add(is_block   ? &ring->left_out
					 : is_minor ? &ring->lost_below_huge
						    : &ring->lost,
					 1);
			return false;
		}
	} while (!atomic_compare_exchange_weak(&ring->head, &position, position + 1));
	event = &ring->events[position % RING_EVENTS];
	event->time_ns = now_ns();
	event->allocation = (struct allocation){ address, bytes, getpid(), kind };
	memcpy(event->allocation.frames, table->sites[site].frames,
	       sizeof(event->allocation.frames));
	atomic_store_explicit(&event->sequence, position + 1, memory_order_release);
	return true;
}

static size_t large_bucket(uintptr_t address)
{
	return (address * 0x9e3779b97f4a7c15ULL >> 40) % LARGE_BUCKETS;
}

static bool replace(size_t bucket, uintptr_t old, uintptr_t address)
{
	for (size_t i = 0; i < BUCKET_BLOCKS; i++) {
		uintptr_t expected = old;

		if (addresses[bucket][i] == old &&
		    atomic_compare_exchange_strong(&addresses[bucket][i], &expected, address))
			return true;
	}
	return false;
}

/* What was remembered, which has HUGE_BIT for such a block; or 0. */
static uintptr_t forget(uintptr_t address)
{
	if (!atomic_load_explicit(large_count(address), memory_order_relaxed))
		return 0;
	for (uintptr_t entry = address; entry <= (address | HUGE_BIT); entry++) {
		if (replace(large_bucket(address), entry, 0)) {
			atomic_fetch_sub(large_count(address), 1);
			return entry;
		}
	}
	return 0;
}

void large_allocated(uintptr_t address, size_t bytes, uint32_t site)
{
	/* It may have been released in a way that we do not see. */
	forget(address);
	if (!replace(large_bucket(address), 0, address | (bytes < HUGE_BYTES ? 0 : HUGE_BIT))) {
		atomic_fetch_add(&ring->left_out, 1);
		return;
	}
	atomic_fetch_add(large_count(address), 1);
	if (!announce(ALLOCATION_MALLOC, address, bytes, site))
		forget(address);
}

void large_released(uintptr_t address)
{
	uintptr_t entry = address ? forget(address) : 0;

	if (entry)
		announce(ALLOCATION_FREE, address, entry & HUGE_BIT ? HUGE_BYTES : 0, 0);
}
