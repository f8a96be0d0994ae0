/*
 * Marks small blocks with their site. A mark outlasts its block, and goes when the memory is
 * allocated anew. That makes free() cheap, and numatop reads a mark only a moment after its sample.
 *
 * Marking costs as much as the allocator. So a thread that does little else than allocate, and
 * whose sites only get back the memory that they had, skips it for a while, since it would change
 * no name. A call from elsewhere ends that.
 */
#include "tracker.h"

#include <pthread.h>

#define PROBE_BLOCKS 8
#define MAX_BLOCK_NS 250
#define MAX_SKIPPED_BLOCKS 8192
#define MAX_PENDING_BYTES (16 << 10)
#define REGION_BYTES ((uintptr_t)1 << REGION_SHIFT)

static _Atomic uint32_t region_count;
static pthread_key_t destructor_key;
static bool has_destructor_key;

static void flush(struct pending *pending)
{
	if (pending->bytes)
		atomic_fetch_add_explicit(&table->sites[pending->site].small_bytes, pending->bytes,
					  memory_order_relaxed);
	pending->bytes = 0;
}

static void flush_all(void *unused)
{
	(void)unused;
	for (size_t i = 0; i < PENDING_SITES; i++)
		flush(&self.pending[i]);
	self.has_destructor = false;
}

void marks_start(void)
{
	has_destructor_key = !pthread_key_create(&destructor_key, flush_all);
}

static inline void count_bytes(uint32_t site, int32_t bytes)
{
	struct pending *pending = &self.pending[site % PENDING_SITES];
	bool is_new = pending->site != (int32_t)site;

	if (is_new) {
		flush(pending);
		pending->site = (int32_t)site;
	}
	pending->bytes += bytes;
	if (is_new || pending->bytes > MAX_PENDING_BYTES || pending->bytes < -MAX_PENDING_BYTES)
		flush(pending);
}

static inline void take_off(uint32_t mark)
{
	if (mark & MARK_FIRST)
		count_bytes(mark >> MARK_SITE_SHIFT, -(int32_t)(mark & MARK_BYTES));
}

static uint32_t *find_region(uint64_t key, bool may_add)
{
	struct tracker_region *region = &table->regions[region_slot(key)];

	for (size_t i = 0; i < REGION_PROBES; i++, region++) {
		uint64_t found = region->key;

		if (!found && (!may_add || region_count >= MAX_REGIONS))
			return NULL;
		if (!found && atomic_compare_exchange_strong(&region->key, &found, key)) {
			atomic_fetch_add(&region_count, 1);
			region->marks = (uintptr_t)reserve(REGION_MARKS * sizeof(uint32_t));
			found = key;
		}
		if (found == key)
			return (uint32_t *)(uintptr_t)region->marks;
	}
	return NULL;
}

/* NULL if its region has none. */
static inline uint32_t *mark_at(uintptr_t address, bool may_add)
{
	if (self.region_key != region_key(address)) {
		uint32_t *marks = find_region(region_key(address), may_add);

		if (!marks)
			return NULL;
		self.region_key = region_key(address);
		self.region_marks = marks;
	}
	return self.region_marks + mark_index(address);
}

/* Sets the marks from @start up to @end, which is above it. Reading alone takes no memory. */
static inline void set_marks(uintptr_t start, uintptr_t end, uint32_t value)
{
	while (start < end) {
		uintptr_t stop = (start | (REGION_BYTES - 1)) + 1;
		uint32_t *mark = mark_at(start, value), *last;

		stop = stop < end ? stop : end;
		last = mark ? mark + (mark_index(stop - 1) - mark_index(start)) : NULL;
		for (; mark && mark <= last; mark++) {
			take_off(*mark);
			if (*mark != value)
				*mark = value;
		}
		start = stop;
	}
}

/* It skips about as long as it has been steady, which bounds what a change of habit can hide. */
static void end_probe(void)
{
	uint64_t end_ns = now_ns(),
		 max_ns = (uint64_t)(self.probe.last_skips + PROBE_BLOCKS) * MAX_BLOCK_NS;

	if (end_ns - self.probe.ended_ns > max_ns || self.probe.repeats < PROBE_BLOCKS)
		self.probe.last_skips /= 16;
	else if (self.probe.last_skips < MAX_SKIPPED_BLOCKS / 2)
		self.skips = self.probe.last_skips = 2 * self.probe.last_skips + 1;
	else
		self.skips = self.probe.last_skips = MAX_SKIPPED_BLOCKS;
	self.probe.blocks = self.probe.repeats = 0;
	self.probe.ended_ns = end_ns;
}

static void begin_probe(const void *caller)
{
	self.probe.caller = (uintptr_t)caller;
	self.probe.common_bits = UINTPTR_MAX;
	if (!self.has_destructor && has_destructor_key)
		self.has_destructor = !pthread_setspecific(destructor_key, &self);
}

/* A site often gets back the block that it has just freed. An allocator cuts one from its ends. */
static inline bool has_marks(const uint32_t *first, uintptr_t address, size_t bytes, uint32_t value)
{
	size_t last = bytes ? (bytes - 1 + address % (1 << GRANULE_SHIFT)) >> GRANULE_SHIFT : 0;

	return *first == (value | MARK_FIRST | bytes) &&
	       mark_index(address) + last < REGION_MARKS && (!last || first[last] == value);
}

void small_allocated(uintptr_t address, size_t bytes, const void *caller)
{
	uint32_t *first = mark_at(address, true), site, value;

	/* It is seldom in the cache, and can come while the site is found. */
	__builtin_prefetch(first, true);
	site = site_of(caller);
	value = site << MARK_SITE_SHIFT;
	self.skips = 0;
	if (!first || !site)
		atomic_fetch_add_explicit(&ring->left_out, 1, memory_order_relaxed);
	if (!first)
		return;
	if (!self.probe.blocks++)
		begin_probe(caller);
	self.probe.common_bits &= ~((uintptr_t)caller ^ self.probe.caller);
	self.probe.repeats += *first >> MARK_SITE_SHIFT == site;
	if (!has_marks(first, address, bytes, value)) {
		set_marks(address, address + (bytes ?: 1), value);
		*first = value | MARK_FIRST | (uint32_t)bytes;
		count_bytes(site, (int32_t)bytes);
	}
	if (self.probe.blocks == PROBE_BLOCKS)
		end_probe();
}

void marks_clear(uintptr_t start, size_t bytes)
{
	/* A reservation can be terabytes, of which few regions have marks. */
	if (bytes <= MAX_REGIONS * REGION_BYTES) {
		set_marks(start, start + bytes, 0);
		return;
	}
	for (size_t i = 0; i < REGION_SLOTS + REGION_PROBES; i++) {
		uintptr_t low = (table->regions[i].key - 1) << REGION_SHIFT,
			  high = low + REGION_BYTES;

		if (table->regions[i].key && high > start && low < start + bytes)
			set_marks(low > start ? low : start,
				  high < start + bytes ? high : start + bytes, 0);
	}
}
