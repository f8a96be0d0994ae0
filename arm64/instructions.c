/* arm64 instructions: branches, the arithmetic of addresses, and what else writes a register. */
#include "encoding.h"

#include "base/bytes.h"

enum {
	LENGTH = 4,
	LINK_REGISTER = 30,
};

#define NO_OPERATION 0xd503201f
/* With the register in the last five bits. */
#define ZERO_CACHE_LINE 0xd50b7420

static void set_result(struct instruction *instruction, struct expression value, uint32_t word)
{
	value.is_32_bit = !bit(word, 31);
	instruction->value = value;
	instruction->result =
		instruction->written ? __builtin_ctz(instruction->written) : NO_REGISTER;
}

/* Where the flags are not set, a result in register 31 is the stack pointer's. */
static void allow_stack_result(struct instruction *instruction, uint32_t word, bool sets_flags)
{
	instruction->written = sets_flags ? register_bit(word, 0) : 1U << word % 32;
}

static void describe_with_constant(struct instruction *instruction, uint32_t word)
{
	uint64_t constant = (uint64_t)bits(word, 21, 10) << (bit(word, 22) ? 12 : 0);
	int rotation = (int)bits(word, 21, 16), top = (int)bits(word, 15, 10);
	bool is_wide_field = bits(word, 31, 22) == 0x34d;

	if (bits(word, 25, 23) == 2) {
		allow_stack_result(instruction, word, bit(word, 29));
		set_result(instruction,
			   (struct expression){ (int)bits(word, 9, 5), NO_REGISTER,
						bit(word, 30) ? -constant : constant },
			   word);
	} else if (bits(word, 25, 23) == 3 || bits(word, 25, 23) == 4) {
		allow_stack_result(instruction, word,
				   bits(word, 25, 23) == 4 && bits(word, 30, 29) == 3);
	} else if (is_wide_field && top == 63) {
		set_result(instruction,
			   (struct expression){ register_at(word, 5), NO_REGISTER,
						(uint64_t)rotation,
						.operation = OPERATION_SHIFT_RIGHT },
			   word);
	} else if (is_wide_field && top + 1 == rotation) {
		set_result(
			instruction,
			(struct expression){ NO_REGISTER, register_at(word, 5), .shift = 63 - top },
			word);
	}
}

static void describe_with_registers(struct instruction *instruction, uint32_t word)
{
	static const enum operation logical[] = { OPERATION_AND, OPERATION_OR, OPERATION_XOR,
						  OPERATION_AND };
	struct expression value = { register_at(word, 5), register_at(word, 16),
				    .shift = (int)bits(word, 15, 10),
				    .operation =
					    bit(word, 30) ? OPERATION_SUBTRACT : OPERATION_ADD };

	/* A conditional compare has flags in the place of a result. */
	if (bits(word, 28, 21) == 0xd2)
		instruction->written = 0;
	if (bit(word, 28) || bits(word, 23, 22))
		return;
	if (!bit(word, 24)) {
		value.operation = logical[bits(word, 30, 29)];
		/* A move, which can be undone only as a sum. */
		if (value.left == NO_REGISTER && value.operation == OPERATION_OR)
			value.operation = OPERATION_ADD;
		if (bit(word, 21))
			return;
	} else if (bit(word, 21)) {
		allow_stack_result(instruction, word, bit(word, 29));
		if (!bit(word, 14))
			return;
		value.left = (int)bits(word, 9, 5);
		value.shift = (int)bits(word, 12, 10);
		value.extension = extension_of(word);
	}
	set_result(instruction, value, word);
}

static void set_flow(struct instruction *instruction, enum flow flow, int64_t words)
{
	instruction->flow = flow;
	instruction->distance = words * LENGTH;
}

static void describe_control(struct instruction *instruction, uint32_t word)
{
	if (bits(word, 30, 26) == 5)
		set_flow(instruction, bit(word, 31) ? FLOW_AWAY : FLOW_JUMP,
			 signed_bits(word, 25, 0));
	else if (bits(word, 30, 25) == 0x1a || bits(word, 31, 24) == 0x54)
		set_flow(instruction, FLOW_BRANCH, signed_bits(word, 23, 5));
	else if (bits(word, 30, 25) == 0x1b)
		set_flow(instruction, FLOW_BRANCH, signed_bits(word, 18, 5));
	else if (bits(word, 31, 24) != 0xd5)
		set_flow(instruction, FLOW_AWAY, 0);
	else if (bit(word, 21))
		instruction->written = register_bit(word, 0);
	else if ((word & ~31U) == ZERO_CACHE_LINE)
		add_access(instruction, (struct expression){ register_at(word, 0), NO_REGISTER },
			   true);
	else if (bits(word, 19, 12) == 0x32 && bits(word, 11, 5) && bits(word, 11, 5) < 32)
		instruction->written = 1U << LINK_REGISTER | 1U << 17; /* a hint may sign these */
}

static bool decode(struct instruction *instruction, const uint8_t *bytes, size_t size,
		   bool is_outline)
{
	uint32_t word = size < LENGTH ? 0 : (uint32_t)little_endian_get(bytes, LENGTH),
		 group = bits(word, 28, 25);

	(void)is_outline;
	*instruction = (struct instruction){ LENGTH, .result = NO_REGISTER };
	instruction->is_call = bits(word, 31, 26) == 0x25 || bits(word, 31, 21) == 0x6b1;
	instruction->is_padding = word == NO_OPERATION;
	if ((group & 5) == 4) {
		describe_load_or_store(instruction, word);
	} else if ((group & 14) == 10) {
		describe_control(instruction, word);
	} else if (group == 2 && bit(word, 31)) {
		describe_sve_memory(instruction, word);
	} else {
		/* Most vector instructions write no general register, but supposing so is safe. */
		instruction->written = register_bit(word, 0);
		if ((group & 14) == 8)
			describe_with_constant(instruction, word);
		else if ((group & 7) == 5)
			describe_with_registers(instruction, word);
	}
	return group > 3 || group == 2;
}

const struct instruction_set arm64_instructions = {
	.decode = decode,
	.alignment = LENGTH,
	.register_mask = UINT32_MAX,
	.stack_pointer = REGISTER_31,
	.address_mask = UINT64_MAX >> 8,
};
