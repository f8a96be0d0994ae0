// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/panic.h>
#include <linux/string.h>

#include "model_name.h"
#include "x86_models.h"

static const struct offcore_mask nehalem_masks[] = {
	{ 0x4001, LOADS_OWN_NODE },
	{ 0x2001, LOADS_OTHER_NODE },
	{},
};

static const struct offcore_mask skylake_masks[] = {
	{ 0x604000001, LOADS_OWN_NODE },
	{ 0x63b800001, LOADS_OTHER_NODE },
	{},
};

static const struct offcore_mask icelake_masks[] = {
	{ 0x104000001, LOADS_OWN_NODE },
	{ 0x708000001, LOADS_SIBLING_NODE },
	{ 0x730000001, LOADS_OTHER_SOCKET },
	{ 0x738000001, LOADS_OTHER_NODE },
	{},
};

/* A client has one node. */
static const struct offcore_mask client_masks[] = {
	{ 0x184000001, LOADS_OWN_NODE },
	{},
};

/* clang-format off */
#define AMD(id) .name = id, .vendor = &amd_registers, .counters = 6
#define INTEL(id, general_counters, version, format, masks) \
	.name = id, .vendor = &intel_registers, .counters = general_counters, \
	.perfmon_version = version, .pebs_format = format, .offcore_masks = masks
#define SKYLAKE_SOURCES .sources = { 0x07, 0x0d }
#define GOLDEN_COVE SKYLAKE_SOURCES, .has_instruction_latency = true

static const struct x86_model models[] = {
	{ AMD("zen3") },
	{ AMD("zen4"), .is_zen4_or_later = true, .has_zen4_fabric = true },
	{ AMD("zen5"), .is_zen4_or_later = true },
	{ INTEL("nehalem", 4, 3, 1, nehalem_masks), .sources = { 0x06, 0x09 } },
	{ INTEL("skx", 4, 4, 3, skylake_masks), SKYLAKE_SOURCES },
	{ INTEL("icx", 8, 5, 4, icelake_masks), SKYLAKE_SOURCES },
	{ INTEL("spr", 8, 5, 4, icelake_masks), GOLDEN_COVE },
	{ INTEL("gnr", 8, 5, 5, icelake_masks), GOLDEN_COVE },
	{ INTEL("adl", 6, 5, 4, client_masks), GOLDEN_COVE, .is_hybrid = true,
	  .atom_sources = { 0x06 } },
};
/* clang-format on */

const struct x86_model *cpu_model(void)
{
	static const struct x86_model *chosen;

	for (int i = 0; !chosen && i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, model_name))
			chosen = &models[i];
	if (!chosen)
		panic("fakepmu: no registers are modelled for '%s'", model_name);
	return chosen;
}
