/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The performance monitor registers of POWER8, 9 and 10, on the current CPU. */
#ifndef FAKEPMU_POWER_REGISTERS_H
#define FAKEPMU_POWER_REGISTERS_H
#include <linux/perf_event.h>

/* @number is one of the kernel's SPRN_ numbers. */
unsigned long power_read(unsigned int number);
void power_write(unsigned int number, unsigned long value);
/* For the interrupt that says that a counter has overflowed. Returns 0. */
int power_set_handler(void (*handler)(struct pt_regs *regs));

/* What the driver calls, but the kernel does not export. */
extern struct power_kernel {
	typeof(perf_event_overflow) *perf_event_overflow;
	typeof(perf_event_account_interrupt) *perf_event_account_interrupt;
	void (*perf_pmu_disable)(struct pmu *pmu), (*perf_pmu_enable)(struct pmu *pmu);
	void (*perf_sched_cb_inc)(struct pmu *pmu), (*perf_sched_cb_dec)(struct pmu *pmu);
} power_kernel;

extern int (*power_start_driver)(void);
#endif
