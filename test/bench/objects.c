/*
 * bench-objects WORK: prints the milliseconds of a triad or of its first touch. For the loops that
 * allocate, it prints the nanoseconds of a step without and with the tracker, from turns with
 * glibc's own entry points and with the usual ones. That cancels a busy machine's drift.
 */
#include "base/clock.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TURNS 41
#define STEPS 1000000
#define SLOTS 1024
#define TRIAD_LENGTH (8L << 20)
#define TRIAD_ROUNDS 200

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t bytes);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *volatile slots[STEPS];
static uint32_t dice = 1;

/* Aligned alike, since that alone can change such a loop's time by a tenth. */
#define LOOP static __attribute__((noinline, aligned(64))) void
#define LOOPS(way, allocate, release)                                                              \
	LOOP pairs_##way(void)                                                                     \
	{                                                                                          \
		for (int i = 0; i < STEPS; i++) {                                                  \
			slots[0] = allocate(64);                                                   \
			release(slots[0]);                                                         \
		}                                                                                  \
	}                                                                                          \
	LOOP mixed_##way(void)                                                                     \
	{                                                                                          \
		for (int i = 0; i < STEPS; i++) {                                                  \
			dice = dice * 1664525 + 1013904223;                                        \
			release(slots[(dice >> 10) % SLOTS]);                                      \
			slots[(dice >> 10) % SLOTS] = allocate(16 + (dice >> 23));                 \
		}                                                                                  \
	}                                                                                          \
	LOOP large_##way(void)                                                                     \
	{                                                                                          \
		for (int i = 0; i < STEPS / 8; i++) {                                              \
			slots[0] = allocate(64 << 10);                                             \
			release(slots[0]);                                                         \
		}                                                                                  \
	}                                                                                          \
	/* The worst case: every block is new memory, and has to be marked. */                     \
	LOOP growth_##way(void)                                                                    \
	{                                                                                          \
		for (int i = 0; i < STEPS / 8; i++)                                                \
			slots[i] = allocate(48);                                                   \
	}
LOOPS(plain, __libc_malloc, __libc_free)
LOOPS(tracked, malloc, free)

static void take_turns(void (*plain)(void), void (*tracked)(void), double steps)
{
	for (int turn = 0; turn < TURNS; turn++) {
		uint64_t start_ns = monotonic_ns(), middle_ns;

		plain();
		middle_ns = monotonic_ns();
		tracked();
		printf("[%f, %f]\n", (double)(middle_ns - start_ns) / steps,
		       (double)(monotonic_ns() - middle_ns) / steps);
	}
}

/* With the first touch of its arrays. */
static void triad(int rounds)
{
	uint64_t start_ns = monotonic_ns();
	double *a = malloc(TRIAD_LENGTH * sizeof(*a)), *b = malloc(TRIAD_LENGTH * sizeof(*b)),
	       *c = malloc(TRIAD_LENGTH * sizeof(*c));

	for (long i = 0; i < TRIAD_LENGTH; i++)
		a[i] = b[i] = c[i] = 1;
	__asm__ volatile("" : : "r"(a), "r"(b), "r"(c) : "memory");
	for (int round = 0; round < rounds; round++) {
		for (long i = 0; i < TRIAD_LENGTH; i++)
			a[i] = b[i] + 3 * c[i];
		__asm__ volatile("" : : "r"(a), "r"(b), "r"(c) : "memory");
	}
	printf("%f\n", (double)(monotonic_ns() - start_ns) / NS_PER_MS);
	free(a);
	free(b);
	free(c);
}

int main(int argc, char **argv)
{
	const char *work = argc == 2 ? argv[1] : "";

	if (!strcmp(work, "pairs"))
		take_turns(pairs_plain, pairs_tracked, STEPS);
	else if (!strcmp(work, "mixed"))
		take_turns(mixed_plain, mixed_tracked, STEPS);
	else if (!strcmp(work, "large"))
		take_turns(large_plain, large_tracked, STEPS / 8.0);
	else if (!strcmp(work, "growth"))
		take_turns(growth_plain, growth_tracked, STEPS / 8.0);
	else if (!strcmp(work, "triad"))
		triad(TRIAD_ROUNDS);
	else if (!strcmp(work, "touch"))
		triad(0);
	else
		return 2;
	return 0;
}
