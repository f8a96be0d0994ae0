#include "engine/unwind.h"

#include "base/util.h"
#include "perf/memory.h"

#define WORD ((int32_t)sizeof(uint64_t))

/* For code without call frame information, such as a JIT's. */
static const struct unwind_rule by_frame_pointer = {
	.cfa = { 2 * WORD, UNWIND_FRAME_POINTER },
	.frame_pointer = { -2 * WORD, UNWIND_CFA, true },
	.return_address = { -WORD, UNWIND_CFA, true },
};

static uint64_t bit_of(int number)
{
	return number == NO_REGISTER ? 0 : 1ULL << number;
}

uint64_t stack_registers_mask(const struct stack_registers *registers)
{
	return bit_of(registers->ip) | bit_of(registers->stack_pointer) |
	       bit_of(registers->frame_pointer) | bit_of(registers->link);
}

static uint64_t register_in(const struct sample_fields *sample, int number)
{
	uint64_t mask = sample->user_registers.mask;

	return mask & bit_of(number)
		       ? sample->user_registers
				 .values[__builtin_popcountll(mask & (bit_of(number) - 1))]
		       : 0;
}

/* The timer samples no IP register, and a counter that shares its ring may fire in the kernel. */
static uint64_t user_ip_of(const struct sample_fields *sample)
{
	for (size_t i = 0; i + 1 < sample->chain_length; i++)
		if (sample->chain[i] == (uint64_t)PERF_CONTEXT_USER)
			return sample->chain[i + 1];
	return address_is_kernel(sample->ip) ? 0 : sample->ip;
}

bool user_stack_of(struct user_stack *stack, const struct sample_fields *sample,
		   const struct stack_registers *registers)
{
	if (!sample->user_registers.count ||
	    sample->user_registers.abi != PERF_SAMPLE_REGS_ABI_64 || sample->is_guest ||
	    !registers->code_mask)
		return false;
	*stack = (struct user_stack){
		.ip = register_in(sample, registers->ip) ?: user_ip_of(sample),
		.stack_pointer = register_in(sample, registers->stack_pointer),
		.frame_pointer = register_in(sample, registers->frame_pointer),
		.link = register_in(sample, registers->link),
		.bytes = sample->stack,
		.size = sample->stack_size,
	};
	return stack->stack_pointer;
}

/* Returns 0 if it is unknown. @frame has the registers, and @top the copy. */
static uint64_t evaluate(struct unwind_value value, const struct user_stack *frame, uint64_t cfa,
			 const struct user_stack *top)
{
	const uint64_t bases[] = { [UNWIND_CFA] = cfa,
				   [UNWIND_STACK_POINTER] = frame->stack_pointer,
				   [UNWIND_FRAME_POINTER] = frame->frame_pointer,
				   [UNWIND_LINK_REGISTER] = frame->link };
	uint64_t result, at;

	if (value.base >= COUNT_OF(bases) || !bases[value.base])
		return 0;
	result = bases[value.base] + (uint64_t)(int64_t)value.offset;
	if (!value.is_loaded)
		return result;
	at = result - top->stack_pointer;
	if (at >= top->size || top->size - at < sizeof(result))
		return 0;
	memcpy(&result, top->bytes + at, sizeof(result));
	return result;
}

/* Makes @frame its caller's. False if that cannot be found. */
static bool step_out(struct user_stack *frame, const struct unwind_rule *rule,
		     const struct user_stack *top)
{
	uint64_t cfa = evaluate(rule->cfa, frame, 0, top);
	uint64_t frame_pointer = evaluate(rule->frame_pointer, frame, cfa, top);

	/* An epilogue has popped it, though the rule still names its slot below the stack pointer.
	 */
	if (!frame_pointer && rule->frame_pointer.base == UNWIND_CFA &&
	    cfa + (uint64_t)(int64_t)rule->frame_pointer.offset < top->stack_pointer)
		frame_pointer = frame->frame_pointer;
	/* Only a function that has called none can be without a frame. */
	if (cfa < frame->stack_pointer + !frame->link)
		return false;
	*frame = (struct user_stack){ evaluate(rule->return_address, frame, cfa, top), cfa,
				      frame_pointer };
	return frame->ip;
}

size_t unwind(const struct unwinder *unwinder, const struct user_stack *stack, pid_t pid,
	      const struct address_space *space, uint64_t *callers, size_t max, bool *is_whole)
{
	const struct mapping *code = address_space_find(space, stack->ip);
	struct user_stack frame = *stack;
	uint64_t address = stack->ip;
	size_t count = 0;

	*is_whole = false;
	while (code && count < max) {
		struct unwind_rule rule;

		if (!code->entry.inode ||
		    !unwinder->find_rule(unwinder->context, pid, &code->entry, address, &rule))
			rule = by_frame_pointer;
		*is_whole = rule.return_address.base == UNWIND_NOTHING;
		if (*is_whole || !step_out(&frame, &rule, stack))
			break;
		address = (frame.ip & unwinder->code_mask) - !rule.is_signal;
		code = address_space_find(space, address);
		if (!code || !code->entry.is_executable)
			break;
		callers[count++] = address;
	}
	return count;
}
