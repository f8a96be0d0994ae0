/*
 * Arm servers. They count accesses to another chip, but have no event for local memory. The parts
 * are those of the kernel's cputype.h, and SPE's data sources those of perf's util/arm-spe.c.
 */
#include "tables.h"

enum {
	ARM = 0x41,
	HISILICON = 0x48,
	MICROSOFT = 0x6d,
	AMPERE = 0xc0
};

/* clang-format off */
#define TIMER_CYCLES .events[ROLE_REF_CYCLES] = { "CNT_CYCLES", 0x4004 }, .ref_cycles_are_timer = true
#define NEOVERSE(id, name) PMUV3(id, name), .spe_sources = SPE_SOURCES_NEOVERSE
#define PART(implementer, part) { implementer, part, part }

#define OTHER_DIE "whether RMA includes the socket's other die is unconfirmed"

const struct platform arm_platforms[] = {
	{ PMUV3("hip08", "HiSilicon Kunpeng 920"), .matches = { PART(HISILICON, 0xd01) },
	  .caveat = OTHER_DIE },
	{ PMUV3("hip09", "HiSilicon hip09"), .matches = { PART(HISILICON, 0xd02) },
	  .caveat = OTHER_DIE },
	/* recording/codec.c knows it by this title. */
	{ PMUV3("hip12", "HiSilicon hip12"), .matches = { PART(HISILICON, 0xd06) },
	  .caveat = OTHER_DIE, .spe_sources = SPE_SOURCES_HIP12 },
	{ NEOVERSE("neoverse-n1", "Arm Neoverse N1"), .matches = { PART(ARM, 0xd0c) } },
	{ NEOVERSE("neoverse-v1", "Arm Neoverse V1"), TIMER_CYCLES, .matches = { PART(ARM, 0xd40) } },
	{ NEOVERSE("neoverse-n2", "Arm Neoverse N2"), TIMER_CYCLES,
	  .matches = { PART(ARM, 0xd49), PART(MICROSOFT, 0xd49) } },
	{ NEOVERSE("neoverse-v2", "Arm Neoverse V2"), TIMER_CYCLES, .matches = { PART(ARM, 0xd4f) } },
	{ NEOVERSE("neoverse-v3", "Arm Neoverse V3"), TIMER_CYCLES, .matches = { PART(ARM, 0xd84) } },
	/* perf does not list its data sources, so its samples are told apart by their events. */
	{ PMUV3("neoverse-n3", "Arm Neoverse N3"), TIMER_CYCLES, .matches = { PART(ARM, 0xd8e) } },
	{ PMUV3("ampereone", "AmpereOne"), .matches = { PART(AMPERE, 0xac3) } },
	{ PMUV3("ampereone", "AmpereOne"), .matches = { PART(AMPERE, 0xac4) },
	  .spe_sources = SPE_SOURCES_AMPEREONE },
	{ 0 },
};
