// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* Starts the kernel's own POWER driver in the module. guest.sh keeps the built-in one from
 * starting. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>

#include "internal.h"
#include "power_registers.h"
#include "real_drivers.h"

#define ABSENT_CPU(name)                                                                           \
	int __init init_##name##_pmu(void)                                                         \
	{                                                                                          \
		return -ENODEV;                                                                    \
	}
ABSENT_CPU(ppc970)
ABSENT_CPU(power5)
ABSENT_CPU(power5p)
ABSENT_CPU(power6)
ABSENT_CPU(power7)
ABSENT_CPU(generic_compat)

struct power_kernel power_kernel;
u64 PERF_REG_EXTENDED_MASK;

/* A kprobe is placed past the entry that sets up the TOC, by as much as its symbol's name says. */
static void *__init entry_of(const char *name)
{
	struct kprobe probe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long offset;

	if (register_kprobe(&probe) < 0)
		panic("fakepmu: the kernel has no %s", name);
	sprint_symbol(symbol, (unsigned long)probe.addr);
	offset = simple_strtoul(strchrnul(symbol, '+') + 1, NULL, 0);
	unregister_kprobe(&probe);
	return (char *)probe.addr - offset;
}

#define FIND(function) power_kernel.function = (void *)look_up(#function)

int __init real_drivers_start(void)
{
	typeof(kallsyms_lookup_name) *look_up = entry_of("kallsyms_lookup_name");

	FIND(perf_event_overflow);
	FIND(perf_event_account_interrupt);
	FIND(perf_pmu_disable);
	FIND(perf_pmu_enable);
	FIND(perf_sched_cb_inc);
	FIND(perf_sched_cb_dec);
	return power_start_driver();
}
