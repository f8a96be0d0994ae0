/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The system registers of Arm's Statistical Profiling Extension, on the current CPU. */
#ifndef FAKEPMU_SPE_REGISTERS_H
#define FAKEPMU_SPE_REGISTERS_H
#include <linux/interrupt.h>

/* @id is one of the kernel's SYS_ numbers. */
u64 spe_read(u32 id);
void spe_write(u32 id, u64 value);
/* For the interrupt that says that a buffer is full. Returns 0. */
int spe_request_irq(irq_handler_t handler, void __percpu *argument);
#endif
