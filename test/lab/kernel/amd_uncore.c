// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * The counters of AMD's memory controllers, data fabric and L3 caches. The driver uses one CPU of
 * each socket or cache, and writes the count back when it moves, so each CPU has its own copy.
 */
#include <linux/irq_work.h>
#include <linux/moduleparam.h>

#include <asm/msr-index.h>

#include "amd.h"
#include "uncore_families.h"
#include "x86_models.h"

#define UMCS 3
#define UMC_COUNTERS 4
#define FABRIC_COUNTERS 16
#define L3_COUNTERS 6

static bool has_umcs = true;
module_param_named(umcs, has_umcs, bool, 0444);
MODULE_PARM_DESC(umcs, "CPUID lists the memory controllers");

/* clang-format off */
#define UMC_COMMAND(event, read, write) \
	{ event, { READS(read), WRITES(write) } }, \
	{ 0x100 | event, { READS(read) } }, \
	{ 0x200 | event, { WRITES(write) } }

static const struct uncore_code umc_codes[] = {
	{ 0x00, { ACCESSES(20000) } },	/* the clock, which follows traffic to keep ratios exact */
	UMC_COMMAND(0x05, 400, 400),	/* ACTIVATE */
	UMC_COMMAND(0x06, 300, 300),	/* PRECHARGE */
	UMC_COMMAND(0x0a, 1000, 1000),	/* CAS */
	UMC_COMMAND(0x14, 14000, 14000), /* data slots */
};

#define DF_CONFIG(event, umask) \
	(((event) & 0xffULL) | ((event) & 0xf00ULL) << 24 | \
	 ((umask) & 0xffULL) << 8 | ((umask) & 0xf00ULL) << 16)
#define ZEN3_CHANNEL(n, weight) { DF_CONFIG(0x07 + 0x40 * n, 0x38), { ACCESSES(weight) } }
#define ZEN4_CODE(n, umask, ...) { DF_CONFIG(0x1f + 0x40 * n, umask), { __VA_ARGS__ } }
#define ZEN4_CHANNEL(n, weight) \
	ZEN4_CODE(n, 0x7fe, [READS_BY_OWN_DIE] = weight, [READS_BY_OTHER_DIE] = weight), \
	ZEN4_CODE(n, 0x7ff, [WRITES_BY_OWN_DIE] = weight, [WRITES_BY_OTHER_DIE] = weight), \
	ZEN4_CODE(n, 0xbfe, [READS_BY_OTHER_SOCKET] = weight), \
	ZEN4_CODE(n, 0xbff, [WRITES_BY_OTHER_SOCKET] = weight)

static const struct uncore_code zen3_df_codes[] = {
	ZEN3_CHANNEL(0, 600), ZEN3_CHANNEL(1, 0), ZEN3_CHANNEL(2, 0), ZEN3_CHANNEL(3, 0),
	ZEN3_CHANNEL(4, 0), ZEN3_CHANNEL(5, 300), ZEN3_CHANNEL(6, 0), ZEN3_CHANNEL(7, 100),
};

static const struct uncore_code zen4_df_codes[] = {
	ZEN4_CHANNEL(0, 600), ZEN4_CHANNEL(1, 0), ZEN4_CHANNEL(2, 0), ZEN4_CHANNEL(3, 0),
	ZEN4_CHANNEL(4, 0), ZEN4_CHANNEL(5, 300), ZEN4_CHANNEL(6, 0), ZEN4_CHANNEL(7, 0),
	ZEN4_CHANNEL(8, 0), ZEN4_CHANNEL(9, 0), ZEN4_CHANNEL(10, 0), ZEN4_CHANNEL(11, 100),
};

#define L3_LOOKUPS \
	{ 0x0104, { LOADS(1000, 1000) } }, /* misses */ \
	{ 0xfe04, { LOADS(3000, 1000) } }, /* hits */ \
	{ 0xff04, { LOADS(4000, 2000) } }
#define L3_SAMPLED(event, umask) (0x0303c00000000000 | umask << 8 | event)
/* The latency event counts tens of nanoseconds. */
#define L3_SOURCE(umask, flow, requests, ns) \
	{ L3_SAMPLED(0xac, umask), { [flow] = requests * ns / 10 } }, \
	{ L3_SAMPLED(0xad, umask), { [flow] = requests } }

static const struct uncore_code zen3_l3_codes[] = { L3_LOOKUPS };

static const struct uncore_code zen4_l3_codes[] = {
	L3_LOOKUPS,
	L3_SOURCE(0x01, NEAR_LOADS, 70, 110), L3_SOURCE(0x02, FAR_LOADS, 70, 210), /* DRAM */
	L3_SOURCE(0x04, NEAR_LOADS, 20, 60), L3_SOURCE(0x08, FAR_LOADS, 20, 170),  /* cache */
	L3_SOURCE(0x10, NEAR_LOADS, 10, 260), L3_SOURCE(0x20, FAR_LOADS, 10, 390), /* CXL */
	/* The sums of the above. */
	{ L3_SAMPLED(0xac, 0x3f), { LOADS(1150, 2200) } },
	{ L3_SAMPLED(0xad, 0x3f), { LOADS(100, 100) } },
};
/* clang-format on */

/* What a counter can count, and how much of its domain's traffic it sees. */
struct unit {
	const struct uncore_code *codes;
	size_t code_count;
	enum reach reach;
	unsigned int share_pct;
	u64 enable_bit;
};

struct uncore_counter {
	u64 select;
	u64 base; /* the count, less the traffic so far if it is enabled */
};

struct uncore {
	struct uncore_counter umc[UMCS * UMC_COUNTERS], fabric[FABRIC_COUNTERS], l3[L3_COUNTERS];
	struct irq_work view_expiry;
	bool has_view;
};

static void expire_view(struct irq_work *work)
{
	container_of(work, struct uncore, view_expiry)->has_view = false;
}

static DEFINE_PER_CPU(struct uncore, uncores) = { .view_expiry = IRQ_WORK_INIT_HARD(expire_view) };

u32 amd_uncore_describe(union cpuid_0x80000022_ebx *counters)
{
	counters->split.num_df_pmc = FABRIC_COUNTERS;
	counters->split.num_umc_pmc = has_umcs ? UMCS * UMC_COUNTERS : 0;
	return has_umcs ? BIT(UMCS) - 1 : 0;
}

/* Returns NULL for any other register. Select and count registers alternate. */
static struct uncore_counter *find_counter(u32 msr, struct unit *unit)
{
	static const unsigned int umc_shares_pct[UMCS] = { 60, 30, 10 };
	const struct x86_model *model = cpu_model();
	struct uncore *uncore = this_cpu_ptr(&uncores);
	u32 umc = (msr - MSR_F19H_UMC_PERF_CTL) / 2, fabric = (msr - MSR_F15H_NB_PERF_CTL) / 2,
	    l3 = (msr - MSR_F16H_L2I_PERF_CTL) / 2;

	if (umc < ARRAY_SIZE(uncore->umc)) {
		*unit = (struct unit){ CODES(umc_codes), ONE_SOCKET,
				       umc_shares_pct[umc / UMC_COUNTERS],
				       AMD64_PERFMON_V2_ENABLE_UMC };
		return &uncore->umc[umc];
	}
	if (!model->is_zen4_or_later)
		*unit = l3 < L3_COUNTERS ? (struct unit){ CODES(zen3_l3_codes) }
					 : (struct unit){ CODES(zen3_df_codes) };
	else if (l3 < L3_COUNTERS)
		*unit = (struct unit){ CODES(zen4_l3_codes) };
	else /* Zen 5's codes are not known, so none counts. */
		*unit = model->has_zen4_fabric ? (struct unit){ CODES(zen4_df_codes) }
					       : (struct unit){};
	unit->reach = l3 < L3_COUNTERS ? ONE_CPU : ONE_SOCKET;
	unit->share_pct = 100;
	unit->enable_bit = ARCH_PERFMON_EVENTSEL_ENABLE;
	if (l3 < L3_COUNTERS)
		return &uncore->l3[l3];
	return fabric < FABRIC_COUNTERS ? &uncore->fabric[fabric] : NULL;
}

/*
 * All that a driver does with interrupts off sees the same traffic. Otherwise another CPU could
 * book a whole batch between two counters of a group, and tilt their ratio.
 */
static void take_view(void)
{
	struct uncore *uncore = this_cpu_ptr(&uncores);

	if (uncore->has_view)
		return;
	traffic_look();
	uncore->has_view = true;
	irq_work_queue(&uncore->view_expiry);
}

/* A code that is not listed counts nothing. */
static u64 traffic_seen(const struct unit *unit, u64 select)
{
	/* The driver adds these to an L3 event that names no threads. */
	const u64 everything =
		AMD64_L3_F19H_THREAD_MASK | AMD64_L3_EN_ALL_SLICES | AMD64_L3_EN_ALL_CORES;
	u64 config = select & ~unit->enable_bit;

	if (!(select & unit->enable_bit))
		return 0;
	take_view();
	for (size_t i = 0; i < unit->code_count; i++) {
		const struct uncore_code *code = &unit->codes[i];

		if (config == (unit->reach == ONE_CPU ? code->config | everything : code->config))
			return traffic_weigh(unit->reach,
					     traffic_domain(unit->reach, smp_processor_id()),
					     code->weights) *
			       unit->share_pct / (100 * WEIGHT_SCALE);
	}
	return 0;
}

u64 amd_uncore_read_msr(u32 msr)
{
	struct unit unit;
	const struct uncore_counter *counter = find_counter(msr, &unit);

	if (!counter)
		return 0;
	return msr % 2 ? counter->base + traffic_seen(&unit, counter->select) : counter->select;
}

void amd_uncore_write_msr(u32 msr, u64 value)
{
	struct unit unit;
	struct uncore_counter *counter = find_counter(msr, &unit);
	u64 count;

	if (!counter)
		return;
	count = msr % 2 ? value : amd_uncore_read_msr(msr + 1);
	if (msr % 2 == 0)
		counter->select = value;
	counter->base = count - traffic_seen(&unit, counter->select);
}
