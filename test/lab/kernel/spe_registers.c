// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/bitfield.h>
#include <linux/moduleparam.h>

#include <asm/sysreg.h>

#include "real_drivers.h"
#include "spe_record.h"
#include "spe_registers.h"
#include "tagger.h"

#define ALIGNMENT_BITS 6
/* The hardware adds 0 to 255 to each period. */
#define MEAN_JITTER 128
/* Keeps a short period without filters from stalling the guest. */
#define MAX_RECORDS_PER_TICK 256

static bool spe_context = true;
module_param(spe_context, bool, 0644);
MODULE_PARM_DESC(spe_context, "Put the thread ID in SPE records, if the driver asks for it");

struct spe {
	u64 control, interval, countdown;
	u64 filters, event_filter, min_latency;
	u64 pointer, limit, status; /* of the buffer */
	struct tagger tagger;
};

static DEFINE_PER_CPU(struct spe, units);
static irq_handler_t on_full;
static void __percpu *on_full_argument;

int spe_request_irq(irq_handler_t handler, void __percpu *argument)
{
	on_full = handler;
	on_full_argument = argument;
	return 0;
}

static u64 *register_at(u32 id)
{
	struct spe *spe = raw_cpu_ptr(&units);

	switch (id) {
	case SYS_PMSCR_EL1:
		return &spe->control;
	case SYS_PMSIRR_EL1:
		return &spe->interval;
	case SYS_PMSICR_EL1:
		return &spe->countdown;
	case SYS_PMSFCR_EL1:
		return &spe->filters;
	case SYS_PMSEVFR_EL1:
		return &spe->event_filter;
	case SYS_PMSLATFR_EL1:
		return &spe->min_latency;
	case SYS_PMBPTR_EL1:
		return &spe->pointer;
	case SYS_PMBLIMITR_EL1:
		return &spe->limit;
	case SYS_PMBSR_EL1:
		return &spe->status;
	default:
		BUG();
	}
}

u64 spe_read(u32 id)
{
	switch (id) {
	case SYS_ID_AA64DFR0_EL1:
		return SYS_FIELD_PREP_ENUM(ID_AA64DFR0_EL1, PMSVer, IMP);
	case SYS_PMBIDR_EL1:
		return FIELD_PREP(PMBIDR_EL1_ALIGN, ALIGNMENT_BITS);
	case SYS_PMSIDR_EL1:
		return PMSIDR_EL1_FE | PMSIDR_EL1_FT | PMSIDR_EL1_FL |
		       SYS_FIELD_PREP_ENUM(PMSIDR_EL1, INTERVAL, 1024) |
		       SYS_FIELD_PREP_ENUM(PMSIDR_EL1, COUNTSIZE, 12_BIT_SAT) |
		       FIELD_PREP(PMSIDR_EL1_MAXSIZE, ilog2(SPE_MAX_RECORD_SIZE));
	default:
		return *register_at(id);
	}
}

void spe_write(u32 id, u64 value)
{
	*register_at(id) = value;
}

static bool is_profiling(const struct spe *spe, const struct activity *activity)
{
	return spe->control & (activity->in_user_mode ? PMSCR_EL1_E0SPE : PMSCR_EL1_E1SPE) &&
	       spe->limit & PMBLIMITR_EL1_E && !(spe->status & PMBSR_EL1_S);
}

/* Only loads and stores have records here, as if a filter by type were always set. */
static bool passes_filters(const struct spe *spe, const struct batch *ops)
{
	u64 type = batch_is_stores(ops) ? PMSFCR_EL1_ST : PMSFCR_EL1_LD;

	if (ops->kind == OTHER_OPS || (spe->filters & PMSFCR_EL1_FT && !(spe->filters & type)))
		return false;
	if (spe->filters & PMSFCR_EL1_FE && spe->event_filter & ~spe_record_events(ops))
		return false;
	return !(spe->filters & PMSFCR_EL1_FL) || batch_latency(ops) >= spe->min_latency;
}

static void write_record(struct spe *spe, const struct batch *ops, const struct pt_regs *regs)
{
	const struct spe_optional_packets wanted = {
		.context = spe->control & PMSCR_EL1_CX && READ_ONCE(spe_context),
		.physical_address = spe->control & PMSCR_EL1_PA,
		.timestamp = spe->control & PMSCR_EL1_TS,
	};
	struct spe_record record;

	spe_record_encode(&record, ops, regs, &wanted);
	memcpy((void *)spe->pointer, record.bytes, record.size);
	spe->pointer += record.size;
	if (spe->pointer + SPE_MAX_RECORD_SIZE <= (spe->limit & PMBLIMITR_EL1_LIMIT))
		return;
	spe->status =
		PMBSR_EL1_S | SYS_FIELD_PREP_ENUM(PMBSR_EL1, EC, BUF) | PMBSR_EL1_BUF_BSC_FULL;
	on_full(0, this_cpu_ptr(on_full_argument));
}

/* Only a tick shows an instruction, so only the operations that it reports are tagged. */
void real_drivers_run(const struct activity *activity)
{
	struct spe *spe = this_cpu_ptr(&units);
	u64 period = (spe->interval & PMSIRR_EL1_INTERVAL) +
		     (spe->interval & PMSIRR_EL1_RND ? MEAN_JITTER : 0);

	for (int i = 0; activity->regs && i < OP_CLASSES && is_profiling(spe, activity); i++) {
		const struct batch *ops = &activity->ops[i];
		u64 tags = tagger_draw(&spe->tagger, i, ops->accesses, period);

		if (!passes_filters(spe, ops))
			continue;
		for (tags = min(tags, MAX_RECORDS_PER_TICK); tags && is_profiling(spe, activity);
		     tags--)
			write_record(spe, ops, activity->regs);
	}
}
