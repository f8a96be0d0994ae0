// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * A chase is a loop whose first instruction loads a register from where it points, and whose
 * second adds 1 to another: the number of steps. QEMU takes interrupts at the heads of loops.
 * None is recognised on POWER.
 */
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "chase.h"

static bool chases;
module_param(chases, bool, 0644);
MODULE_PARM_DESC(chases, "Count the steps of ordinary pointer chases as loads from DRAM");

struct sighting {
	pid_t tid;
	u64 steps;
};

static DEFINE_PER_CPU(struct sighting, last_sightings);

#ifdef CONFIG_X86
#define IS_REX_W(byte) (((byte)&0xf8) == 0x48)
#define REG_FIELD(rex, modrm) (((rex)&4) << 1 | ((modrm) >> 3 & 7))
#define RM_FIELD(rex, modrm) (((rex)&1) << 3 | ((modrm)&7))

static u64 register_value(const struct pt_regs *regs, unsigned int number)
{
	const u64 values[] = { regs->ax,  regs->cx,  regs->dx,	regs->bx, regs->sp,  regs->bp,
			       regs->si,  regs->di,  regs->r8,	regs->r9, regs->r10, regs->r11,
			       regs->r12, regs->r13, regs->r14, regs->r15 };

	return values[number];
}

/* The length of `mov (reg),reg`, or 0. As a base, r12 needs a SIB byte; rbp and r13, an offset. */
static unsigned int length_of_step(const u8 *code)
{
	unsigned int mode = code[2] >> 6, base = code[2] & 7;

	if (!IS_REX_W(code[0]) || code[1] != 0x8b ||
	    REG_FIELD(code[0], code[2]) != RM_FIELD(code[0], code[2]))
		return 0;
	if (base == 4)
		return mode == 0 && code[3] == 0x24 ? 4 : 0;
	if (base == 5)
		return mode == 1 && code[3] == 0 ? 4 : 0;
	return mode == 0 ? 3 : 0;
}

/* `inc reg` or `add $1,reg` */
static bool is_increment(const u8 *code)
{
	return IS_REX_W(code[0]) && (code[2] & 0xf8) == 0xc0 &&
	       (code[1] == 0xff || (code[1] == 0x83 && code[3] == 1));
}

static bool decode(const struct pt_regs *regs, u64 *address, u64 *steps)
{
	const u8 *second;
	u8 code[8];

	if (copy_from_user_nofault(code, (void __user *)regs->ip, sizeof(code)))
		return false;
	second = code + length_of_step(code);
	if (second == code || !is_increment(second))
		return false;
	*address = register_value(regs, RM_FIELD(code[0], code[2]));
	*steps = register_value(regs, RM_FIELD(second[0], second[2]));
	return true;
}
#elif defined(CONFIG_PPC64)
static bool decode(const struct pt_regs *regs, u64 *address, u64 *steps)
{
	return false;
}
#else
#define LDR_WITHOUT_OFFSET 0xf9400000
#define ADD_ONE 0x91000400
#define STACK_POINTER 31

/* The register if @instruction is @opcode with the same one as source and target, or else -1. */
static int sole_register(u32 instruction, u32 opcode)
{
	u32 number = instruction & 31;

	return number != STACK_POINTER && instruction == (opcode | number << 5 | number) ? number
											 : -1;
}

static bool decode(const struct pt_regs *regs, u64 *address, u64 *steps)
{
	int link, counter;
	u32 code[2];

	if (copy_from_user_nofault(code, (void __user *)regs->pc, sizeof(code)))
		return false;
	link = sole_register(code[0], LDR_WITHOUT_OFFSET);
	counter = sole_register(code[1], ADD_ONE);
	if (link < 0 || counter < 0)
		return false;
	*address = regs->regs[link];
	*steps = regs->regs[counter];
	return true;
}
#endif

u64 chase_take(struct pt_regs *regs, u64 *address)
{
	struct sighting *last = this_cpu_ptr(&last_sightings);
	u64 steps, loads;

	if (!READ_ONCE(chases) || !user_mode(regs) || !decode(regs, address, &steps))
		return 0;
	/* The first sight of a chase only shows where its count stands. */
	loads = last->tid == current->pid && steps > last->steps ? steps - last->steps : 0;
	*last = (struct sighting){ current->pid, steps };
	return loads;
}
