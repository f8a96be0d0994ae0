/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The parts of AMD's registers beside the core counters. They work as in struct x86_vendor. */
#ifndef FAKEPMU_AMD_H
#define FAKEPMU_AMD_H
#include <asm/perf_event.h>

#include "activity.h"

u32 ibs_capabilities(void);
bool ibs_has_msr(u32 msr);
u64 ibs_read_msr(u32 msr);
void ibs_write_msr(u32 msr, u64 value);
void ibs_tag(const struct activity *activity);
bool ibs_run_to_interrupt(const struct activity *activity);
void ibs_skip_interrupts(const struct activity *activity);

/* Fills in the numbers of counters, and returns a bit for each memory controller. */
u32 amd_uncore_describe(union cpuid_0x80000022_ebx *counters);
u64 amd_uncore_read_msr(u32 msr);
void amd_uncore_write_msr(u32 msr, u64 value);
#endif
