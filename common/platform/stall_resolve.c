/* Works out what the registers held when the slow instruction ran, from what they hold now. */
#include "platform/stall.h"

#include <string.h>

/* A frame pointer's variables are this close to the stack pointer. */
#define STACK_REACH 8192
/* Each pass can build on what the one before found. */
#define PASSES 2

struct state {
	uint32_t known;
	uint64_t values[MAX_REGISTERS];
};

static bool read_register(const struct state *state, int number, uint64_t *value)
{
	*value = number == NO_REGISTER ? 0 : state->values[number];
	return number == NO_REGISTER || state->known >> number & 1;
}

static void learn(struct state *state, int number, uint64_t value)
{
	if (number != NO_REGISTER && !(state->known >> number & 1)) {
		state->known |= 1U << number;
		state->values[number] = value;
	}
}

static bool right_side(const struct expression *expression, const struct state *state,
		       uint64_t *value)
{
	if (!read_register(state, expression->right, value))
		return false;
	if (expression->extension)
		*value = expression->extension == EXTEND_SIGN ? (uint64_t)(int32_t)*value
							      : (uint32_t)*value;
	*value = (*value << expression->shift) + expression->constant;
	return true;
}

static uint64_t truncated(const struct expression *expression, uint64_t value)
{
	return expression->is_32_bit ? (uint32_t)value : value;
}

static uint64_t operate(const struct expression *expression, uint64_t left, uint64_t right)
{
	switch (expression->operation) {
	case OPERATION_SUBTRACT:
		return left - right;
	case OPERATION_AND:
		return left & right;
	case OPERATION_OR:
		return left | right;
	case OPERATION_XOR:
		return left ^ right;
	case OPERATION_MULTIPLY:
		return left * right;
	case OPERATION_SHIFT_RIGHT:
		return truncated(expression, left) >> (right & (expression->is_32_bit ? 31 : 63));
	default:
		return left + right;
	}
}

static bool evaluate(const struct expression *expression, const struct state *state,
		     uint64_t *value)
{
	uint64_t left, right;

	if (!read_register(state, expression->left, &left) ||
	    !right_side(expression, state, &right))
		return false;
	*value = truncated(expression, operate(expression, left, right));
	return true;
}

static void keep_unwritten(struct state *to, const struct state *from, uint32_t written)
{
	for (uint32_t news = from->known & ~written & ~to->known; news; news &= news - 1)
		learn(to, __builtin_ctz(news), from->values[__builtin_ctz(news)]);
}

static uint64_t left_for(enum operation operation, uint64_t result, uint64_t right)
{
	if (operation == OPERATION_XOR)
		return result ^ right;
	return operation == OPERATION_ADD ? result - right : result + right;
}

/* Finds the one unknown in a sum, a difference or an exclusive or. */
static void undo(const struct expression *expression, uint64_t result, struct state *before)
{
	enum operation operation = expression->operation;
	uint64_t other;

	if (operation != OPERATION_ADD && operation != OPERATION_SUBTRACT &&
	    operation != OPERATION_XOR)
		return;
	if (right_side(expression, before, &other))
		learn(before, expression->left,
		      truncated(expression, left_for(operation, result, other)));
	else if (operation == OPERATION_ADD && !expression->shift && !expression->extension &&
		 read_register(before, expression->left, &other))
		learn(before, expression->right,
		      truncated(expression, result - other - expression->constant));
}

static void step_back(const struct instruction *instruction, struct state *before,
		      const struct state *after)
{
	const struct expression *value = &instruction->value;
	bool steps_itself = value->left == instruction->result && value->right == NO_REGISTER;
	uint64_t result;

	keep_unwritten(before, after, instruction->written);
	/* Half a result tells only half its source, but that is all there is to a counter. */
	if (instruction->result != NO_REGISTER && (!value->is_32_bit || steps_itself) &&
	    read_register(after, instruction->result, &result))
		undo(value, result, before);
}

static void step_on(const struct instruction *instruction, const struct state *before,
		    struct state *after)
{
	uint64_t result;

	keep_unwritten(after, before, instruction->written);
	if (instruction->result != NO_REGISTER && evaluate(&instruction->value, before, &result))
		learn(after, instruction->result, result);
}

/* States are those before each instruction of the run. */
struct replay {
	struct instruction instructions[LONGEST_RUN + 1];
	struct state states[LONGEST_RUN + 1];
};

static bool rewind_to(struct replay *replay, const struct instruction_set *set,
		      const struct code_window *code, const struct stall_survey *survey, int first)
{
	for (int i = survey->run_length - 1; i >= first; i--) {
		if (!code_decode(set, code, survey->run[i], &replay->instructions[i], false))
			return false;
		replay->states[i].known = 0;
		step_back(&replay->instructions[i], &replay->states[i], &replay->states[i + 1]);
	}
	return true;
}

/* An overwritten address register may have a copy left, or have been made from what is left. */
static void reconstruct(struct replay *replay, int length)
{
	for (int pass = 0; pass < PASSES; pass++) {
		for (int i = 0; i < length; i++)
			step_on(&replay->instructions[i], &replay->states[i],
				&replay->states[i + 1]);
		for (int i = length - 1; i >= 0; i--)
			step_back(&replay->instructions[i], &replay->states[i],
				  &replay->states[i + 1]);
	}
}

static bool find_address(struct replay *replay, const struct instruction_set *set,
			 const struct code_window *code, const struct stall_survey *survey,
			 const struct expression *address, uint64_t *value)
{
	const struct state *state = &replay->states[survey->culprit];

	if (evaluate(address, state, value))
		return true;
	/* The next link of a list is as good a sample of it as the last. */
	if (survey->is_chase)
		return evaluate(
			&(struct expression){ address->left, NO_REGISTER, address->constant },
			&replay->states[survey->run_length], value);
	if (!rewind_to(replay, set, code, survey, 0))
		return false;
	reconstruct(replay, survey->run_length);
	return evaluate(address, state, value);
}

struct stall stall_resolve(const struct instruction_set *set, const struct code_window *code,
			   const struct stall_survey *survey, const uint64_t *registers, bool coin)
{
	int count = __builtin_popcountll(set->register_mask);
	struct replay replay;
	struct instruction *culprit = &replay.instructions[survey->culprit];
	struct state *now = &replay.states[survey->run_length];
	struct memory_operand operand;
	uint64_t address;

	if (survey->kind != STALL_ADDRESS)
		return (struct stall){ survey->kind };
	*now = (struct state){ .known = (uint32_t)((1ULL << count) - 1) };
	memcpy(now->values, registers, (size_t)count * sizeof(*registers));
	if (!rewind_to(&replay, set, code, survey, survey->culprit) ||
	    (survey->culprit == survey->run_length &&
	     !code_decode(set, code, CODE_REACH, culprit, false)) ||
	    !culprit->operand_count)
		return (struct stall){ STALL_HIDDEN };
	operand = culprit->operands[coin && culprit->operand_count > 1];
	if (!find_address(&replay, set, code, survey, &operand.address, &address))
		return (struct stall){ STALL_HIDDEN };
	address &= set->address_mask;
	if (address - registers[set->stack_pointer] + STACK_REACH < 2 * STACK_REACH)
		return (struct stall){ STALL_NO_DATA };
	return (struct stall){ STALL_ADDRESS, address, operand.is_store };
}
