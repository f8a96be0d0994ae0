/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Counts the PMU interrupts that silicon would deliver, whether or not the emulator does. */
#ifndef FAKEPMU_INTERRUPTS_H
#define FAKEPMU_INTERRUPTS_H
#include <linux/types.h>

/* On this CPU, with interrupts off. */
void interrupts_count(u64 count);
#endif
