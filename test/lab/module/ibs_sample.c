// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/module.h>

#include "ibs_sample.h"
#include "kernel_version.h"

#define CONTROL_ENABLED BIT_ULL(17)
#define CONTROL_VALID BIT_ULL(18)
#define DATA_TAG_TO_RETIRE_SHIFT 16
#define DATA2_REMOTE BIT_ULL(4)
#define DATA3_LOAD BIT_ULL(0)
#define DATA3_STORE BIT_ULL(1)
#define DATA3_L1_MISS BIT_ULL(7)
#define DATA3_VIRTUAL_VALID BIT_ULL(17)
#define DATA3_PHYSICAL_VALID BIT_ULL(18)
#define DATA3_L2_MISS BIT_ULL(20)
#define DATA3_LATENCY_SHIFT 32
/* What an op takes from tag to retirement, beyond a miss. */
#define PIPELINE_CYCLES 10

/* The values of DATA2's source field. Its hit-state bit stays 0, which means modified. */
enum source {
	NO_SOURCE = 0,
	CACHE_IN_NODE = 2,
	DRAM = 3,
	ZEN3_CACHE_IN_OTHER_NODE = 4,
	ZEN4_CACHE_IN_OTHER_NODE = 5,
};

/* What PERF_SAMPLE_RAW holds after its size. */
struct registers {
	u32 caps;
	u64 control, rip, data, data2, data3, address, physical_address, branch_target;
} __packed;

static bool ibs_decodes = true;
module_param(ibs_decodes, bool, 0644);
MODULE_PARM_DESC(ibs_decodes, "Fill in the address, data source and weight of IBS samples");

static unsigned int miss_latency(const struct batch *batch)
{
	return batch->accesses && batch->kind != STORES ? batch_latency(batch) : 0;
}

static enum source find_source(const struct batch *batch, bool zen4)
{
	if (batch->kind == STORES)
		return NO_SOURCE;
	if (batch->kind == DRAM_LOADS)
		return DRAM;
	if (!batch->remote)
		return CACHE_IN_NODE;
	return zen4 ? ZEN4_CACHE_IN_OTHER_NODE : ZEN3_CACHE_IN_OTHER_NODE;
}

/* Stores miss too, so that it is plausible for them to pass l3missonly. */
static void record_access(struct registers *registers, const struct batch *batch)
{
	registers->data2 = find_source(batch, registers->caps & IBS_HAS_ZEN4_EXTENSIONS);
	if (batch->remote && batch->kind != STORES)
		registers->data2 |= DATA2_REMOTE;
	registers->data3 = (batch->kind == STORES ? DATA3_STORE : DATA3_LOAD) | DATA3_L1_MISS |
			   DATA3_L2_MISS | DATA3_VIRTUAL_VALID | DATA3_PHYSICAL_VALID |
			   (u64)miss_latency(batch) << DATA3_LATENCY_SHIFT;
	registers->address = batch->address;
	registers->physical_address = batch->physical_address;
}

static struct registers read_registers(const struct perf_event *event,
				       const struct activity *activity)
{
	struct registers registers = {
		.caps = event->hw.config_base,
		.control = event->hw.config | CONTROL_ENABLED | CONTROL_VALID,
		.rip = instruction_pointer(activity->regs),
		.data = (miss_latency(&activity->batch) + PIPELINE_CYCLES)
			<< DATA_TAG_TO_RETIRE_SHIFT,
	};

	if (activity->batch.accesses)
		record_access(&registers, &activity->batch);
	return registers;
}

static u64 level_flags(const struct batch *batch, bool zen4)
{
	if (batch->kind == DRAM_LOADS)
		return batch->remote ? PERF_MEM_S(LVL, REM_RAM1) : PERF_MEM_S(LVL, LOC_RAM);
	if (batch->remote)
		return PERF_MEM_S(LVL, REM_CCE2);
	/* Zen 3 cannot tell its own L3 from another in the node. */
	return PERF_MEM_S(LVL, REM_CCE1) | (zen4 ? 0 : PERF_MEM_S(LVL, L3));
}

static u64 level_number_and_hops(const struct batch *batch, bool zen4)
{
	u64 number =
		batch->kind == DRAM_LOADS ? PERF_MEM_S(LVLNUM, RAM) : PERF_MEM_S(LVLNUM, ANY_CACHE);

	if (!KERNEL_AT_LEAST(6, 12))
		return PERF_MEM_S(LVLNUM, NA);
	if (batch->remote)
		return number | PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, 1);
	if (batch->kind == DRAM_LOADS)
		return number;
	/* The driver does call another core complex of the same node remote. */
	return number | PERF_MEM_S(HOPS, 0) | (zen4 ? PERF_MEM_S(REMOTE, REMOTE) : 0);
}

static u64 data_source(const struct batch *batch, bool zen4)
{
	const u64 common = PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, HIT) | PERF_MEM_S(LOCK, NA);
	bool shows_hitm = zen4 && batch->kind == HITM_LOADS;

	if (batch->kind == STORES)
		return common | PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, NA) |
		       PERF_MEM_S(LVLNUM, NA) | PERF_MEM_S(SNOOP, NA);
	return common | PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | level_flags(batch, zen4) |
	       level_number_and_hops(batch, zen4) |
	       (shows_hitm ? PERF_MEM_S(SNOOP, HITM) : PERF_MEM_S(SNOOP, NA));
}

static void describe_access(struct perf_sample_data *data, const struct perf_event *event,
			    const struct batch *batch)
{
	unsigned int latency = miss_latency(batch);

	data->addr = batch->address;
	data->phys_addr = batch->physical_address;
	data->data_src.val = data_source(batch, event->hw.config_base & IBS_HAS_ZEN4_EXTENSIONS);
	data->sample_flags |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC;
	if (latency)
		sampling_set_weight(data, event, latency, latency + PIPELINE_CYCLES);
}

static void attach_raw(struct perf_sample_data *data, struct perf_event *event,
		       struct perf_raw_record *raw)
{
#if KERNEL_AT_LEAST(6, 12)
	perf_sample_save_raw_data(data, event, raw);
#else
	data->raw = raw;
	data->sample_flags |= PERF_SAMPLE_RAW;
#endif
}

int ibs_write_sample(struct perf_event *event, struct perf_sample_data *data,
		     const struct activity *activity)
{
	struct registers registers = read_registers(event, activity);
	struct perf_raw_record raw = { .frag = { .data = &registers, .size = sizeof(registers) } };

	if (event->attr.sample_type & PERF_SAMPLE_RAW)
		attach_raw(data, event, &raw);
	/* The kernel gives the fields that are left out 0 or N/A. */
	if (activity->batch.accesses && READ_ONCE(ibs_decodes))
		describe_access(data, event, &activity->batch);
	return sampling_write_exact(event, data, activity);
}
