/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/*
 * Comes before each file of the kernel's own POWER driver. It sends the driver's register accesses
 * to the model, and its calls of functions that a module cannot link to through their addresses.
 */
#ifndef FAKEPMU_POWER_REDIRECT_H
#define FAKEPMU_POWER_REDIRECT_H
#include <linux/module.h>
#include <linux/perf_event.h>

#include <asm/code-patching.h>
#include <asm/hw_irq.h>
#include <asm/interrupt.h>
#include <asm/pmc.h>

#include "power_registers.h"

#undef mfspr
#undef mtspr
#undef early_initcall

#define mfspr(number) power_read(number)
#define mtspr(number, value) power_write(number, value)
#define reserve_pmc_hardware(handler) power_set_handler(handler)
#define release_pmc_hardware() power_set_handler(NULL)
#define set_pmi_irq_pending()
/* The driver sets a feature bit in it, which is read-only after the boot. */
#define cur_cpu_spec (&(struct cpu_spec){})
#define early_initcall(function) int (*power_start_driver)(void) __initdata = function

#define perf_event_overflow power_kernel.perf_event_overflow
#define perf_event_account_interrupt power_kernel.perf_event_account_interrupt
#define perf_pmu_disable power_kernel.perf_pmu_disable
#define perf_pmu_enable power_kernel.perf_pmu_enable
#define perf_sched_cb_inc power_kernel.perf_sched_cb_inc
#define perf_sched_cb_dec power_kernel.perf_sched_cb_dec
#define perf_sample_event_took(ns) ((void)(ns))

/* The model has no branch history, and no older CPU. */
#define read_bhrb(index) 0
#define branch_target(instruction) 0
#endif
