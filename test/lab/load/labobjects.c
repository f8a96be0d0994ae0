/*
 * labobjects MISPLACED [timer]: on CPU 0, makes 60% of its loads from one object, 28% from a second
 * and 12% from a third. Those whose digits are in MISPLACED are first touched on CPU 2. With
 * `timer` the loads are real ones, and not announced to the modelled PMU.
 */
#include "../../load/chase.h"
#include "batch.h"
#include "support.h"
#include <stdbool.h>
#include <string.h>

#define OBJECTS 3
#define BYTES (4 << 20)
#define ROUNDS 100
#define CHASE_STEPS 4000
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

static PROFILED void *use(void *link, bool is_real)
{
	if (is_real)
		return chase_steps(link, CHASE_STEPS);
	batch_load(link, DEFAULT_BATCH_SIZE);
	return link;
}

int main(int argc, char **argv)
{
	static const int turns[OBJECTS] = { 15, 7, 3 };
	void *blocks[OBJECTS] = { make_first(), make_second(), make_third() };
	bool is_real = argc > 2;

	if (argc < 2)
		errx(EXIT_USAGE, "usage: labobjects MISPLACED [timer]");
	if (!is_real)
		require_modelled_pmu();
	for (int i = 0; i < OBJECTS; i++) {
		bool is_misplaced = strchr(argv[1], '1' + i);

		pin_to_cpu(is_misplaced ? FAR_CPU : 0);
		(is_misplaced ? fill_far : fill_near)(blocks[i]);
	}
	pin_to_cpu(0);
	for (int round = 0; is_real ? thread_seconds() < 4 : round < ROUNDS; round++)
		for (int i = 0; i < OBJECTS; i++)
			for (int turn = 0; turn < turns[i]; turn++)
				blocks[i] = use(blocks[i], is_real);
	return 0;
}
