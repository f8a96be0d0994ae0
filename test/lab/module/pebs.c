// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include "pebs.h"

#define AUXILIARY_EVENT 0x8203
#define EVENT_AND_UMASK 0xffff
#define LDLAT_MASK 0xffff
#define NEEDS_COUNTER_0 3 /* as precise_ip */
/* What an instruction takes beyond its access. */
#define PIPELINE_CYCLES 10

#define HIT                                                                                        \
	(PERF_MEM_S(LVL, HIT) | PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, L2))
#define LOAD_HIT (PERF_MEM_S(OP, LOAD) | HIT)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

#define L1_STORE                                                                                   \
	(PERF_MEM_S(OP, STORE) | HIT | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1) |              \
	 PERF_MEM_S(SNOOP, NONE))
#define LOCAL_DRAM                                                                                 \
	(LOAD_HIT | PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(SNOOP, HIT))
#define LOCAL_HITM                                                                                 \
	(LOAD_HIT | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) | PERF_MEM_S(SNOOP, HITM))
/* Since Skylake, a remote source has a level number but no level flag. */
#define REMOTE_DRAM (LOAD_HIT | REMOTE | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(SNOOP, NONE))
#define REMOTE_HITM (LOAD_HIT | REMOTE | PERF_MEM_S(LVLNUM, ANY_CACHE) | PERF_MEM_S(SNOOP, HITM))

/* The second index is batch.remote. */
static const u64 data_sources[BATCH_KIND_COUNT][2] = {
	[DRAM_LOADS] = { LOCAL_DRAM, REMOTE_DRAM },
	[STORES] = { L1_STORE, L1_STORE },
	[HITM_LOADS] = { LOCAL_HITM, REMOTE_HITM },
};

static bool has_auxiliary_leader(const struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;

	return leader->pmu == event->pmu &&
	       (leader->attr.config & EVENT_AND_UMASK) == AUXILIARY_EVENT;
}

int pebs_check_event(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip && !attr->sample_period)
		return -EINVAL;
	if (event->hw.config != ALL_LOADS)
		return 0;
	if ((attr->sample_type & PERF_SAMPLE_DATA_SRC) && !has_auxiliary_leader(event))
		return -ENODATA;
	/* Counter 0 cannot measure load latency. */
	return attr->precise_ip == NEEDS_COUNTER_0 ? -EINVAL : 0;
}

bool pebs_ignores(const struct perf_event *event, const struct batch *batch)
{
	return event->hw.config == ALL_LOADS &&
	       batch_latency(batch) <= (event->attr.config1 & LDLAT_MASK);
}

/* As with the real driver, the kernel finds the physical address from the virtual one. */
static void describe_access(struct perf_sample_data *data, const struct perf_event *event,
			    const struct batch *batch)
{
	unsigned int latency = batch_latency(batch);

	data->addr = batch->address;
	data->data_src.val = data_sources[batch->kind][batch->remote];
	data->sample_flags |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	sampling_set_weight(data, event, latency, latency + PIPELINE_CYCLES);
}

int pebs_write_sample(struct perf_event *event, struct perf_sample_data *data,
		      const struct activity *activity)
{
	if (event->hw.config == ALL_LOADS || event->hw.config == ALL_STORES)
		describe_access(data, event, &activity->batch);
	return sampling_write_exact(event, data, activity);
}
