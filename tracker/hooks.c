/* The allocator's functions, as the program now finds them. Each passes its call on unchanged. */
#include "tracker.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* After enter(). Returns @block. */
static void *allocated(void *block, size_t bytes, const void *caller)
{
	if (block && bytes < LARGE_BYTES)
		small_allocated((uintptr_t)block, bytes, caller);
	else if (block)
		large_allocated((uintptr_t)block, bytes, site_of(caller));
	leave();
	return block;
}

__attribute__((noinline)) void *tracked_malloc(size_t bytes, const void *caller)
{
	return enter() ? allocated(next.malloc(bytes), bytes, caller) : next.malloc(bytes);
}

/* It tells before the allocator has the block back, after which another thread could get it. */
static __attribute__((noinline)) void tracked_free(void *block)
{
	if (ring)
		large_released((uintptr_t)block);
	next.free(block);
}

/* The parameters have the C library's names elsewhere. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t bytes)
{
	return skips_allocation(bytes, CALLER) ? next.malloc(bytes) : tracked_malloc(bytes, CALLER);
}

EXPORTED void free(void *block)
{
	if (skips_release(block))
		next.free(block);
	else
		tracked_free(block);
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
	if (skips_allocation(count * bytes, CALLER) || !enter())
		return next.calloc(count, bytes);
	return allocated(next.calloc(count, bytes), count * bytes, CALLER);
}

/* A block that cannot grow loses its name. */
EXPORTED void *realloc(void *block, size_t bytes)
{
	if ((skips_allocation(bytes, CALLER) && skips_release(block)) || !enter())
		return next.realloc(block, bytes);
	large_released((uintptr_t)block);
	return allocated(next.realloc(block, bytes), bytes, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
	if (skips_allocation(bytes, CALLER) || !enter())
		return next.memalign(alignment, bytes);
	return allocated(next.memalign(alignment, bytes), bytes, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
	if (skips_allocation(bytes, CALLER) || !enter())
		return next.aligned_alloc(alignment, bytes);
	return allocated(next.aligned_alloc(alignment, bytes), bytes, CALLER);
}

EXPORTED void *valloc(size_t bytes)
{
	return enter() ? allocated(next.valloc(bytes), bytes, CALLER) : next.valloc(bytes);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t bytes)
{
	int failure;

	if (skips_allocation(bytes, CALLER) || !enter())
		return next.posix_memalign(block, alignment, bytes);
	failure = next.posix_memalign(block, alignment, bytes);
	allocated(failure ? NULL : *block, bytes, CALLER);
	return failure;
}

/* After enter(). What an allocator maps for itself is inside its call, and so does not come here.
 */
static void mapped(void *start, size_t bytes, const void *caller)
{
	if (start != MAP_FAILED) {
		marks_clear((uintptr_t)start, bytes);
		announce(ALLOCATION_MMAP, (uintptr_t)start, bytes, site_of(caller));
	}
	leave();
}

static void unmapped(void *start, size_t bytes)
{
	if (enter())
		leave();
	if (ring)
		announce(ALLOCATION_UNMAP, (uintptr_t)start, bytes, 0);
}

EXPORTED void *mmap(void *wanted, size_t bytes, int protection, int flags, int fd, off_t offset)
{
	bool is_tracked;
	void *start;

	if (flags & MAP_FIXED)
		unmapped(wanted, bytes);
	is_tracked = enter();
	start = next.mmap(wanted, bytes, protection, flags, fd, offset);
	if (is_tracked)
		mapped(flags & MAP_ANONYMOUS ? start : MAP_FAILED, bytes, CALLER);
	return start;
}

EXPORTED __attribute__((alias("mmap"))) void *mmap64(void *, size_t, int, int, int,
						     off64_t) __THROW;

EXPORTED int munmap(void *start, size_t bytes)
{
	unmapped(start, bytes);
	return next.munmap(start, bytes);
}

EXPORTED void *mremap(void *old, size_t old_bytes, size_t bytes, int flags, ...)
{
	void *wanted = NULL, *start;
	bool is_tracked;
	va_list rest;

	va_start(rest, flags);
	if (flags & ~MREMAP_MAYMOVE)
		wanted = va_arg(rest, void *);
	va_end(rest);
	unmapped(old, old_bytes);
	is_tracked = enter();
	start = next.mremap(old, old_bytes, bytes, flags, wanted);
	if (is_tracked)
		mapped(start, bytes, CALLER);
	return start;
}

/* After enter(). */
static void moved_break(char *old, const void *caller)
{
	char *now = next.sbrk(0);

	if (now < old)
		announce(ALLOCATION_UNMAP, (uintptr_t)now, (size_t)(old - now), 0);
	mapped(now > old ? old : MAP_FAILED, (size_t)(now - old), caller);
}

EXPORTED void *sbrk(intptr_t change)
{
	bool is_tracked = enter();
	void *old = next.sbrk(change);

	if (is_tracked && old != MAP_FAILED)
		moved_break(old, CALLER);
	else if (is_tracked)
		leave();
	return old;
}

EXPORTED int brk(void *end)
{
	bool is_tracked = enter();
	void *old = next.sbrk(0);
	int result = next.brk(end);

	if (is_tracked)
		moved_break(old, CALLER);
	return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
