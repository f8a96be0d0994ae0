/*
 * The tracker: a library that numatop preloads into its command, to learn who allocates what. It
 * takes no lock, allocates nothing through malloc, and never writes to the program's memory.
 */
#ifndef NUMATOP_TRACKER_TRACKER_H
#define NUMATOP_TRACKER_TRACKER_H
/* It defines mmap and mmap64, which this would make one. */
#undef _FILE_OFFSET_BITS
#include "tracker/protocol.h"
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define PENDING_SITES 32

#pragma GCC visibility push(hidden)

/* The functions that ours stand in front of. */
struct next {
	void *(*malloc)(size_t), *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
	void (*free)(void *);
	void *(*memalign)(size_t, size_t), *(*aligned_alloc)(size_t, size_t), *(*valloc)(size_t);
	int (*posix_memalign)(void **, size_t, size_t);
	void *(*mmap)(void *, size_t, int, int, int, off_t),
		*(*mremap)(void *, size_t, size_t, int, ...);
	int (*munmap)(void *, size_t);
	void *(*sbrk)(intptr_t);
	int (*brk)(void *);
};

struct tracked_thread {
	int32_t skips;	/* allocations that may still go straight on; see marks.c */
	bool is_inside; /* in the allocator or in the tracker, where nothing is tracked */
	bool has_destructor;
	struct {
		uint32_t blocks, repeats;
		int32_t last_skips;
		uintptr_t caller, common_bits; /* the first, and what all its callers agree in */
		uint64_t ended_ns;	       /* the last one */
	} probe;
	uint64_t region_key;
	uint32_t *region_marks;
	/* What is not yet in the sites' counts, on which threads would contend. */
	struct pending {
		int32_t site, bytes;
	} pending[PENDING_SITES];
};

extern struct next next;
extern struct tracker_ring *ring; /* NULL if this process is not tracked */
extern struct tracker_table *table;
extern _Atomic uint16_t large_counts[UINT16_MAX + 1];
extern __thread struct tracked_thread self __attribute__((tls_model("initial-exec")));

/* start.c. If it returns true, the call is to be tracked, and leave() is due. */
bool start_and_enter(void);
/* Zeroed, and resident only where it is written. NULL if there is no room. */
void *reserve(size_t bytes);
uint64_t now_ns(void);

static inline bool enter(void)
{
	if (!ring || self.is_inside)
		return start_and_enter();
	self.is_inside = true;
	return true;
}

static inline void leave(void)
{
	self.is_inside = false;
}

/* operators.c */
void operators_start(void);

/* hooks.c. @caller is the return address of the program's call. */
void *tracked_malloc(size_t bytes, const void *caller);

/* sites.c. The number of the site that @caller belongs to, or 0 past the limit. */
bool sites_start(void);
uint32_t site_of(const void *caller);

/* marks.c: small blocks. */
void marks_start(void);
void small_allocated(uintptr_t address, size_t bytes, const void *caller);
void marks_clear(uintptr_t start, size_t bytes);

/* blocks.c: large ones. */
bool announce(enum allocation_kind kind, uintptr_t address, size_t bytes, uint32_t site);
void large_allocated(uintptr_t address, size_t bytes, uint32_t site);
/* Does nothing if it is no large block. */
void large_released(uintptr_t address);

#pragma GCC visibility pop

/* How many large blocks may start in its page. Every free() looks there. */
static inline _Atomic uint16_t *large_count(uintptr_t address)
{
	return &large_counts[(uint16_t)(address >> 12)];
}

static inline bool skips_allocation(size_t bytes, const void *caller)
{
	return __builtin_expect(
		bytes < LARGE_BYTES && --self.skips >= 0 &&
			!(((uintptr_t)caller ^ self.probe.caller) & self.probe.common_bits),
		true);
}

static inline bool skips_release(const void *block)
{
	return __builtin_expect(
		!atomic_load_explicit(large_count((uintptr_t)block), memory_order_relaxed), true);
}

#define CALLER __builtin_return_address(0)
#define EXPORTED __attribute__((visibility("default")))
#endif
