// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/topology.h>

#include "batch.h"
#include "chase.h"

#define FIRST_MAGIC 0x4e554d414c414221ULL
#ifdef CONFIG_X86
#define MAGIC_REGISTER r15
#define ADDRESS_REGISTER r14
#define ACCESSES_REGISTER r13
#define OTHER_CPU_REGISTER r12
#elif defined(CONFIG_PPC64)
#define MAGIC_REGISTER gpr[28]
#define ADDRESS_REGISTER gpr[27]
#define ACCESSES_REGISTER gpr[26]
#define OTHER_CPU_REGISTER gpr[25]
#else
#define MAGIC_REGISTER regs[28]
#define ADDRESS_REGISTER regs[27]
#define ACCESSES_REGISTER regs[26]
#define OTHER_CPU_REGISTER regs[25]
#endif

#define HIT_CYCLES 5
#define STORE_CYCLES 8
#define LOCAL_CYCLES 200
#define HITM_CYCLES 300
#define REMOTE_CYCLES 400

static bool swap_nodes;
module_param(swap_nodes, bool, 0644);
MODULE_PARM_DESC(swap_nodes, "Report local accesses as remote, and remote ones as local");

static int reported_node(int node)
{
	int own_node = numa_node_id();

	if (!READ_ONCE(swap_nodes))
		return node;
	return node == own_node ? next_node_in(own_node, node_online_map) : own_node;
}

/* Goes by the page that is really mapped, not by what the workload asked for. */
static bool locate(struct batch *batch, u64 address)
{
	struct page *page;

	/* Fails while the page is being migrated; the workload then waits for a later tick. */
	if (!get_user_page_fast_only(address & PAGE_MASK, 0, &page))
		return false;
	batch->address = address;
	batch->physical_address = PFN_PHYS(page_to_pfn(page)) + offset_in_page(address);
	batch->node = page_to_nid(page);
	put_page(page);
	return true;
}

static bool take_announced(struct batch *batch, struct pt_regs *regs)
{
	u64 kind = regs->MAGIC_REGISTER - FIRST_MAGIC;

	if (!user_mode(regs) || kind > HITM_LOADS || !regs->ACCESSES_REGISTER)
		return false;
	if (kind == HITM_LOADS && regs->OTHER_CPU_REGISTER >= nr_cpu_ids)
		return false;
	if (!locate(batch, regs->ADDRESS_REGISTER))
		return false;
	if (kind == HITM_LOADS)
		batch->node = cpu_to_node(regs->OTHER_CPU_REGISTER);
	batch->kind = kind;
	batch->accesses = regs->ACCESSES_REGISTER;
	regs->ACCESSES_REGISTER = 0;
	return true;
}

static bool take_chased(struct batch *batch, struct pt_regs *regs)
{
	u64 address, loads = chase_take(regs, &address);

	if (!loads || !locate(batch, address))
		return false;
	batch->kind = DRAM_LOADS;
	batch->accesses = loads;
	return true;
}

bool batch_take(struct batch *batch, struct pt_regs *regs)
{
	if (!take_announced(batch, regs) && !take_chased(batch, regs))
		return false;
	batch->node = reported_node(batch->node);
	batch->remote = batch->node != numa_node_id();
	return true;
}

bool batch_place_hits(struct batch *batch, struct pt_regs *regs)
{
	if (user_mode(regs))
		return locate(batch, user_stack_pointer(regs));
	/* The kernel's stacks may be mapped virtually, so its hits are on the task instead. */
	batch->address = (u64)current;
	batch->physical_address = __pa(current);
	return true;
}

unsigned int batch_latency(const struct batch *batch)
{
	if (batch_hits_l1(batch) || batch->kind == OTHER_OPS)
		return HIT_CYCLES;
	if (batch->kind == STORES)
		return STORE_CYCLES;
	if (batch->kind == HITM_LOADS)
		return HITM_CYCLES;
	return batch->remote ? REMOTE_CYCLES : LOCAL_CYCLES;
}
