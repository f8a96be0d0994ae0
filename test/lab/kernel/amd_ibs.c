// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* The registers of IBS op. The CPUs of a node are one core complex. */
#include <linux/percpu.h>
#include <linux/ptrace.h>

#include <asm/amd-ibs.h>

#include "amd.h"
#include "interrupts.h"
#include "tagger.h"
#include "x86_models.h"

/* What an op takes from tag to retirement, beyond its access. */
#define PIPELINE_CYCLES 10

struct ibs {
	u64 control, rip, address, physical_address;
	union ibs_op_data data;
	union ibs_op_data2 data2;
	union ibs_op_data3 data3;
	struct tagger tagger;
	u64 queued[OP_CLASSES]; /* tags that have passed the filter */
};

static DEFINE_PER_CPU(struct ibs, units);

u32 ibs_capabilities(void)
{
	return IBS_CAPS_DEFAULT | IBS_CAPS_RDWROPCNT | IBS_CAPS_OPCNT | IBS_CAPS_BRNTRGT |
	       IBS_CAPS_OPCNTEXT | IBS_CAPS_RIPINVALIDCHK |
	       (cpu_model()->is_zen4_or_later ? IBS_CAPS_ZEN4 : 0);
}

bool ibs_has_msr(u32 msr)
{
	return msr >= MSR_AMD64_IBSOPCTL && msr <= MSR_AMD64_IBSCTL;
}

u64 ibs_read_msr(u32 msr)
{
	const struct ibs *ibs = this_cpu_ptr(&units);
	const u64 in_order[] = { ibs->control,		ibs->rip,
				 ibs->data.val,		ibs->data2.val,
				 ibs->data3.val,	ibs->address,
				 ibs->physical_address, IBSCTL_LVT_OFFSET_VALID };

	return in_order[msr - MSR_AMD64_IBSOPCTL];
}

void ibs_write_msr(u32 msr, u64 value)
{
	if (msr == MSR_AMD64_IBSOPCTL)
		this_cpu_ptr(&units)->control = value;
}

static bool is_armed(const struct ibs *ibs)
{
	return (ibs->control & (IBS_OP_ENABLE | IBS_OP_VAL)) == IBS_OP_ENABLE;
}

/* A line that another CPU of the core complex has modified comes from within the L3 cache. */
static bool misses_l3(const struct batch *ops)
{
	return ops->kind == DRAM_LOADS || ops->kind == STORES ||
	       (ops->kind == HITM_LOADS && ops->remote);
}

void ibs_tag(const struct activity *activity)
{
	struct ibs *ibs = this_cpu_ptr(&units);
	u64 period =
		(ibs->control & IBS_OP_MAX_CNT) << 4 | (ibs->control & IBS_OP_MAX_CNT_EXT_MASK);
	u64 all_ops = 0, cycles = activity->amount[CORE_CYCLES];

	if (!is_armed(ibs) || !period)
		return;
	for (int i = 0; i < OP_CLASSES; i++)
		all_ops += activity->ops[i].accesses;
	for (int i = 0; all_ops && i < OP_CLASSES; i++) {
		const struct batch *ops = &activity->ops[i];
		u64 counted = ibs->control & IBS_OP_CNT_CTL ? ops->accesses
							    : ops->accesses * cycles / all_ops;
		u64 tags = tagger_draw(&ibs->tagger, i, counted, period);

		if (!(ibs->control & IBS_OP_L3MISSONLY) || misses_l3(ops))
			ibs->queued[i] += tags;
	}
}

static unsigned int source_of(const struct batch *ops)
{
	if (ops->kind != HITM_LOADS)
		return IBS_DATA_SRC_DRAM;
	if (cpu_model()->is_zen4_or_later)
		return ops->remote ? IBS_DATA_SRC_EXT_FAR_CCX_CACHE : IBS_DATA_SRC_EXT_LOC_CACHE;
	return ops->remote ? IBS_DATA_SRC_REM_CACHE : IBS_DATA_SRC_LOC_CACHE;
}

/* The hit state stays 0, which means modified, also on Zen 3, where it is not valid. */
static void record_op(struct ibs *ibs, const struct batch *ops, const struct pt_regs *regs)
{
	bool is_miss = !batch_hits_l1(ops), is_store = batch_is_stores(ops);

	ibs->rip = regs->ip;
	ibs->data = (union ibs_op_data){ .tag_to_ret_ctr = batch_latency(ops) + PIPELINE_CYCLES };
	ibs->data2.val = ibs->data3.val = 0;
	if (ops->kind == OTHER_OPS)
		return;
	ibs->address = ops->address;
	ibs->physical_address = ops->physical_address;
	ibs->data3.ld_op = !is_store;
	ibs->data3.st_op = is_store;
	ibs->data3.dc_lin_addr_valid = ibs->data3.dc_phy_addr_valid = true;
	if (!is_miss)
		return;
	ibs->data3.dc_miss = ibs->data3.l2_miss = true;
	ibs->data3.dc_miss_lat = is_store ? 0 : batch_latency(ops);
	ibs->data2.data_src_lo = source_of(ops);
	ibs->data2.rmt_node = ops->remote;
}

bool ibs_run_to_interrupt(const struct activity *activity)
{
	struct ibs *ibs = this_cpu_ptr(&units);
	int i;

	if (!is_armed(ibs))
		return false;
	i = op_class_draw(ibs->queued);
	if (i == OP_CLASSES)
		return false;
	ibs->queued[i]--;
	record_op(ibs, &activity->ops[i], activity->regs);
	ibs->control |= IBS_OP_VAL;
	interrupts_count(1);
	return true;
}

/* Only a tick shows an instruction, so the tags from between ticks are counted but not taken. */
void ibs_skip_interrupts(const struct activity *activity)
{
	struct ibs *ibs = this_cpu_ptr(&units);

	for (int i = 0; i < OP_CLASSES; i++) {
		if (ibs->queued[i] && is_armed(ibs))
			interrupts_count(ibs->queued[i]);
		ibs->queued[i] = 0;
	}
}
