#include "call_frames.h"

#include <stddef.h>

#ifdef HAVE_LIBDW
#include "base/memory.h"
#include "base/util.h"
#include <dwarf.h>
#include <elfutils/libdw.h>

#define NO_DWARF_REGISTER (-1)
#define PLT_OPERATIONS 9

/* As each processor's ABI numbers them. */
static const struct dwarf_registers {
	GElf_Half machine;
	int stack_pointer, frame_pointer, link_register;
} machines[] = {
	{ EM_X86_64, 7, 6, NO_DWARF_REGISTER },
	{ EM_AARCH64, 31, 29, 30 },
};

struct call_frames {
	Dwarf_CFI *cfi;
	const struct dwarf_registers *registers;
};

struct call_frames *call_frames_open(Elf *elf)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) || gelf_getclass(elf) != ELFCLASS64)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		Dwarf_CFI *cfi =
			machines[i].machine == header.e_machine ? dwarf_getcfi_elf(elf) : NULL;
		struct call_frames *frames;

		if (!cfi)
			continue;
		frames = emalloc(sizeof(*frames));
		*frames = (struct call_frames){ cfi, &machines[i] };
		return frames;
	}
	return NULL;
}

static struct unwind_value of_register(const struct dwarf_registers *registers, Dwarf_Word number,
				       Dwarf_Word offset)
{
	struct unwind_value value = { (int32_t)offset };

	if (number == (Dwarf_Word)registers->stack_pointer)
		value.base = UNWIND_STACK_POINTER;
	else if (number == (Dwarf_Word)registers->frame_pointer)
		value.base = UNWIND_FRAME_POINTER;
	else if (number == (Dwarf_Word)registers->link_register)
		value.base = UNWIND_LINK_REGISTER;
	return value;
}

/* Compilers and signal trampolines write no more than a base, an offset and one load. */
static struct unwind_value evaluate(const struct dwarf_registers *registers, const Dwarf_Op *ops,
				    size_t count)
{
	struct unwind_value value = { 0 };

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (value.is_loaded)
			return (struct unwind_value){ 0 };
		if (op->atom == DW_OP_call_frame_cfa)
			value = (struct unwind_value){ .base = UNWIND_CFA };
		else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
			value = of_register(registers, op->atom - DW_OP_breg0, op->number);
		else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
			value = of_register(registers, op->number, op->number2);
		else if (op->atom == DW_OP_plus_uconst)
			value.offset = (int32_t)((Dwarf_Word)value.offset + op->number);
		else if (op->atom == DW_OP_deref)
			value.is_loaded = true;
		else if (op->atom != DW_OP_stack_value)
			return (struct unwind_value){ 0 };
	}
	return value;
}

/* An x86-64 PLT has one rule for all its entries: each pushes a word from some byte on. */
static bool is_plt_rule(const Dwarf_Op *ops, size_t count)
{
	return count == PLT_OPERATIONS && ops[0].atom == DW_OP_breg7 &&
	       ops[1].atom == DW_OP_breg16 && ops[2].atom == DW_OP_lit15 && ops[5].atom == DW_OP_ge;
}

static struct unwind_value find_cfa(const struct call_frames *frames, Dwarf_Frame *frame,
				    uint64_t address)
{
	struct unwind_value value;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count))
		return (struct unwind_value){ 0 };
	if (!is_plt_rule(ops, count))
		return evaluate(frames->registers, ops, count);
	value = evaluate(frames->registers, ops, 1);
	if ((int)(address % 16) >= ops[4].atom - DW_OP_lit0)
		value.offset += (int32_t)sizeof(uint64_t);
	return value;
}

/* What the register held in the caller. */
static struct unwind_value find_saved(const struct call_frames *frames, Dwarf_Frame *frame,
				      int number)
{
	Dwarf_Op room[3], *ops;
	struct unwind_value value;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return (struct unwind_value){ 0 };
	if (!count && ops)
		return (struct unwind_value){ .base = UNWIND_NOTHING };
	if (!count)
		return of_register(frames->registers, (Dwarf_Word)number, 0);
	value = evaluate(frames->registers, ops, count);
	if (ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx)
		return value;
	/* The operations gave the place where it is saved. */
	if (value.is_loaded)
		return (struct unwind_value){ 0 };
	value.is_loaded = true;
	return value;
}

bool call_frames_find(struct call_frames *frames, uint64_t address, struct unwind_rule *rule)
{
	Dwarf_Frame *frame;
	bool is_signal = false;
	int return_column;

	if (!frames || dwarf_cfi_addrframe(frames->cfi, address, &frame))
		return false;
	return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	rule->cfa = find_cfa(frames, frame, address);
	rule->frame_pointer = find_saved(frames, frame, frames->registers->frame_pointer);
	rule->return_address = find_saved(frames, frame, return_column);
	rule->is_signal = is_signal;
	free(frame);
	return true;
}
#else
struct call_frames *call_frames_open(Elf *elf)
{
	(void)elf;
	return NULL;
}

bool call_frames_find(struct call_frames *frames, uint64_t address, struct unwind_rule *rule)
{
	(void)frames, (void)address, (void)rule;
	return false;
}
#endif
