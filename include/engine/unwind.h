/* Finds the callers of sampled code in a copy of its stack, by the files' call frame information.
 */
#ifndef NUMATOP_ENGINE_UNWIND_H
#define NUMATOP_ENGINE_UNWIND_H
#include "engine/address_space.h"
#include "perf/record.h"
#include "platform/arch.h"
#include "symbols/unwind_rule.h"

/* A thread's state in user mode. A register that was not sampled is 0. */
struct user_stack {
	uint64_t ip, stack_pointer, frame_pointer, link;
	const uint8_t *bytes; /* from the stack pointer up */
	size_t size;
};

/* Where the rules come from. A zeroed one unwinds nothing. */
struct unwinder {
	bool (*find_rule)(void *context, pid_t pid, const struct maps_entry *mapping,
			  uint64_t address, struct unwind_rule *rule);
	void *context;
	uint64_t code_mask; /* as in struct stack_registers */
};

/* The mask for perf_event_open that has @registers. */
uint64_t stack_registers_mask(const struct stack_registers *registers);
/* False if @sample has no stack pointer of a 64-bit program. */
bool user_stack_of(struct user_stack *stack, const struct sample_fields *sample,
		   const struct stack_registers *registers);

/*
 * Writes up to @max callers, the innermost first, each as an address inside its call. Returns their
 * number, and tells in *@is_whole whether the last has no caller.
 */
size_t unwind(const struct unwinder *unwinder, const struct user_stack *stack, pid_t pid,
	      const struct address_space *space, uint64_t *callers, size_t max, bool *is_whole);
#endif
