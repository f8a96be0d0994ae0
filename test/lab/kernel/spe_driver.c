// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * The kernel's own SPE driver, unchanged. What it asks of the CPU and of the interrupt controller
 * goes to the model.
 */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/perf/arm_pmu.h>
#include <linux/platform_device.h>

#include <asm/cpufeature.h>
#include <asm/sysreg.h>

#include "dmc620.h"
#include "model_name.h"
#include "real_drivers.h"
#include "spe_registers.h"

#undef read_sysreg_s
#undef write_sysreg_s
#undef read_cpuid
#undef module_init
#undef module_exit
#undef pr_fmt

#define read_sysreg_s(id) spe_read(id)
#define write_sysreg_s(value, id) spe_write(id, value)
#define read_cpuid(name) spe_read(SYS_##name)

#define platform_get_irq(device, index) 0
#define irq_is_percpu(irq) true
#define irq_get_percpu_devid_partition(irq, cpus) (cpumask_copy(cpus, cpu_possible_mask), 0)
#define request_percpu_irq(irq, handler, name, argument) spe_request_irq(handler, argument)
#define free_percpu_irq(irq, argument) spe_request_irq(NULL, NULL)
#define enable_percpu_irq(irq, type) ((void)(irq))
#define disable_percpu_irq(irq) ((void)(irq))

#define module_init(function) static int (*const start_driver)(void) __initconst = function
#define module_exit(function) static void (*const stop_driver)(void) __exitdata __used = function

#include "arm_spe_pmu.c"

int __init real_drivers_start(void)
{
	int rc = strcmp(model_name, "neoverse") ? 0 : dmc620_start();

	return rc ?: start_driver()
		       ?: PTR_ERR_OR_ZERO(platform_device_register_simple(
				  ARMV8_SPE_PDEV_NAME, PLATFORM_DEVID_NONE, NULL, 0));
}
