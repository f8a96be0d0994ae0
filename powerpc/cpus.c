/*
 * IBM POWER. The codes and the PVRs are those of perf's pmu-events/arch/powerpc. Bits 16 to 19 of a
 * code name the one counter that can count it (arch/powerpc/perf/isa207-common.c); with 0, any of
 * the first four can.
 */
#include "tables.h"

/* clang-format off */
#define POWER(id, name) \
	.arch = &powerpc_arch, .uarch = (id), .title = (name), .counters = 4, \
	.has_no_spare_counters = true, \
	.events[ROLE_CYCLES]       = { "PM_RUN_CYC", 0x600f4 }, \
	.events[ROLE_INSTRUCTIONS] = { "PM_RUN_INST_CMPL", 0x500fa }
#define RELOADS(local, remote, distant) \
	.events[ROLE_LMA]         = { "PM_DATA_FROM_LMEM", local }, \
	.events[ROLE_RMA]         = { "PM_DATA_FROM_RMEM", remote }, \
	.events[ROLE_RMA_DISTANT] = { "PM_DATA_FROM_DMEM", distant }
#define ON_COUNTERS_2_TO_4 RELOADS(0x2c048, 0x3c04a, 0x4c04c)
/*
 * These leave counter 4 to mem-loads, which can use no other. They differ only in MMCR3, which the
 * kernel's driver for CPUs that it does not know (generic-compat-pmu.c) accepts but never writes.
 */
#define ON_ANY_COUNTER .own_driver_alias = "mem-loads", \
	RELOADS(0x094040000000c040, 0x0d4040000000c040, 0x0f4040000000c040)

const struct platform power_platforms[] = {
	{ POWER("power8", "IBM POWER8"), ON_COUNTERS_2_TO_4,
	  .matches = { { 0x4b }, { 0x4c }, { 0x4d }, { 0x66 } } },
	{ POWER("power9", "IBM POWER9"), ON_COUNTERS_2_TO_4, .sampler_needs_rma_counter = true,
	  .matches = { { 0x4e } } },
	{ POWER("power10", "IBM POWER10"), ON_ANY_COUNTER, .matches = { { 0x80 } } },
	{ POWER("power10", "IBM Power11"), ON_ANY_COUNTER, .matches = { { 0x82 } } },
	{ 0 },
};
