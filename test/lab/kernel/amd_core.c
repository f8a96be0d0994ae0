// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* AMD Zen's core counters. IBS and the uncore counters have files of their own. */
#include <linux/percpu.h>

#include <asm/cpufeatures.h>
#include <asm/msr-index.h>
#include <asm/processor.h>

#include "amd.h"
#include "counter.h"
#include "x86_models.h"

#define COUNTERS 6
#define RDPMC_FIRST_FABRIC 6
#define RDPMC_FIRST_L3 10
#define RDPMC_FIFTH_FABRIC 16
#define HIGHEST_EXTENDED_LEAF 0x80000028

/* The sources in the unit mask of a fill. */
#define FROM_LOCAL_DRAM 0x08
#define FROM_REMOTE_DRAM 0x40

struct core {
	u64 selects[COUNTERS];
	struct counter counters[COUNTERS];
	u64 global_control, global_status; /* from Zen 4 */
};

static DEFINE_PER_CPU(struct core, cores);

/* Select and count registers alternate. */
static bool is_core_msr(u32 msr)
{
	return in_range(msr, MSR_F15H_PERF_CTL, 2 * COUNTERS);
}

static u64 read_msr(u32 msr)
{
	const struct core *core = this_cpu_ptr(&cores);
	u32 index = (msr - MSR_F15H_PERF_CTL) / 2;

	if (is_core_msr(msr))
		return msr % 2 ? core->counters[index].value : core->selects[index];
	if (msr == MSR_AMD64_PERF_CNTR_GLOBAL_STATUS)
		return core->global_status;
	return ibs_has_msr(msr) ? ibs_read_msr(msr) : amd_uncore_read_msr(msr);
}

static void write_msr(u32 msr, u64 value)
{
	struct core *core = this_cpu_ptr(&cores);
	u32 index = (msr - MSR_F15H_PERF_CTL) / 2;

	if (is_core_msr(msr) && msr % 2)
		counter_write(&core->counters[index], value);
	else if (is_core_msr(msr))
		core->selects[index] = value;
	else if (msr == MSR_AMD64_PERF_CNTR_GLOBAL_CTL)
		core->global_control = value;
	else if (msr == MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR)
		core->global_status &= ~value;
	else if (ibs_has_msr(msr))
		ibs_write_msr(msr, value);
	else
		amd_uncore_write_msr(msr, value);
}

static u32 msr_of_counter(u32 index)
{
	if (index >= RDPMC_FIFTH_FABRIC)
		return MSR_F15H_NB_PERF_CTR + 2 * (index - RDPMC_FIFTH_FABRIC + 4);
	if (index >= RDPMC_FIRST_L3)
		return MSR_F16H_L2I_PERF_CTR + 2 * (index - RDPMC_FIRST_L3);
	if (index >= RDPMC_FIRST_FABRIC)
		return MSR_F15H_NB_PERF_CTR + 2 * (index - RDPMC_FIRST_FABRIC);
	return MSR_F15H_PERF_CTR + 2 * index;
}

static void read_cpuid(u32 leaf, u32 registers[4])
{
	union cpuid_0x80000022_ebx counters = { .split.num_core_pmc = COUNTERS };

	if (leaf == 0x80000000) {
		registers[CPUID_EAX] = HIGHEST_EXTENDED_LEAF;
	} else if (leaf == IBS_CPUID_FEATURES) {
		registers[CPUID_EAX] = ibs_capabilities();
	} else if (leaf == EXT_PERFMON_DEBUG_FEATURES) {
		registers[CPUID_ECX] = amd_uncore_describe(&counters);
		registers[CPUID_EBX] = counters.full;
	}
}

static bool has_feature(int feature)
{
	switch (feature) {
	case X86_FEATURE_PERFCTR_CORE:
	case X86_FEATURE_PERFCTR_NB:
	case X86_FEATURE_PERFCTR_LLC:
	case X86_FEATURE_TOPOEXT:
	case X86_FEATURE_IBS:
		return true;
	default:
		return feature == X86_FEATURE_PERFMON_V2 && cpu_model()->is_zen4_or_later;
	}
}

/* A code that is not listed here counts nothing. */
static u64 events_in(const struct activity *activity, u64 select)
{
	u32 event = (select & 0xff) | (select >> 24 & 0xf00), mask = select >> 8 & 0xff;
	const u64 *amount = activity->amount;

	switch (event) {
	case 0x76:
		return amount[CORE_CYCLES];
	case 0xc0:
		return amount[INSTRUCTIONS];
	case 0x120:
		return mask == 1 && cpu_model()->is_zen4_or_later ? amount[INVARIANT_CYCLES] : 0;
	case 0x43: /* demand fills */
	case 0x44: /* any fills */
		return (mask & FROM_LOCAL_DRAM ? amount[LOADS_OWN_NODE] : 0) +
		       (mask & FROM_REMOTE_DRAM ? amount[LOADS_OTHER_NODE] : 0);
	default:
		return 0;
	}
}

static bool is_enabled(const struct core *core, int index)
{
	return core->selects[index] & ARCH_PERFMON_EVENTSEL_ENABLE &&
	       (core->global_control & BIT(index) || !cpu_model()->is_zen4_or_later);
}

static void count(const struct activity *activity)
{
	struct core *core = this_cpu_ptr(&cores);

	for (int i = 0; i < COUNTERS; i++)
		if (is_enabled(core, i) && select_admits(core->selects[i], activity))
			core->counters[i].queued += events_in(activity, core->selects[i]);
	ibs_tag(activity);
}

static bool run_to_interrupt(const struct activity *activity)
{
	struct core *core = this_cpu_ptr(&cores);
	bool is_due = ibs_run_to_interrupt(activity);

	for (int i = 0; i < COUNTERS; i++) {
		if (!is_enabled(core, i) || !counter_run_to_interrupt(&core->counters[i]))
			continue;
		core->global_status |= BIT(i);
		is_due = true;
	}
	return is_due;
}

/* A counter that the driver has stopped, as when it throttles, misses the rest. */
static void skip_interrupts(const struct activity *activity)
{
	struct core *core = this_cpu_ptr(&cores);

	for (int i = 0; i < COUNTERS; i++) {
		if (is_enabled(core, i))
			counter_skip_interrupts(&core->counters[i]);
		core->counters[i].queued = 0;
	}
	ibs_skip_interrupts(activity);
}

const struct x86_vendor amd_registers = {
	.read_msr = read_msr,
	.write_msr = write_msr,
	.msr_of_counter = msr_of_counter,
	.read_cpuid = read_cpuid,
	.has_feature = has_feature,
	.count = count,
	.run_to_interrupt = run_to_interrupt,
	.skip_interrupts = skip_interrupts,
};
