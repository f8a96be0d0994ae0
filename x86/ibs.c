/* AMD IBS op: any operation is tagged, and its registers tell whether it touched memory. */
#include "platform/sampler.h"

#include "base/util.h"
#include <string.h>

#define BIT(word, position) ((word) >> (position)&1)
enum {
	MIN_LDLAT = 128,
	MAX_LDLAT = 2048
};

enum {
	CAPS_ZEN4_SOURCES = 11
};
enum {
	DATA2_REMOTE = 4,
	DATA2_NOT_MODIFIED = 5
};
enum {
	DATA3_LOAD = 0,
	DATA3_STORE = 1,
	DATA3_L1_MISS = 7,
	DATA3_UNCACHEABLE = 14,
	DATA3_LOCKED = 15,
	DATA3_JOINED_MISS = 16,
	DATA3_ADDRESS_VALID = 17,
	DATA3_PHYSICAL_VALID = 18,
	DATA3_L2_MISS = 20,
	DATA3_SOFTWARE_PREFETCH = 21,
	DATA3_LATENCY = 32,
};

struct __attribute__((packed)) registers {
	uint32_t caps;
	uint64_t control, rip, data, data2, data3, address, physical;
};

bool ibs_has_erratum_1293(const struct cpu_identity *cpu)
{
	return cpu->family == 0x19 && cpu->model <= 0x0f;
}

/* A core can run 20 billion operations in a second, and miss the L3 cache in 600 million. */
static const struct sampler_event any_op = { .first_period = 1 << 23,
					     .shortest_period = 1 << 17,
					     .is_diluted = true };
static const struct sampler_event l3_misses = { .first_period = 1 << 18, .shortest_period = 1008 };
/* By cycles, since a core that waits for a contended line runs few operations. */
static const struct sampler_event any_cycle = { .purpose = PURPOSE_LINES,
						.first_period = 1 << 21,
						.shortest_period = 1 << 21 };

static void add_event(struct sampler_plan *plan, struct sampler_event event, uint32_t type,
		      const uint64_t configs[3])
{
	event.code = (struct event_code){ type, configs[0], configs[1], configs[2] };
	plan->events[plan->event_count++] = event;
}

static int plan_ibs(struct sampler_plan *plan, const struct sampler_context *context)
{
	const struct sysroot *root = context->root;
	uint64_t configs[3] = { 0 }, unfiltered[3];
	struct pmu pmu;

	if (pmu_read(&pmu, root, "ibs_op") < 0)
		return -ENODEV;
	plan->cannot_exclude_kernel =
		!context->is_user_only || pmu_set_field(&pmu, root, "swfilt", 1, configs) < 0;
	memcpy(unfiltered, configs, sizeof(configs));
	/* Each is left out where format/ lacks it. Counting cycles would favour slow operations. */
	pmu_set_field(&pmu, root, "cnt_ctl", 1, configs);
	plan->only_l3_misses = !pmu_set_field(&pmu, root, "l3missonly", 1, configs);
	if (context->min_latency >= MIN_LDLAT && pmu_lists(&pmu, root, "caps", "ldlat"))
		pmu_set_field(&pmu, root, "ldlat",
			      MIN(context->min_latency, MAX_LDLAT) / MIN_LDLAT * MIN_LDLAT,
			      configs);
	add_event(plan, plan->only_l3_misses ? l3_misses : any_op, pmu.type, configs);
	/* A line that bounces within one core complex never misses the L3 cache. */
	if (plan->only_l3_misses && context->wants_lines)
		add_event(plan, any_cycle, pmu.type, unfiltered);
	plan->has_erratum_1293 = ibs_has_erratum_1293(context->cpu);
	array_free(&pmu.cpus);
	return 0;
}

static enum memory_level level_of_source(const struct registers *registers)
{
	static const enum memory_level before_zen4[8] = {
		[2] = LEVEL_L3,
		[3] = LEVEL_LOCAL_DRAM,
		[4] = LEVEL_REMOTE_CACHE,
		[7] = LEVEL_IO,
	};
	/* 12 is the memory of a peer such as an accelerator. */
	static const enum memory_level from_zen4[32] = {
		[1] = LEVEL_L3,	  [2] = LEVEL_L3, [3] = LEVEL_LOCAL_DRAM, [5] = LEVEL_REMOTE_CACHE,
		[6] = LEVEL_PMEM, [7] = LEVEL_IO, [8] = LEVEL_CXL,	  [12] = LEVEL_IO,
	};
	uint64_t source = registers->data2 & 7;

	if (BIT(registers->caps, CAPS_ZEN4_SOURCES))
		return from_zen4[source | (registers->data2 >> 6 & 3) << 3];
	return before_zen4[source];
}

static enum memory_level level_of(const struct registers *registers, bool distrusts_l2)
{
	uint64_t data3 = registers->data3;
	enum memory_level level = LEVEL_UNKNOWN;

	if (BIT(data3, DATA3_UNCACHEABLE))
		return LEVEL_IO;
	if (!BIT(data3, DATA3_L1_MISS))
		return LEVEL_L1;
	if (!distrusts_l2 && !BIT(data3, DATA3_L2_MISS))
		return LEVEL_L2;
	/* The kernel takes the source only of loads, but from Zen 4 on a store has one too. */
	if (!distrusts_l2 && (BIT(data3, DATA3_LOAD) || BIT(registers->caps, CAPS_ZEN4_SOURCES)))
		level = level_of_source(registers);
	return !level && BIT(data3, DATA3_JOINED_MISS) ? LEVEL_LFB : level;
}

static bool decode_registers(const struct sampler_plan *plan, const struct registers *registers,
			     struct memory_access *access)
{
	uint64_t data3 = registers->data3;
	bool distrusts_l2 = plan->has_erratum_1293 &&
			    (BIT(data3, DATA3_JOINED_MISS) || BIT(data3, DATA3_SOFTWARE_PREFETCH));
	enum memory_level level = level_of(registers, distrusts_l2);
	bool is_load = BIT(data3, DATA3_LOAD),
	     is_tiered = level == LEVEL_PMEM || level == LEVEL_CXL;
	bool is_far =
		(level == LEVEL_LOCAL_DRAM || is_tiered) && BIT(registers->data2, DATA2_REMOTE);
	/* Before Zen 4, only a cache of this node has one. */
	bool has_hit_state = plan->hitm == HITM_EXACT &&
			     (level == LEVEL_L3 || (level == LEVEL_REMOTE_CACHE &&
						    BIT(registers->caps, CAPS_ZEN4_SOURCES)));

	*access = (struct memory_access){
		.address = BIT(data3, DATA3_ADDRESS_VALID) ? registers->address : 0,
		.physical = BIT(data3, DATA3_PHYSICAL_VALID) ? registers->physical : 0,
		.latency =
			is_load && BIT(data3, DATA3_L1_MISS) ? data3 >> DATA3_LATENCY & 0xffff : 0,
		.level = is_far && !is_tiered ? LEVEL_REMOTE_DRAM : level,
		.is_store = !is_load,
		.is_locked = BIT(data3, DATA3_LOCKED),
		.is_hitm = is_load && has_hit_state && !BIT(registers->data2, DATA2_NOT_MODIFIED),
		.is_remote = is_far || level == LEVEL_REMOTE_CACHE,
		.may_be_remote = is_tiered,
	};
	return is_load || BIT(data3, DATA3_STORE);
}

static bool decode_ibs(const struct sampler_plan *plan, const struct sample_fields *sample,
		       struct memory_access *access)
{
	struct registers registers;
	bool is_access = memory_access_from_sample(access, sample, true);

	/* Kernels before 6.1 leave the data source empty, and all leave out that of a store. */
	if ((is_access && !(access->is_store && access->level == LEVEL_UNKNOWN)) ||
	    sample->raw_size < sizeof(registers))
		return is_access;
	memcpy(&registers, sample->raw, sizeof(registers));
	return decode_registers(plan, &registers, access);
}

static enum hitm_detection hitm_detection(const struct platform *platform)
{
	return platform->ibs_lacks_hit_state ? HITM_UNKNOWN : HITM_EXACT;
}

const struct sampler ibs_sampler = {
	.name = "IBS",
	.plan = plan_ibs,
	.decode = decode_ibs,
	.hitm_detection = hitm_detection,
	.sample_type =
		PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	.period_step = 16,
	.mistakes_guests = true,
};
