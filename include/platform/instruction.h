/* As much of a machine instruction as it takes to tell which address it used. */
#ifndef NUMATOP_PLATFORM_INSTRUCTION_H
#define NUMATOP_PLATFORM_INSTRUCTION_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers are numbered in the order in which a sample holds them. */
#define MAX_REGISTERS 32
#define NO_REGISTER (-1)
#define MAX_OPERANDS 2

enum operation {
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_AND,
	OPERATION_OR,
	OPERATION_XOR,
	OPERATION_MULTIPLY,
	OPERATION_SHIFT_RIGHT,
};

enum extension {
	EXTEND_NONE,
	EXTEND_ZERO, /* from 32 bits */
	EXTEND_SIGN,
};

/* left OPERATION ((extended right << shift) + constant), where NO_REGISTER is 0. */
struct expression {
	int left, right;
	uint64_t constant;
	int shift;
	enum extension extension;
	enum operation operation;
	bool is_32_bit;
};

enum flow {
	FLOW_ON,
	FLOW_BRANCH, /* to its target, or on */
	FLOW_JUMP,
	FLOW_AWAY, /* a call, a return or a trap: other code runs before the next instruction */
};

struct memory_operand {
	struct expression address;
	bool is_store;
};

struct instruction {
	int length;
	enum flow flow;
	int64_t distance; /* from its start to its target; 0 if that is not in the code */
	bool is_call, is_padding;

	/* The rest is left out of an outline. */
	uint32_t written; /* a bit for each register */
	int result;	  /* the one of those that gets `value`, or NO_REGISTER */
	struct expression value;
	uint32_t loaded; /* those that get a whole word from memory */
	/* Not those relative to the instruction, the stack pointer or a segment: */
	struct memory_operand operands[MAX_OPERANDS];
	int operand_count;
	bool uses_other_memory;	 /* such as those */
	bool has_hidden_address; /* in a vector register, or scaled by the vector length */
	bool is_locked;	  /* an atomic update, which may wait long for its line and then retry */
	bool is_repeated; /* it is interrupted part of the way through */
};

struct instruction_set {
	/* False if the bytes start with no instruction. An outline is faster to make. */
	bool (*decode)(struct instruction *instruction, const uint8_t *bytes, size_t size,
		       bool is_outline);
	const char *library, *package; /* without which there is no decoder, if any */
	int alignment;
	uint64_t register_mask; /* as perf_event_open takes it */
	int stack_pointer;
	uint64_t address_mask; /* takes a pointer's tag off */
};

extern const struct instruction_set x86_64_instructions, arm64_instructions;
#endif
