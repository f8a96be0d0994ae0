/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The modelled x86 CPU, as the kernel's PMU drivers reach it. */
#ifndef FAKEPMU_X86_CPU_H
#define FAKEPMU_X86_CPU_H
#include <linux/types.h>

#include <asm/nmi.h>

/* A register that is not modelled reads as 0, and ignores what is written. Writing returns 0. */
u64 lab_read_msr(u32 msr);
int lab_write_msr(u32 msr, u64 value);
u64 lab_read_counter(u32 index);

/* @which is an enum cpuid_regs_idx. */
u32 lab_cpuid(u32 leaf, int which);
bool lab_has_feature(int feature);
/* Of a hybrid CPU, as CPUID gives it. */
u8 lab_core_type(void);
int lab_register_nmi_handler(unsigned int type, struct nmiaction *action);
#endif
