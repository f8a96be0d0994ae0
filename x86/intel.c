/*
 * Intel. LMA and RMA are one offcore response event with two masks, which select demand data
 * reads. The kernel moves the second to the other offcore register by itself.
 */
#include "tables.h"

/* clang-format off */
#define INTEL(id, name, general_counters) \
	.arch = &x86_arch, .uarch = (id), .title = (name), .vendor = VENDOR_INTEL, \
	.counters = (general_counters), .has_fixed_counters = true, \
	.events[ROLE_CYCLES]       = { "CPU_CLK_UNHALTED.THREAD", 0x3c }, \
	.events[ROLE_INSTRUCTIONS] = { "INST_RETIRED.ANY", 0xc0 }, \
	.events[ROLE_REF_CYCLES]   = { "CPU_CLK_UNHALTED.REF_TSC", 0x300 }
#define OFFCORE(config, local_mask, remote_mask) \
	.events[ROLE_LMA] = { "OCR.DEMAND_DATA_RD.LOCAL_DRAM", config, local_mask }, \
	.events[ROLE_RMA] = { "OCR.DEMAND_DATA_RD.REMOTE_DRAM", config, remote_mask }
#define SUB_NUMA(config) \
	.events[ROLE_RMA_SNC] = { "OCR.DEMAND_DATA_RD.REMOTE_DRAM|SNC_DRAM", config, 0x738000001 }
#define ANY_DRAM(role, its_pmu, config) \
	.events[role] = { "OCR.DEMAND_DATA_RD.DRAM", config, 0x184000001, .pmu = (its_pmu) }
#define MODEL(model) { 6, model, model }

const struct platform intel_platforms[] = {
	{ INTEL("nehalemep", "Intel Nehalem-EP", 4), OFFCORE(0x01b7, 0x4001, 0x2001),
	  .matches = { MODEL(0x1a), MODEL(0x1e), MODEL(0x1f) }, .alternates_lma_and_rma = true },
	{ INTEL("nehalemex", "Intel Nehalem-EX", 4), OFFCORE(0x01b7, 0x4001, 0x2001),
	  .matches = { MODEL(0x2e) }, .alternates_lma_and_rma = true },
	{ INTEL("westmereep-dp", "Intel Westmere-EP", 4), OFFCORE(0x01b7, 0x5001, 0x2001),
	  .matches = { MODEL(0x2c) },
	  .caveat = "LMA includes hits in the other socket's cache" },
	{ INTEL("westmereex", "Intel Westmere-EX", 4), OFFCORE(0x01b7, 0x4001, 0x2001),
	  .matches = { MODEL(0x2f) } },
	{ INTEL("jaketown", "Intel Sandy Bridge-EP", 4), OFFCORE(0x01b7, 0x600400001, 0x67f800001),
	  .matches = { MODEL(0x2d) } },
	{ INTEL("ivytown", "Intel Ivy Bridge-EP", 4), OFFCORE(0x01b7, 0x600400001, 0x67f800001),
	  .matches = { MODEL(0x3e) } },
	{ INTEL("haswellx", "Intel Haswell-EP", 4), OFFCORE(0x01b7, 0x600400001, 0x63f800001),
	  .matches = { MODEL(0x3f) } },
	{ INTEL("broadwellx", "Intel Broadwell-EP", 4), OFFCORE(0x01b7, 0x604000001, 0x63bc00001),
	  .matches = { MODEL(0x4f) } },
	/* perf's table for it has no offcore masks. */
	{ INTEL("broadwellde", "Intel Broadwell-DE", 4), .matches = { MODEL(0x56) },
	  .events[ROLE_LMA] = { "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM", 0x01d3 },
	  .events[ROLE_RMA] = { "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM", 0x04d3 },
	  .caveat = "Intel lists errata for the events of RMA and LMA" },
	{ INTEL("skylakex", "Intel Skylake-SP", 4), OFFCORE(0x01b7, 0x604000001, 0x63b800001),
	  .matches = { { 6, 0x55, 0x55, 0x0, 0x4 } } },
	{ INTEL("cascadelakex", "Intel Cascade Lake", 4), OFFCORE(0x01b7, 0x604000001, 0x63b800001),
	  .matches = { { 6, 0x55, 0x55, 0x5, 0xf } } },
	{ INTEL("icelakex", "Intel Ice Lake-SP", 8), OFFCORE(0x01b7, 0x104000001, 0x730000001),
	  SUB_NUMA(0x01b7), .matches = { MODEL(0x6a), MODEL(0x6c) } },
	{ INTEL("sapphirerapids", "Intel Sapphire Rapids", 8), OFFCORE(0x012a, 0x104000001, 0x730000001),
	  SUB_NUMA(0x012a), .matches = { MODEL(0x8f) } },
	{ INTEL("emeraldrapids", "Intel Emerald Rapids", 8), OFFCORE(0x012a, 0x104000001, 0x730000001),
	  SUB_NUMA(0x012a), .matches = { MODEL(0xcf) } },
	{ INTEL("graniterapids", "Intel Granite Rapids", 8), OFFCORE(0x012a, 0x104000001, 0x730000001),
	  .matches = { MODEL(0xad), MODEL(0xae) } },
	{ INTEL("sierraforest", "Intel Sierra Forest", 8), OFFCORE(0x01b7, 0x184000001, 0x730000001),
	  .matches = { MODEL(0xaf) } },
	{ INTEL("clearwaterforest", "Intel Clearwater Forest", 8), OFFCORE(0x01b7, 0x784000001, 0x730000001),
	  .matches = { MODEL(0xdd) } },
	{ INTEL("diamondrapids", "Intel Diamond Rapids", 8), .matches = { { 0x13, 0x01, 0x01 } },
	  .why_no_accesses = "Diamond Rapids counts by regions of memory, which its firmware "
			     "numbers, and numatop cannot tell which are local" },
	{ INTEL("alderlake", "Intel Alder or Raptor Lake", 6), ANY_DRAM(ROLE_LMA_CORE, "cpu_core", 0x012a),
	  .matches = { MODEL(0x97), MODEL(0x9a), MODEL(0xb7), MODEL(0xba), MODEL(0xbf) },
	  .caveat = "LMA is counted on the performance cores only" },
	{ INTEL("meteorlake", "Intel Meteor Lake", 8), ANY_DRAM(ROLE_LMA_CORE, "cpu_core", 0x012a),
	  ANY_DRAM(ROLE_LMA_ATOM, "cpu_atom", 0x01b7), .matches = { MODEL(0xaa), MODEL(0xac) } },
	{ 0 },
};
