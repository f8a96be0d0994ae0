// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* Intel's general and fixed counters, and the two offcore response registers. */
#include <linux/percpu.h>
#include <linux/smp.h>

#include <asm/cpufeatures.h>
#include <asm/msr-index.h>
#include <asm/processor.h>

#include "intel_pebs.h"
#include "x86_cpu.h"
#include "x86_models.h"

#define MAX_COUNTERS 8
#define FIXED_COUNTERS 3
#define COUNTER_BITS 48
#define ARCHITECTURAL_EVENTS 7
#define RDPMC_FIXED BIT(30)
#define CORE_TYPE_ATOM 0x20
#define CORE_TYPE_CORE 0x40
#define LOAD_LATENCY_MASK 0xffff

/* In IA32_PERF_CAPABILITIES. */
#define CAP_PEBS_TRAP BIT(6)
#define CAP_PEBS_REGISTERS BIT(7)
#define CAP_PEBS_FORMAT_SHIFT 8
#define CAP_FULL_WIDTH_WRITES BIT(13)
#define CAP_ADAPTIVE_PEBS BIT(14)

struct core {
	u64 selects[MAX_COUNTERS], offcore_masks[2];
	struct counter general[MAX_COUNTERS], fixed[FIXED_COUNTERS];
	u64 fixed_control, global_control, global_status;
	u64 pebs_enable, pebs_groups, latency_threshold;
};

static DEFINE_PER_CPU(struct core, cores);

u8 lab_core_type(void)
{
	return raw_smp_processor_id() % 2 ? CORE_TYPE_ATOM : CORE_TYPE_CORE;
}

static bool is_atom(void)
{
	return cpu_model()->is_hybrid && lab_core_type() == CORE_TYPE_ATOM;
}

static struct counter *counter_at(struct core *core, u32 msr)
{
	if (in_range(msr, MSR_IA32_PERFCTR0, MAX_COUNTERS))
		return &core->general[msr - MSR_IA32_PERFCTR0];
	if (in_range(msr, MSR_IA32_PMC0, MAX_COUNTERS))
		return &core->general[msr - MSR_IA32_PMC0];
	if (in_range(msr, MSR_CORE_PERF_FIXED_CTR0, FIXED_COUNTERS))
		return &core->fixed[msr - MSR_CORE_PERF_FIXED_CTR0];
	return NULL;
}

/* The registers that only hold what is written. */
static u64 *register_at(struct core *core, u32 msr)
{
	switch (msr) {
	case MSR_ARCH_PERFMON_EVENTSEL0 ... MSR_ARCH_PERFMON_EVENTSEL0 + MAX_COUNTERS - 1:
		return &core->selects[msr - MSR_ARCH_PERFMON_EVENTSEL0];
	case MSR_OFFCORE_RSP_0 ... MSR_OFFCORE_RSP_1:
		return &core->offcore_masks[msr - MSR_OFFCORE_RSP_0];
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return &core->fixed_control;
	case MSR_CORE_PERF_GLOBAL_CTRL:
		return &core->global_control;
	case MSR_CORE_PERF_GLOBAL_STATUS:
		return &core->global_status;
	case MSR_IA32_PEBS_ENABLE:
		return &core->pebs_enable;
	case MSR_PEBS_DATA_CFG:
		return &core->pebs_groups;
	case MSR_PEBS_LD_LAT_THRESHOLD:
		return &core->latency_threshold;
	default:
		return NULL;
	}
}

static u64 capabilities(void)
{
	int format = cpu_model()->pebs_format;

	return CAP_PEBS_TRAP | CAP_PEBS_REGISTERS | format << CAP_PEBS_FORMAT_SHIFT |
	       (format > 1 ? CAP_FULL_WIDTH_WRITES : 0) | (format > 3 ? CAP_ADAPTIVE_PEBS : 0);
}

static u64 read_msr(u32 msr)
{
	struct core *core = this_cpu_ptr(&cores);
	const struct counter *counter = counter_at(core, msr);
	const u64 *plain = register_at(core, msr);

	if (counter)
		return counter->value;
	if (plain)
		return *plain;
	return msr == MSR_IA32_PERF_CAPABILITIES ? capabilities() : 0;
}

static void write_msr(u32 msr, u64 value)
{
	struct core *core = this_cpu_ptr(&cores);
	struct counter *counter = counter_at(core, msr);
	u64 *plain = register_at(core, msr);

	if (counter) /* The old addresses take 32 bits, and extend the sign. */
		counter_write(counter, msr < MSR_CORE_PERF_FIXED_CTR0 ? (s32)value : value);
	else if (plain)
		*plain = value;
	else if (msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL)
		core->global_status &= ~value;
}

static u32 msr_of_counter(u32 index)
{
	return (index & RDPMC_FIXED ? MSR_CORE_PERF_FIXED_CTR0 : MSR_IA32_PERFCTR0) +
	       (index & ~RDPMC_FIXED);
}

static void read_cpuid(u32 leaf, u32 registers[4])
{
	const struct x86_model *model = cpu_model();
	union cpuid10_eax general = { .split = { model->perfmon_version, model->counters,
						 COUNTER_BITS, ARCHITECTURAL_EVENTS } };
	union cpuid10_edx fixed = { .split = { FIXED_COUNTERS, COUNTER_BITS } };

	if (leaf != 0xa)
		return;
	registers[CPUID_EAX] = general.full;
	registers[CPUID_ECX] = BIT(FIXED_COUNTERS) - 1;
	registers[CPUID_EDX] = fixed.full;
}

static bool has_feature(int feature)
{
	switch (feature) {
	case X86_FEATURE_ARCH_PERFMON:
	case X86_FEATURE_PDCM:
	case X86_FEATURE_DTES64:
	case X86_FEATURE_PEBS:
		return true;
	default:
		return feature == X86_FEATURE_HYBRID_CPU && cpu_model()->is_hybrid;
	}
}

static enum quantity offcore_quantity(u64 mask)
{
	const struct offcore_mask *row = cpu_model()->offcore_masks;

	while (row->mask && row->mask != mask)
		row++;
	return row->quantity;
}

/* A code that is not listed here or in sampled_ops() counts nothing. */
static enum quantity quantity_of(const struct core *core, u16 code)
{
	switch (code) {
	case 0x003c:
		return CORE_CYCLES;
	case 0x013c:
		return INVARIANT_CYCLES;
	case 0x00c0:
		return INSTRUCTIONS;
	case 0x01b7:
	case 0x012a:
		return offcore_quantity(core->offcore_masks[0]);
	case 0x01bb:
	case 0x02b7:
	case 0x012b:
		return offcore_quantity(core->offcore_masks[1]);
	default:
		return NOTHING;
	}
}

/* How many operations of each class are events of the load or store event @code. */
static u64 sampled_ops(const struct core *core, u16 code, const struct activity *activity,
		       u64 counts[OP_CLASSES])
{
	bool wants_loads = is_atom() ? code == 0x05d0 : code == 0x01cd || code == 0x100b;
	bool wants_stores = is_atom() ? code == 0x06d0 : code == 0x02cd || code == 0x82d0;
	u64 sum = 0;

	for (int i = 0; i < OP_CLASSES; i++) {
		const struct batch *ops = &activity->ops[i];
		bool is_slow = batch_latency(ops) > (core->latency_threshold & LOAD_LATENCY_MASK);
		bool is_wanted = batch_is_stores(ops) ? wants_stores : wants_loads && is_slow;

		counts[i] = is_wanted && ops->kind != OTHER_OPS ? ops->accesses : 0;
		sum += counts[i];
	}
	return sum;
}

static bool is_enabled(const struct core *core, int index)
{
	return core->selects[index] & ARCH_PERFMON_EVENTSEL_ENABLE &&
	       core->global_control & BIT(index);
}

/* Its USR and OS bits, in the places that they have in a select register; 0 if it is off. */
static u64 fixed_select(const struct core *core, int index)
{
	u64 bits = core->fixed_control >> INTEL_FIXED_BITS_STRIDE * index;

	if (!(core->global_control & BIT_ULL(INTEL_PMC_IDX_FIXED + index)))
		return 0;
	return (bits & INTEL_FIXED_0_KERNEL ? ARCH_PERFMON_EVENTSEL_OS : 0) |
	       (bits & INTEL_FIXED_0_USER ? ARCH_PERFMON_EVENTSEL_USR : 0);
}

static void count(const struct activity *activity)
{
	static const enum quantity fixed[] = { INSTRUCTIONS, CORE_CYCLES, INVARIANT_CYCLES };
	struct core *core = this_cpu_ptr(&cores);
	u64 counts[OP_CLASSES];

	for (int i = 0; i < MAX_COUNTERS; i++) {
		u64 select = core->selects[i];

		if (is_enabled(core, i) && select_admits(select, activity))
			core->general[i].queued += activity->amount[quantity_of(core, select)] +
						   sampled_ops(core, select, activity, counts);
	}
	for (int i = 0; i < FIXED_COUNTERS; i++)
		if (select_admits(fixed_select(core, i), activity))
			core->fixed[i].queued += activity->amount[fixed[i]];
}

/* Returns whether the buffer has reached its threshold. */
static bool run_pebs(struct core *core, int index, const struct activity *activity)
{
	const struct x86_model *model = cpu_model();
	u64 select = core->selects[index], counts[OP_CLASSES];
	struct pebs_request request = {
		.index = index,
		.groups = select & ICL_EVENTSEL_ADAPTIVE ? core->pebs_groups : 0,
		.sources = is_atom() ? &model->atom_sources : &model->sources,
		.regs = activity->regs,
	};
	bool is_full = false;

	/* Its last events may have come between ticks, where they cannot be seen any more. */
	if (!sampled_ops(core, select, activity, counts))
		return false;
	while (!is_full && counter_run(&core->general[index])) {
		request.ops = &activity->ops[op_class_draw(counts)];
		is_full = pebs_take_sample(&core->general[index], &request);
	}
	return is_full;
}

static bool run_to_interrupt(const struct activity *activity)
{
	struct core *core = this_cpu_ptr(&cores);
	u64 status = 0;

	for (int i = 0; i < MAX_COUNTERS; i++) {
		if (!is_enabled(core, i))
			continue;
		if (!(core->pebs_enable & BIT(i)))
			status |= (u64)counter_run_to_interrupt(&core->general[i]) << i;
		else if (run_pebs(core, i, activity))
			status |= GLOBAL_STATUS_BUFFER_OVF;
	}
	for (int i = 0; i < FIXED_COUNTERS; i++)
		if (fixed_select(core, i) && counter_run_to_interrupt(&core->fixed[i]))
			status |= BIT_ULL(INTEL_PMC_IDX_FIXED + i);
	core->global_status |= status;
	return status;
}

/* A counter that the driver has stopped, as when it throttles, misses the rest. */
static void skip_interrupts(const struct activity *activity)
{
	struct core *core = this_cpu_ptr(&cores);

	for (int i = 0; i < MAX_COUNTERS; i++) {
		if (is_enabled(core, i) && core->pebs_enable & BIT(i))
			pebs_skip_samples(&core->general[i], i);
		else if (is_enabled(core, i))
			counter_skip_interrupts(&core->general[i]);
		core->general[i].queued = 0;
	}
	for (int i = 0; i < FIXED_COUNTERS; i++) {
		if (fixed_select(core, i))
			counter_skip_interrupts(&core->fixed[i]);
		core->fixed[i].queued = 0;
	}
}

const struct x86_vendor intel_registers = {
	.read_msr = read_msr,
	.write_msr = write_msr,
	.msr_of_counter = msr_of_counter,
	.read_cpuid = read_cpuid,
	.has_feature = has_feature,
	.count = count,
	.run_to_interrupt = run_to_interrupt,
	.skip_interrupts = skip_interrupts,
};
