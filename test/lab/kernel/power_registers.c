// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* The fields are where arch/powerpc/perf/isa207-common.h has them. */
#include "power_registers.h"

#include "interrupts.h"
#include "isa207-common.h"
#include "real_drivers.h"

#define PMCS 6
#define OVERFLOWED 0x80000000U
#define MAX_INTERRUPTS_PER_TICK 8
/* Of the loads from another node. The others are from remote memory. */
#define DISTANT_PCT 40

enum {
	SIER_LOAD = 1,
	/* Where the data came from: */
	SIER_L1 = 1,
	SIER_MEMORY = 4,
	SIER_OWN_CHIP = 5,
	SIER_OTHER_CHIP = 6
};

enum source {
	UNKNOWN_EVENT,
	CYCLES,
	COMPLETIONS,
	LOCAL_MEMORY,
	REMOTE_MEMORY,
	DISTANT_MEMORY,
	MARKED_LOADS
};

struct monitor {
	unsigned long mmcr0, mmcr1, mmcr2, mmcr3, mmcra, siar, sdar, sier, unused;
	u32 counts[PMCS];
	bool is_in_handler;
};

static DEFINE_PER_CPU(struct monitor, monitors) = { .mmcr0 = MMCR0_FC };
static void (*on_overflow)(struct pt_regs *regs);

int power_set_handler(void (*handler)(struct pt_regs *regs))
{
	WRITE_ONCE(on_overflow, handler);
	return 0;
}

static unsigned long *register_at(struct monitor *monitor, unsigned int number)
{
	switch (number) {
	case SPRN_MMCR0:
		return &monitor->mmcr0;
	case SPRN_MMCR1:
		return &monitor->mmcr1;
	case SPRN_MMCR2:
		return &monitor->mmcr2;
	case SPRN_MMCR3:
		return &monitor->mmcr3;
	case SPRN_MMCRA:
		return &monitor->mmcra;
	case SPRN_SIAR:
		return &monitor->siar;
	case SPRN_SDAR:
		return &monitor->sdar;
	case SPRN_SIER:
		return &monitor->sier;
	default:
		monitor->unused = 0;
		return &monitor->unused;
	}
}

static bool is_pmc(unsigned int number)
{
	return number >= SPRN_PMC1 && number < SPRN_PMC1 + PMCS;
}

static void catch_up(const struct monitor *monitor)
{
	if (irqs_disabled() && !monitor->is_in_handler)
		activity_flush();
}

/* Instructions are read before cycles. Catching up only once keeps their ratio exact. */
unsigned long power_read(unsigned int number)
{
	struct monitor *monitor = raw_cpu_ptr(&monitors);

	if (number == SPRN_PVR)
		return mfspr(SPRN_PVR);
	if (number == SPRN_PMC5)
		catch_up(monitor);
	return is_pmc(number) ? monitor->counts[number - SPRN_PMC1] : *register_at(monitor, number);
}

void power_write(unsigned int number, unsigned long value)
{
	struct monitor *monitor = raw_cpu_ptr(&monitors);

	if (number == SPRN_MMCR0)
		catch_up(monitor);
	if (is_pmc(number))
		monitor->counts[number - SPRN_PMC1] = value;
	else
		*register_at(monitor, number) = value;
}

/* POWER10 has one code for every source, and MMCR3 holds the bits that choose among them. */
static enum source reload_source(const struct monitor *monitor, int pmc)
{
	u64 choice = monitor->mmcr3 >> MMCR3_SHIFT(pmc) & p10_EVENT_MMCR3_MASK;

	switch (choice << p10_EVENT_MMCR3_SHIFT) {
	case 0x0940400000000000:
		return LOCAL_MEMORY;
	case 0x0d40400000000000:
		return REMOTE_MEMORY;
	case 0x0f40400000000000:
		return DISTANT_MEMORY;
	default:
		return UNKNOWN_EVENT;
	}
}

/* @pmc counts from 1. */
static enum source source_of(const struct monitor *monitor, int pmc)
{
	bool is_power10 = cpu_has_feature(CPU_FTR_ARCH_31);
	unsigned int code;

	if (pmc > 4)
		return pmc == 5 ? COMPLETIONS : CYCLES;
	code = (monitor->mmcr1 >> MMCR1_UNIT_SHIFT(pmc) & 0xf) << 12 |
	       (monitor->mmcr1 >> MMCR1_PMCSEL_SHIFT(pmc) & 0xff);
	if (code == 0x1e || code == 0x02)
		return code == 0x1e ? CYCLES : COMPLETIONS;
	if (code == 0xc040 && is_power10)
		return reload_source(monitor, pmc);
	switch (pmc << 16 | code) {
	case 0x2c048:
		return is_power10 ? UNKNOWN_EVENT : LOCAL_MEMORY;
	case 0x3c04a:
		return is_power10 ? UNKNOWN_EVENT : REMOTE_MEMORY;
	case 0x4c04c:
		return is_power10 ? UNKNOWN_EVENT : DISTANT_MEMORY;
	case 0x400e0:
		return monitor->mmcra & MMCRA_SAMPLE_ENABLE ? MARKED_LOADS : UNKNOWN_EVENT;
	default:
		return UNKNOWN_EVENT;
	}
}

/* Only a tick shows an instruction, so only the loads that it reports are marked. */
static void count_loads(const struct activity *activity, u64 loads[OP_CLASSES])
{
	for (int i = 0; i < OP_CLASSES; i++) {
		const struct batch *ops = &activity->ops[i];

		loads[i] = activity->regs && ops->kind != OTHER_OPS && !batch_is_stores(ops)
				   ? ops->accesses
				   : 0;
	}
}

static u64 events_on(const struct monitor *monitor, int pmc, const struct activity *activity)
{
	u64 distant = activity->amount[LOADS_OTHER_NODE] * DISTANT_PCT / 100, loads[OP_CLASSES];

	if (monitor->mmcr0 & MMCR0_FC || (pmc > 4 && monitor->mmcr0 & MMCR0_FC56) ||
	    monitor->mmcr2 & (activity->in_user_mode ? MMCR2_FCP(pmc) : MMCR2_FCS(pmc)))
		return 0;
	switch (source_of(monitor, pmc)) {
	case CYCLES:
		return activity->amount[CORE_CYCLES];
	case COMPLETIONS:
		return activity->amount[INSTRUCTIONS];
	case LOCAL_MEMORY:
		return activity->amount[LOADS_OWN_NODE];
	case REMOTE_MEMORY:
		return activity->amount[LOADS_OTHER_NODE] - distant;
	case DISTANT_MEMORY:
		return distant;
	case MARKED_LOADS:
		count_loads(activity, loads);
		return loads[ANNOUNCED] + loads[BACKGROUND_LOADS];
	default:
		return 0;
	}
}

static u64 data_source_of(const struct batch *ops)
{
	bool is_power10 = cpu_has_feature(CPU_FTR_ARCH_31);
	/* 1 is local for memory, and modified for a cache. */
	u64 level = SIER_MEMORY, detail = 1;

	if (ops->kind == LOAD_HITS)
		level = SIER_L1;
	else if (ops->kind == HITM_LOADS)
		level = ops->remote ? SIER_OTHER_CHIP : SIER_OWN_CHIP;
	else if (ops->remote)
		detail = is_power10 ? 4 : 2;
	return level << ISA207_SIER_LDST_SHIFT | detail << ISA207_SIER_DATA_SRC_SHIFT;
}

/* The latency is a mantissa of 7 bits, times a power of 4. */
static void mark_a_load(struct monitor *monitor, const struct activity *activity)
{
	u64 loads[OP_CLASSES], latency, exponent = 0;
	const struct batch *ops;
	enum op_class drawn;

	monitor->siar = instruction_pointer(activity->regs);
	monitor->sier = SIER_SIAR_VALID;
	count_loads(activity, loads);
	drawn = op_class_draw(loads);
	if (drawn == OP_CLASSES)
		return;
	ops = &activity->ops[drawn];
	for (latency = batch_latency(ops); latency > MMCRA_THR_CTR_MANT_MASK; latency /= 4)
		exponent++;
	monitor->mmcra &= ~GENMASK(MMCRA_THR_CTR_EXP_SHIFT + 2, MMCRA_THR_CTR_MANT_SHIFT);
	monitor->mmcra |= exponent << MMCRA_THR_CTR_EXP_SHIFT | latency << MMCRA_THR_CTR_MANT_SHIFT;
	monitor->sdar = ops->address;
	monitor->sier |=
		SIER_SDAR_VALID | SIER_LOAD << ISA207_SIER_TYPE_SHIFT | data_source_of(ops);
}

/* Counts each one's events up to its overflow. Returns whether any has overflowed. */
static bool run_to_overflow(struct monitor *monitor, u64 events[PMCS])
{
	bool has_overflowed = false;

	for (int i = 0; i < PMCS; i++) {
		u64 step = min_t(u64, events[i], OVERFLOWED - min(monitor->counts[i], OVERFLOWED));

		events[i] -= step;
		monitor->counts[i] += step;
		has_overflowed |= monitor->counts[i] >= OVERFLOWED;
	}
	return has_overflowed;
}

/* What is left after the last interrupt is counted too, and its interrupt comes a tick late. */
void real_drivers_run(const struct activity *activity)
{
	struct monitor *monitor = this_cpu_ptr(&monitors);
	void (*handler)(struct pt_regs * regs) = READ_ONCE(on_overflow);
	u64 events[PMCS];

	for (int i = 0; i < PMCS; i++)
		events[i] = events_on(monitor, i + 1, activity);
	for (int left = activity->regs && handler ? MAX_INTERRUPTS_PER_TICK : 0;
	     left && (monitor->mmcr0 & (MMCR0_PMXE | MMCR0_FC)) == MMCR0_PMXE &&
	     run_to_overflow(monitor, events);
	     left--) {
		/* The handler keeps some registers in these. */
		struct pt_regs regs = *activity->regs;

		mark_a_load(monitor, activity);
		interrupts_count(1);
		monitor->is_in_handler = true;
		handler(&regs);
		monitor->is_in_handler = false;
	}
	for (int i = 0; i < PMCS; i++)
		monitor->counts[i] += events[i];
}
