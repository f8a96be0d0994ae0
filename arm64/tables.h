/* The tables that arm64_arch is made of. */
#ifndef NUMATOP_ARM64_TABLES_H
#define NUMATOP_ARM64_TABLES_H
#include "platform/arch.h"

/* The architecture fixes these codes. Each PMU lists those that it has. */
/* clang-format off */
#define PMUV3(id, name) \
	.arch = &arm64_arch, .uarch = (id), .title = (name), .counters = 6, \
	.events[ROLE_CYCLES]        = { "CPU_CYCLES", 0x11 }, \
	.events[ROLE_INSTRUCTIONS]  = { "INST_RETIRED", 0x08 }, \
	.events[ROLE_REMOTE_ACCESS] = { "REMOTE_ACCESS", 0x31, .alias = "remote_access" }
/* clang-format on */

extern const struct platform arm_platforms[];
extern const struct uncore_family arm64_uncore[];
#endif
