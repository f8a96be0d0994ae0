/* Pointer chases through a block of memory, whose every step misses the caches. */
#ifndef LOAD_CHASE_H
#define LOAD_CHASE_H
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define CHASE_LINE_WORDS 8
/* Odd, so that the walk comes to every line if their number is a power of two. */
#define CHASE_STRIDE 40507
/* Tests look for these functions by name. */
#if __has_attribute(noipa)
#define NAMED __attribute__((noipa))
#else
#define NAMED __attribute__((noinline))
#endif
/* Keeps a call from being the last thing that a function does, which would take it off the stack.
 */
#define STAY_ON_STACK __asm__ volatile("" ::: "memory")

static inline __attribute__((always_inline)) void link_block(void *block, size_t bytes)
{
	size_t lines = bytes / sizeof(void *) / CHASE_LINE_WORDS;
	void **words = (void **)block;

	for (size_t i = 0; i < lines; i++)
		words[i * CHASE_LINE_WORDS] = &words[(i * (4 * CHASE_STRIDE + 1) + CHASE_STRIDE) %
						     lines * CHASE_LINE_WORDS];
}

static inline __attribute__((always_inline)) void *chase_steps(void *start, long steps)
{
	void **link = (void **)start;

	while (steps--)
		link = (void **)*link;
	__asm__ volatile("" : "+r"(link));
	return link;
}

static inline double thread_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* For so much of the thread's CPU time. */
static inline __attribute__((always_inline)) void chase_for(void *link, double seconds)
{
	for (double end = thread_seconds() + seconds; thread_seconds() < end;)
		link = chase_steps(link, 20000);
}
#endif
