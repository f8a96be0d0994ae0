/* x86-64 instructions, through Zydis. */
#include "platform/instruction.h"

/* The kernel's order, of which a sample has 0 to 7 and 16 to 23. */
enum {
	RAX,
	RBX,
	RCX,
	RDX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8
};

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>

static int number_of(ZydisRegister part)
{
	static const int by_encoding[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };
	int id = (int)ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part) -
		 ZYDIS_REGISTER_RAX;

	if (id < 0 || id > ZYDIS_REGISTER_R15 - ZYDIS_REGISTER_RAX)
		return NO_REGISTER;
	return id < R8 ? by_encoding[id] : id;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		return FLOW_AWAY;
	default:
		return FLOW_ON;
	}
}

static struct expression address_of(const ZydisDecodedInstruction *decoded,
				    const ZydisDecodedOperandMem *memory)
{
	return (struct expression){ number_of(memory->base), number_of(memory->index),
				    (uint64_t)memory->disp.value,
				    memory->scale ? __builtin_ctz(memory->scale) : 0,
				    .is_32_bit = decoded->address_width == 32 };
}

static bool is_relative_to_code(const ZydisDecodedOperandMem *memory)
{
	return memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;
}

static void add_memory(struct instruction *instruction, const ZydisDecodedInstruction *decoded,
		       const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;

	instruction->has_hidden_address |= memory->type == ZYDIS_MEMOP_TYPE_VSIB;
	if (memory->type != ZYDIS_MEMOP_TYPE_MEM || decoded->mnemonic == ZYDIS_MNEMONIC_NOP)
		return;
	if (is_relative_to_code(memory) || number_of(memory->base) == RSP ||
	    memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS)
		instruction->uses_other_memory = true;
	else if (instruction->operand_count < MAX_OPERANDS)
		instruction->operands[instruction->operand_count++] = (struct memory_operand){
			address_of(decoded, memory),
			!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
		};
}

/* False unless it is a whole register, the lower half of one, or a constant. */
static bool take_source(struct expression *value, const ZydisDecodedOperand *source)
{
	if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		value->constant = source->imm.value.u;
		return true;
	}
	value->right = source->type == ZYDIS_OPERAND_TYPE_REGISTER && source->size >= 32
			       ? number_of(source->reg.value)
			       : NO_REGISTER;
	return value->right != NO_REGISTER;
}

static bool take_operation(struct expression *value, enum operation operation,
			   const ZydisDecodedOperand *source)
{
	value->operation = operation;
	return take_source(value, source);
}

/* What compilers work addresses out with. @value comes with the result as its left register. */
static bool describe_value(struct expression *value, const ZydisDecodedInstruction *decoded,
			   const ZydisDecodedOperand *operands)
{
	const ZydisDecodedOperand *source = &operands[1];

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CDQE:
	case ZYDIS_MNEMONIC_MOVSXD:
		value->extension = EXTEND_SIGN;
		__attribute__((fallthrough));
	case ZYDIS_MNEMONIC_MOV:
		value->left = NO_REGISTER;
		return take_source(value, source);
	case ZYDIS_MNEMONIC_LEA:
		*value = address_of(decoded, &source->mem);
		value->is_32_bit |= operands[0].size == 32;
		return !is_relative_to_code(&source->mem);
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		value->constant = decoded->mnemonic == ZYDIS_MNEMONIC_INC ? 1 : UINT64_MAX;
		return true;
	case ZYDIS_MNEMONIC_ADD:
		return take_source(value, source);
	case ZYDIS_MNEMONIC_SUB:
		return take_operation(value, OPERATION_SUBTRACT, source);
	case ZYDIS_MNEMONIC_AND:
		return take_operation(value, OPERATION_AND, source);
	case ZYDIS_MNEMONIC_OR:
		return take_operation(value, OPERATION_OR, source);
	case ZYDIS_MNEMONIC_XOR:
		return take_operation(value, OPERATION_XOR, source);
	case ZYDIS_MNEMONIC_SHR:
		return take_operation(value, OPERATION_SHIFT_RIGHT, source);
	case ZYDIS_MNEMONIC_SHL:
		*value = (struct expression){ NO_REGISTER, value->left,
					      .shift = (int)(source->imm.value.u &
							     (operands[0].size - 1U)),
					      .is_32_bit = value->is_32_bit };
		return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	case ZYDIS_MNEMONIC_IMUL:
		if (decoded->operand_count_visible < 3)
			return decoded->operand_count_visible == 2 &&
			       take_operation(value, OPERATION_MULTIPLY, source);
		value->constant = operands[2].imm.value.u;
		value->operation = OPERATION_MULTIPLY;
		value->left = source->type == ZYDIS_OPERAND_TYPE_REGISTER
				      ? number_of(source->reg.value)
				      : NO_REGISTER;
		return value->left != NO_REGISTER;
	default:
		return false;
	}
}

static void describe(struct instruction *instruction, const ZydisDecodedInstruction *decoded,
		     const ZydisDecodedOperand *operands)
{
	int target = decoded->operand_count && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
				     operands[0].size >= 32
			     ? number_of(operands[0].reg.value)
			     : NO_REGISTER;

	for (const ZydisDecodedOperand *operand = operands;
	     operand < operands + decoded->operand_count; operand++) {
		int number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
				     ? number_of(operand->reg.value)
				     : NO_REGISTER;

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			add_memory(instruction, decoded, operand);
		else if (number >= 0 && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			instruction->written |= 1U << number;
	}
	instruction->is_locked = decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
				 decoded->mnemonic == ZYDIS_MNEMONIC_XCHG;
	instruction->is_repeated =
		decoded->attributes &
		(ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
	/* A string instruction moves its pointers by a few bytes, which does not hide the page. */
	if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP)
		instruction->written &= ~(1U << RSI | 1U << RDI);
	if (target == NO_REGISTER)
		return;
	instruction->value =
		(struct expression){ target, NO_REGISTER, .is_32_bit = operands[0].size == 32 };
	if (describe_value(&instruction->value, decoded, operands))
		instruction->result = target;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV &&
	    operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY && operands[0].size == 64)
		instruction->loaded = 1U << target;
}

static bool decode(struct instruction *instruction, const uint8_t *bytes, size_t size,
		   bool is_outline)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoderContext context;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size, &decoded)))
		return false;
	*instruction =
		(struct instruction){ decoded.length, flow_of(&decoded), .result = NO_REGISTER };
	instruction->is_call = decoded.meta.category == ZYDIS_CATEGORY_CALL;
	instruction->is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
	if (decoded.raw.imm[0].is_relative)
		instruction->distance = decoded.length + decoded.raw.imm[0].value.s;
	if (is_outline)
		return true;
	if (ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &decoded, operands,
						   decoded.operand_count)))
		return false;
	describe(instruction, &decoded, operands);
	return true;
}
#endif

const struct instruction_set x86_64_instructions = {
#ifdef HAVE_ZYDIS
	.decode = decode,
#endif
	.library = "Zydis",
	.package = "libzydis-dev",
	.alignment = 1,
	.register_mask = 0xff00ff,
	.stack_pointer = RSP,
	.address_mask = UINT64_MAX,
};
