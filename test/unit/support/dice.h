/* Random numbers that are the same in every run, and on every machine. */
#ifndef NUMATOP_TEST_DICE_H
#define NUMATOP_TEST_DICE_H
#include <stdint.h>

/* SplitMix64. *@state starts as the seed. */
static inline uint64_t dice_word(uint64_t *state)
{
	uint64_t word = *state += 0x9e3779b97f4a7c15;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

static inline uint64_t dice_below(uint64_t *state, uint64_t limit)
{
	return dice_word(state) % limit;
}
#endif
