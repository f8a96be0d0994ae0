// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/module.h>
#include <linux/perf_event.h>

#include "kernel_version.h"
#include "model_name.h"
#include "models.h"
#include "sysfs_files.h"

/* USR, OS, INT and EN: the x86 drivers set these themselves. */
#define X86_CONTROL_BITS 0x530000

static const struct event_code intel_events[] = {
	{ 0x3c, CORE_CYCLES },
	{ 0xc0, INSTRUCTIONS },
	{ 0x0300, INVARIANT_CYCLES },
	{},
};

/* clang-format off */
#define SPR_OFFCORE(quantity, mask) { 0x012a, quantity, mask }, { 0x012b, quantity, mask }
/* clang-format on */

static const struct event_code spr_offcore_events[] = {
	SPR_OFFCORE(LOADS_OWN_NODE, 0x104000001),
	SPR_OFFCORE(LOADS_SIBLING_NODE, 0x708000001),
	SPR_OFFCORE(LOADS_OTHER_SOCKET, 0x730000001),
	SPR_OFFCORE(LOADS_OTHER_NODE, 0x738000001),
	SPR_OFFCORE(NOTHING, 0x1030000001), /* remote HITM */
	SPR_OFFCORE(NOTHING, 0x830000001),  /* remote clean forward */
	{},
};

static const struct event_code arm_events[] = {
	{ 0x11, CORE_CYCLES },
	{ 0x08, INSTRUCTIONS },
	{ 0x31, LOADS_OTHER_NODE },
	{},
};

/* clang-format off */
static const struct attribute_group *spr_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("event", "config:0-7"),
		  TEXT_FILE("umask", "config:8-15"),
		  TEXT_FILE("offcore_rsp", "config1:0-63")),
	DIRECTORY("events",
		  TEXT_FILE("cpu-cycles", "event=0x3c"),
		  TEXT_FILE("instructions", "event=0xc0"),
		  TEXT_FILE("ref-cycles", "event=0x00,umask=0x03")),
	DIRECTORY("caps", TEXT_FILE("max_precise", "0")),
	NULL,
};

static const struct attribute_group *arm_sysfs[] = {
	DIRECTORY(NULL, ALL_CPUS_FILE("cpus")),
	DIRECTORY("format", TEXT_FILE("event", "config:0-15")),
	DIRECTORY("events",
		  TEXT_FILE("cpu_cycles", "event=0x0011"),
		  TEXT_FILE("inst_retired", "event=0x0008"),
		  TEXT_FILE("remote_access", "event=0x0031")),
	NULL,
};

#define ARM_PMU(id) \
	.name = id, .pmu_name = "armv8_pmuv3_0", .pmu_type = DYNAMIC_PMU_TYPE, \
	.pmu_capabilities = KERNEL_AT_LEAST(6, 12) ? PERF_PMU_CAP_EXTENDED_HW_TYPE : 0, \
	.sysfs = arm_sysfs, .events = { arm_events }, .general_counters = 6
/* clang-format on */

static const struct model models[] = {
	{
		.name = "spr",
		.pmu_name = "cpu",
		.pmu_type = PERF_TYPE_RAW,
		.ignored_config_bits = X86_CONTROL_BITS,
		.sysfs = spr_sysfs,
		.events = { intel_events, spr_offcore_events },
		.has_generic_ref_cycles = true,
		.offcore_registers = 2,
		.general_counters = 8,
		.has_fixed_counters = true,
	},
	{ ARM_PMU("kunpeng") },
	{ ARM_PMU("neoverse") },
};

const struct model *model_chosen(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, model_name))
			return &models[i];
	pr_err("fakepmu: no stand-in for the model '%s'\n", model_name);
	return NULL;
}

const struct event_code *model_find_event(const struct model *model, u64 config, u64 config1)
{
	const struct event_code *code;
	int i;

	config &= ~model->ignored_config_bits;
	for (i = 0; i < MAX_EVENT_TABLES && model->events[i]; i++)
		for (code = model->events[i]; code->config; code++)
			if (code->config == config &&
			    (!code->offcore_mask || code->offcore_mask == config1))
				return code;
	return NULL;
}
