// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/*
 * The kernel's own DMC-620 driver, unchanged, on a model of its registers. Each node has three
 * controllers. A counter never overflows, so there is no interrupt.
 */
#include <linux/acpi.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/platform_device.h>

#include "dmc620.h"
#include "uncore_families.h"

#define PAGE_OF_REGISTERS 0x1000
#define CONTROLLERS_OF_A_NODE 3
#define READS_AND_WRITES 0x12

struct controller {
	/* A page, so that an address leads back here. */
	u32 registers[PAGE_OF_REGISTERS / sizeof(u32)];
	u64 lines_seen;
	int cpu; /* the first of its node */
	unsigned int share_pct;
	struct resource resource;
};

static u32 controller_read(const void __iomem *address);
static void controller_write(u32 value, void __iomem *address);

static void __iomem *controller_map(struct platform_device *device, struct resource **resource)
{
	struct controller *controller = *(struct controller **)dev_get_platdata(&device->dev);

	*resource = &controller->resource;
	return (void __iomem *)controller->registers;
}

#undef readl
#undef writel
#undef module_init
#undef module_exit
#undef pr_fmt

#define readl(address) controller_read(address)
#define writel(value, address) controller_write(value, address)
#define devm_platform_get_and_ioremap_resource(device, index, resource)                            \
	controller_map(device, resource)
#define platform_get_irq(device, index) 0
#define request_irq(irq, handler, flags, name, argument) ((void)(handler), 0)
#define free_irq(irq, argument)
#define irq_set_affinity(irq, cpus) 0

#define module_init(function) static int (*const start_driver)(void) __initconst = function
#define module_exit(function) static void (*const stop_driver)(void) __exitdata __used = function

#include "arm_dmc620_pmu.c"

/* Adds the lines since the last access to each counter that is set to count them. */
static void catch_up(const void __iomem *address)
{
	static const u32 each_line[FLOW_COUNT] = { ACCESSES(1) };
	struct controller *controller = (void *)ALIGN_DOWN((uintptr_t)address, PAGE_OF_REGISTERS);
	const u32 wanted = DMC620_PMU_COUNTERn_CONTROL_ENABLE |
			   FIELD_PREP(DMC620_PMU_COUNTERn_CONTROL_EVENT_MUX, READS_AND_WRITES);
	unsigned long flags;
	u64 lines;

	local_irq_save(flags);
	traffic_look();
	lines = traffic_weigh(ONE_DIE, controller->cpu, each_line) * controller->share_pct / 100;
	for (int i = 0; i < DMC620_PMU_CLKDIV2_MAX_COUNTERS; i++) {
		u32 *counter = &controller->registers[DMC620_PMU_COUNTERn_OFFSET(i) / sizeof(u32)];

		if (counter[DMC620_PMU_COUNTERn_CONTROL / sizeof(u32)] == wanted)
			counter[DMC620_PMU_COUNTERn_VALUE / sizeof(u32)] +=
				lines - controller->lines_seen;
	}
	controller->lines_seen = lines;
	local_irq_restore(flags);
}

static u32 controller_read(const void __iomem *address)
{
	catch_up(address);
	return *(const u32 __force *)address;
}

static void controller_write(u32 value, void __iomem *address)
{
	catch_up(address);
	*(u32 __force *)address = value;
}

/* The driver names each after its address. */
static int __init add_controller(int node, int index)
{
	static const unsigned int shares_pct[CONTROLLERS_OF_A_NODE] = { 60, 30, 10 };
	struct controller *controller =
		kzalloc(roundup_pow_of_two(sizeof(*controller)), GFP_KERNEL);
	struct platform_device *device = platform_device_alloc(DMC620_DRVNAME, PLATFORM_DEVID_AUTO);

	if (!controller || !device)
		return -ENOMEM;
	controller->cpu = cpumask_first(cpumask_of_node(node));
	controller->share_pct = shares_pct[index];
	controller->resource.start = 0x10008c000a00 + node * 0x400000000000 + index * 0x400000;
	set_dev_node(&device->dev, node);
	return platform_device_add_data(device, &controller, sizeof(controller))
		       ?: platform_device_add(device);
}

int __init dmc620_start(void)
{
	int node, rc = start_driver();

	for_each_node_with_cpus(node) for (int index = 0; !rc && index < CONTROLLERS_OF_A_NODE;
					   index++) rc = add_controller(node, index);
	return rc;
}
