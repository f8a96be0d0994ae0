// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/module.h>
#include <linux/perf_event.h>

#include "ibs.h"
#include "kernel_version.h"
#include "models.h"
#include "spe.h"
#include "sysfs_files.h"

/* USR, OS, INT and EN: the x86 drivers set these themselves. */
#define X86_CONTROL_BITS 0x530000

static char *model_name = "";
module_param_named(model, model_name, charp, 0444);
MODULE_PARM_DESC(model, "zen3, zen4, zen5, nehalem, spr, gnr or kunpeng");

static const struct event_code zen3_events[] = {
	{ 0x76, CORE_CYCLES },
	{ 0xc0, INSTRUCTIONS },
	{ 0x0843, LOADS_OWN_NODE }, /* demand fills */
	{ 0x4043, LOADS_OTHER_NODE },
	{ 0x0844, LOADS_OWN_NODE }, /* any fills */
	{ 0x4044, LOADS_OTHER_NODE },
	{ 0x0444, NOTHING }, /* another cache of this node */
	{ 0x1044, NOTHING }, /* a cache of another node */
	{},
};

static const struct event_code zen4_added_events[] = {
	{ 0x100000120, INVARIANT_CYCLES },
	{ 0x8044, NOTHING }, /* CXL */
	{},
};

static const struct event_code zen5_added_events[] = {
	{ 0x100000865, LOADS_OWN_NODE }, /* L2 fills */
	{ 0x100004065, LOADS_OTHER_NODE },
	{},
};

static const struct event_code intel_events[] = {
	{ 0x3c, CORE_CYCLES },
	{ 0xc0, INSTRUCTIONS },
	{ 0x0300, INVARIANT_CYCLES },
	{},
};

static const struct event_code nehalem_offcore_events[] = {
	{ 0x01b7, LOADS_OWN_NODE, 0x4001 },
	{ 0x01b7, LOADS_OTHER_NODE, 0x2001 },
	{ 0x01b7, NOTHING, 0x0801 }, /* remote HITM */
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

static const struct event_code spr_pebs_events[] = {
	{ 0x01cd, ALL_LOADS },
	{ 0x02cd, ALL_STORES },
	{ 0x8203, NOTHING }, /* the load event's auxiliary leader */
	{},
};

static const struct event_code kunpeng_events[] = {
	{ 0x11, CORE_CYCLES },
	{ 0x08, INSTRUCTIONS },
	{ 0x31, LOADS_OTHER_NODE },
	{},
};

/* clang-format off */
static const struct attribute_group *amd_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("event", "config:0-7,32-35"),
		  TEXT_FILE("umask", "config:8-15")),
	DIRECTORY("events",
		  TEXT_FILE("cpu-cycles", "event=0x76"),
		  TEXT_FILE("instructions", "event=0xc0")),
	DIRECTORY("caps", TEXT_FILE("max_precise", "0")),
	NULL,
};

static const struct attribute_group *nehalem_sysfs[] = {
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

static const struct attribute_group *spr_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("event", "config:0-7"),
		  TEXT_FILE("umask", "config:8-15"),
		  TEXT_FILE("offcore_rsp", "config1:0-63"),
		  TEXT_FILE("ldlat", "config1:0-15")),
	DIRECTORY("events",
		  TEXT_FILE("cpu-cycles", "event=0x3c"),
		  TEXT_FILE("instructions", "event=0xc0"),
		  TEXT_FILE("ref-cycles", "event=0x00,umask=0x03"),
		  TEXT_FILE("mem-loads", "event=0xcd,umask=0x1,ldlat=3"),
		  TEXT_FILE("mem-stores", "event=0xcd,umask=0x2"),
		  TEXT_FILE("mem-loads-aux", "event=0x03,umask=0x82")),
	DIRECTORY("caps", TEXT_FILE("max_precise", "3")),
	NULL,
};

static const struct attribute_group *kunpeng_sysfs[] = {
	DIRECTORY(NULL, ALL_CPUS_FILE("cpus")),
	DIRECTORY("format", TEXT_FILE("event", "config:0-15")),
	DIRECTORY("events",
		  TEXT_FILE("cpu_cycles", "event=0x0011"),
		  TEXT_FILE("inst_retired", "event=0x0008"),
		  TEXT_FILE("remote_access", "event=0x0031")),
	NULL,
};
/* clang-format on */

#define X86_PMU                                                                                    \
	.pmu_name = "cpu", .pmu_type = PERF_TYPE_RAW, .ignored_config_bits = X86_CONTROL_BITS

#define SPR_CORE                                                                                   \
	X86_PMU, .sysfs = spr_sysfs,                                                               \
		 .events = { intel_events, spr_offcore_events, spr_pebs_events },                  \
		 .has_generic_ref_cycles = true, .offcore_registers = 2, .general_counters = 8,    \
		 .has_fixed_counters = true, .has_pebs = true

static const struct model models[] = {
	{
		.name = "zen3",
		X86_PMU,
		.sysfs = amd_sysfs,
		.events = { zen3_events },
		.general_counters = 6,
		.sampler = &ibs_zen3,
		.uncore = zen3_uncore,
	},
	{
		.name = "zen4",
		X86_PMU,
		.sysfs = amd_sysfs,
		.events = { zen3_events, zen4_added_events },
		.has_generic_ref_cycles = KERNEL_AT_LEAST(6, 12),
		.general_counters = 6,
		.sampler = &ibs_zen4,
		.uncore = zen4_uncore,
	},
	{
		.name = "zen5",
		X86_PMU,
		.sysfs = amd_sysfs,
		.events = { zen3_events, zen4_added_events, zen5_added_events },
		.has_generic_ref_cycles = KERNEL_AT_LEAST(6, 12),
		.general_counters = 6,
		.sampler = &ibs_zen5,
		.uncore = zen5_uncore,
	},
	{
		.name = "nehalem",
		X86_PMU,
		.sysfs = nehalem_sysfs,
		.events = { intel_events, nehalem_offcore_events },
		.has_generic_ref_cycles = true,
		.offcore_registers = 1,
		.general_counters = 6,
	},
	{
		.name = "spr",
		SPR_CORE,
		.uncore = spr_uncore,
	},
	{
		.name = "gnr",
		SPR_CORE,
		.uncore = gnr_uncore,
	},
	{
		.name = "kunpeng",
		.pmu_name = "armv8_pmuv3_0",
		.pmu_type = DYNAMIC_PMU_TYPE,
		.pmu_capabilities = KERNEL_AT_LEAST(6, 12) ? PERF_PMU_CAP_EXTENDED_HW_TYPE : 0,
		.sysfs = kunpeng_sysfs,
		.events = { kunpeng_events },
		.general_counters = 6,
		.sampler = &spe_hip08,
		.uncore = kunpeng_uncore,
	},
};

const struct model *model_chosen(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, model_name))
			return &models[i];
	pr_err("fakepmu: unknown model '%s'\n", model_name);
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
