/*
 * labobjects MISPLACED [timer]: on CPU 0, makes 60% of its loads from one object, 28% from a second
 * and 12% from a third. Those whose digits are in MISPLACED are first touched on CPU 2. With
 * `timer` those are shares of its time, and no load is announced to the modelled PMU.
 */
#include "../../load/chase.h"
#include "batch.h"
#include "support.h"
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define OBJECTS 3
#define BYTES (4 << 20)
#define ROUNDS 100
#define CHASE_STEPS 50000
#define SECONDS 12
#define LINGER_SECONDS 2
#define FAR_CPU 2

#define MAKER(name)                                                                                \
	static PROFILED void *name(void)                                                           \
	{                                                                                          \
		void *block = malloc(BYTES);                                                       \
                                                                                                   \
		STAY_ON_STACK;                                                                     \
		return block;                                                                      \
	}
MAKER(make_first)
MAKER(make_second)
MAKER(make_third)

#define FILLER(name)                                                                               \
	static PROFILED void name(void *block)                                                     \
	{                                                                                          \
		for (size_t at = 0; at < BYTES; at += 1024)                                        \
			((volatile char *)block)[at] = 0;                                          \
		link_block(block, BYTES);                                                          \
	}
FILLER(fill_near)
FILLER(fill_far)

static const int turns[OBJECTS] = { 15, 7, 3 };

static PROFILED void announce_loads(void *const *blocks)
{
	for (int round = 0; round < ROUNDS; round++)
		for (int i = 0; i < OBJECTS; i++)
			for (int turn = 0; turn < turns[i]; turn++)
				batch_load(blocks[i], DEFAULT_BATCH_SIZE);
}

/* The object that is furthest behind its share of the time goes next. */
static PROFILED void spend_time(void **links)
{
	double spent[OBJECTS] = { 0 };

	for (double now = thread_seconds(), end = now + SECONDS; now < end;) {
		double began = now;
		int next = 0;

		for (int i = 1; i < OBJECTS; i++)
			next = spent[i] / turns[i] < spent[next] / turns[next] ? i : next;
		links[next] = chase_steps(links[next], CHASE_STEPS);
		now = thread_seconds();
		spent[next] += now - began;
	}
}

int main(int argc, char **argv)
{
	void *blocks[OBJECTS];
	bool is_real = argc > 2;

	if (argc < 2)
		errx(EXIT_USAGE, "usage: labobjects MISPLACED [timer]");
	if (!is_real)
		require_modelled_pmu();
	/* Neighbours would share a huge page, and with it a node. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	blocks[0] = make_first();
	blocks[1] = make_second();
	blocks[2] = make_third();
	for (int i = 0; i < OBJECTS; i++) {
		bool is_misplaced = strchr(argv[1], '1' + i);

		pin_to_cpu(is_misplaced ? FAR_CPU : 0);
		(is_misplaced ? fill_far : fill_near)(blocks[i]);
		/* The first page has malloc's header, and so was touched before. */
		blocks[i] = (char *)blocks[i] + BYTES / 2;
	}
	pin_to_cpu(0);
	if (!is_real) {
		announce_loads(blocks);
		return 0;
	}
	spend_time(blocks);
	/* The timer's samples are located only while we live, and an emulated profiler lags. */
	sleep(LINGER_SECONDS);
	return 0;
}
