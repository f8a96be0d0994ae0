/* What the two halves of the arm64 decoder share. */
#ifndef NUMATOP_ARM64_ENCODING_H
#define NUMATOP_ARM64_ENCODING_H
#include "platform/instruction.h"

/* The stack pointer or zero, by its place in the instruction. */
#define REGISTER_31 31

static inline uint32_t bits(uint32_t word, int high, int low)
{
	return word >> low & ((2U << (high - low)) - 1);
}

static inline uint32_t bit(uint32_t word, int position)
{
	return word >> position & 1;
}

static inline int64_t signed_bits(uint32_t word, int high, int low)
{
	return (int64_t)bits(word, high, low) - ((int64_t)bit(word, high) << (high - low + 1));
}

/* For a field in which 31 means zero. */
static inline int register_at(uint32_t word, int low)
{
	return bits(word, low + 4, low) == REGISTER_31 ? NO_REGISTER
						       : (int)bits(word, low + 4, low);
}

static inline uint32_t register_bit(uint32_t word, int low)
{
	return register_at(word, low) == NO_REGISTER ? 0 : 1U << register_at(word, low);
}

/* By the three `option` bits that follow an index register. */
static inline enum extension extension_of(uint32_t word)
{
	if (bit(word, 13))
		return EXTEND_NONE;
	return bit(word, 15) ? EXTEND_SIGN : EXTEND_ZERO;
}

void describe_load_or_store(struct instruction *instruction, uint32_t word);
void describe_sve_memory(struct instruction *instruction, uint32_t word);
/* Adds an access at @address, whose left register is the base. */
void add_access(struct instruction *instruction, struct expression address, bool is_store);
#endif
