/* bench-objects WORK: prints the nanoseconds that one step of the work takes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SLOTS 1024
#define NODES 2000000
#define TRIAD_LENGTH (8L << 20)

static void *volatile slots[NODES];

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* These return their number of steps. */
static long pairs(void)
{
	for (long i = 0; i < 30000000; i++) {
		slots[0] = malloc(64);
		free(slots[0]);
	}
	return 30000000;
}

static long mixed(void)
{
	uint32_t random = 1;

	for (long i = 0; i < 20000000; i++) {
		random = random * 1664525 + 1013904223;
		free(slots[(random >> 10) % SLOTS]);
		slots[(random >> 10) % SLOTS] = malloc(16 + (random >> 23));
	}
	return 20000000;
}

/* The worst case: every block is new memory, and has to be marked. */
static long growth(void)
{
	for (long i = 0; i < NODES; i++)
		slots[i] = malloc(48);
	for (long i = 0; i < NODES; i++)
		free(slots[i]);
	return NODES;
}

/* With the first touch of its arrays. */
static long triad(void)
{
	double *a = malloc(TRIAD_LENGTH * sizeof(*a)), *b = malloc(TRIAD_LENGTH * sizeof(*b)),
	       *c = malloc(TRIAD_LENGTH * sizeof(*c));

	for (long i = 0; i < TRIAD_LENGTH; i++)
		a[i] = b[i] = c[i] = 1;
	for (int round = 0; round < 200; round++) {
		for (long i = 0; i < TRIAD_LENGTH; i++)
			a[i] = b[i] + 3 * c[i];
		__asm__ volatile("" : : "r"(a), "r"(b), "r"(c) : "memory");
	}
	free(a);
	free(b);
	free(c);
	return 200 * TRIAD_LENGTH;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long (*run)(void);
	} works[] = {
		{ "pairs", pairs }, { "mixed", mixed }, { "growth", growth }, { "triad", triad }
	};

	for (size_t i = 0; argc == 2 && i < sizeof(works) / sizeof(*works); i++) {
		double start_ns = now_ns(), steps;

		if (strcmp(argv[1], works[i].name) != 0)
			continue;
		steps = (double)works[i].run();
		printf("%f\n", (now_ns() - start_ns) / steps);
		return 0;
	}
	return 2;
}
