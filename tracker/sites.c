/*
 * Finds the call stack of an allocation. Unwinding takes microseconds, so it is done once for each
 * path: a call at one depth of the stack, with the places in the stack where its return addresses
 * were. A later call is on that path if the same addresses are in the same places.
 */
#include "tracker.h"

#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <unwind.h>

#define MAX_PATHS 0xffff
/* Kept for paths of one frame, which all calls get once the others are used up. */
#define SPARE_PATHS 8192
#define INDEX_SLOTS (1 << 18)
#define PATH_PROBES 64
/* Further away is a coroutine's stack, each of which would need paths of its own. */
#define MAIN_STACK_REACH (8 << 20)
#define THREAD_STACK_REACH (1 << 20)
#define MAX_FRAME_WORDS 1024
#define CODE_MASK (UINTPTR_MAX >> 16) /* takes arm64's signature off a return address */

struct path {
	uintptr_t depth; /* 0 if it has only the first frame, at any depth */
	uint32_t site, count;
	uintptr_t frames[SITE_FRAMES];
	uint32_t places[SITE_FRAMES]; /* in words from the anchor */
};

/* Number 0 is none. A record is complete before its number is in an index, and never changes. */
static struct paths {
	_Atomic uint16_t path_index[INDEX_SLOTS], site_index[INDEX_SLOTS];
	_Atomic uint32_t path_count, site_count;
	struct path paths[MAX_PATHS + 1];
} * known;

struct walk {
	struct path path;
	const uintptr_t *anchor, *below; /* the bottom of the last frame */
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern void *__libc_stack_end;

static __thread jmp_buf *way_out __attribute__((tls_model("initial-exec")));

/* The linker puts this in the place of the unwinder's search for a function's rules. */
const void *find_rules(void *address, void *bases) __asm__("__wrap__Unwind_Find_FDE");
const void *really_find_rules(void *address, void *bases) __asm__("__real__Unwind_Find_FDE");

/* Without rules the unwinder reads the code, but a coroutine's last return address is no code. */
const void *find_rules(void *address, void *bases)
{
	const void *rules = really_find_rules(address, bases);

	if (!rules)
		_longjmp(*way_out, 1);
	return rules;
}

bool sites_start(void)
{
	known = reserve(sizeof(*known));
	return known;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	return (hash ^ word) * 0x9e3779b97f4a7c15ULL;
}

static size_t slot_of(uint64_t hash, size_t probe)
{
	return ((hash >> 40) + probe) % INDEX_SLOTS;
}

/* 0 past @max. */
static uint32_t take_number(_Atomic uint32_t *count, uint32_t max)
{
	uint32_t number = *count < max ? atomic_fetch_add(count, 1) + 1 : 0;

	return number <= max ? number : 0;
}

static uint32_t site_with(const uintptr_t frames[SITE_FRAMES])
{
	uint32_t fresh = 0;
	uint64_t hash = 0;

	for (size_t i = 0; i < SITE_FRAMES; i++)
		hash = mix(hash, frames[i]);
	for (size_t probe = 0;; probe++) {
		_Atomic uint16_t *slot = &known->site_index[slot_of(hash, probe)];
		uint16_t site = *slot;

		if (!site && !fresh) {
			fresh = take_number(&known->site_count, MAX_SITES);
			if (!fresh)
				return 0;
			memcpy(table->sites[fresh].frames, frames,
			       sizeof(table->sites[fresh].frames));
		}
		if (!site && atomic_compare_exchange_strong(slot, &site, (uint16_t)fresh))
			return fresh;
		if (!memcmp(table->sites[site].frames, frames, sizeof(table->sites[site].frames)))
			return site;
	}
}

/* Where the frame from @low to @high keeps the address that it returns to, or NULL. */
static const uintptr_t *place_of(uintptr_t address, const uintptr_t *low, const uintptr_t *high)
{
#ifdef __x86_64__
	low = high - 1;
#endif
	for (const uintptr_t *word = low; word < high && word < low + MAX_FRAME_WORDS; word++)
		if ((*word & CODE_MASK) == address)
			return word;
	return NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	struct walk *walk = argument;
	struct path *path = &walk->path;
	const uintptr_t *bottom = (const uintptr_t *)_Unwind_GetCFA(context), *below = walk->below,
			*place;
	uintptr_t address = _Unwind_GetIP(context) & CODE_MASK;

	walk->below = bottom;
	/* The tracker's own frames come first. */
	if (!path->count) {
		path->count = address == path->frames[0];
		return _URC_NO_REASON;
	}
	place = address && bottom > below ? place_of(address, below, bottom) : NULL;
	if (!place || place < walk->anchor || place - walk->anchor > MAIN_STACK_REACH)
		return _URC_END_OF_STACK;
	path->frames[path->count] = address;
	path->places[path->count++] = (uint32_t)(place - walk->anchor);
	return path->count < SITE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((noinline)) static void walk_stack(struct walk *walk)
{
	jmp_buf here;

	way_out = &here;
	if (!_setjmp(here))
		_Unwind_Backtrace(add_frame, walk);
	way_out = NULL;
}

/* From the innermost, so that each frame proves that the next place is in the stack. */
static bool is_on(const struct path *path, const uintptr_t *anchor)
{
	for (uint32_t i = 1; i < path->count; i++)
		if ((anchor[path->places[i]] & CODE_MASK) != path->frames[i])
			return false;
	return true;
}

__attribute__((noinline)) static uint32_t add_path(_Atomic uint16_t *slot, uintptr_t caller,
						   uintptr_t depth, const uintptr_t *anchor)
{
	uint32_t number =
		take_number(&known->path_count, depth ? MAX_PATHS - SPARE_PATHS : MAX_PATHS);
	struct walk walk = { { depth, .frames = { caller } }, anchor };
	uint16_t none = 0;

	if (!number)
		return 0;
	if (depth)
		walk_stack(&walk);
	walk.path.site = site_with(walk.path.frames);
	known->paths[number] = walk.path;
	atomic_compare_exchange_strong(slot, &none, (uint16_t)number);
	return walk.path.site;
}

static inline uint32_t find_site(uintptr_t caller, uintptr_t depth, const uintptr_t *anchor)
{
	uint64_t hash = mix(mix(0, caller), depth);

	for (size_t probe = 0; probe < PATH_PROBES; probe++) {
		_Atomic uint16_t *slot = &known->path_index[slot_of(hash, probe)];
		uint16_t number = atomic_load_explicit(slot, memory_order_acquire);
		const struct path *path = &known->paths[number];

		if (!number)
			return add_path(slot, caller, depth, anchor);
		if (path->frames[0] == caller && path->depth == depth && is_on(path, anchor))
			return path->site;
	}
	return 0;
}

/* A thread's descriptor is at the top of its stack. 0 if @anchor is on no such stack. */
static uintptr_t depth_of(const uintptr_t *anchor)
{
	uintptr_t depth = (uintptr_t)__libc_stack_end - (uintptr_t)anchor;

	if (depth < MAIN_STACK_REACH)
		return depth;
	depth = (uintptr_t)pthread_self() - (uintptr_t)anchor;
	return depth < THREAD_STACK_REACH ? MAIN_STACK_REACH + depth : 0;
}

__attribute__((noinline)) uint32_t site_of(const void *caller)
{
	const uintptr_t *anchor = __builtin_frame_address(0);
	uintptr_t address = (uintptr_t)caller & CODE_MASK, depth = depth_of(anchor);
	uint32_t site = find_site(address, depth, anchor);

	if (!site && depth)
		site = find_site(address, 0, anchor);
	return site;
}
