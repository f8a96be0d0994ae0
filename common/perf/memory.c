/*
 * The kernel has two schemes for a data source, flags and a number, and drivers fill in one, the
 * other or both. The order of the tests below is what makes them agree.
 */
#include "perf/memory.h"

#include "base/util.h"

/* Spelled out, because older kernel headers lack some. */
enum {
	NUMBER_L1 = 1,
	NUMBER_L2,
	NUMBER_L3,
	NUMBER_L4,
	NUMBER_L2_MISS_BUFFER,
	NUMBER_MEMORY_SIDE_CACHE,
	NUMBER_UNCACHED = 8,
	NUMBER_CXL,
	NUMBER_IO,
	NUMBER_ANY_CACHE,
	NUMBER_LFB,
	NUMBER_RAM,
	NUMBER_PMEM
};
enum {
	HOPS_SAME_NODE = 1,
	SNOOP_FORWARD = 1
};

struct data_source {
	unsigned int flags, number, hops;
	bool is_remote, was_snooped;
};

static enum memory_level level_beyond_caches(const struct data_source *source)
{
	if (source->number == NUMBER_CXL || source->number == NUMBER_PMEM)
		return source->number == NUMBER_CXL ? LEVEL_CXL : LEVEL_PMEM;
	if (source->flags & (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2))
		return LEVEL_REMOTE_DRAM;
	if (source->number == NUMBER_RAM && source->is_remote)
		return source->was_snooped ? LEVEL_REMOTE_CACHE : LEVEL_REMOTE_DRAM;
	if (source->flags & PERF_MEM_LVL_LOC_RAM || source->number == NUMBER_RAM)
		return LEVEL_LOCAL_DRAM;
	if (source->flags & (PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC) || source->number == NUMBER_IO ||
	    source->number == NUMBER_UNCACHED)
		return LEVEL_IO;
	return LEVEL_UNKNOWN;
}

static enum memory_level cache_level(const struct data_source *source)
{
	bool names_a_cache = (source->number >= NUMBER_L1 && source->number <= NUMBER_L4) ||
			     source->number == NUMBER_ANY_CACHE;

	/* Zen 4 sets the remote bit for another core complex of the same node. */
	if (source->hops == HOPS_SAME_NODE)
		return LEVEL_L3;
	if (source->flags & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) ||
	    (source->is_remote && names_a_cache))
		return LEVEL_REMOTE_CACHE;
	if (source->flags & PERF_MEM_LVL_MISS)
		return LEVEL_UNKNOWN;
	if (source->flags & PERF_MEM_LVL_LFB || source->number == NUMBER_LFB)
		return LEVEL_LFB;
	if (source->flags & PERF_MEM_LVL_L1 || source->number == NUMBER_L1)
		return LEVEL_L1;
	if (source->flags & PERF_MEM_LVL_L2 || source->number == NUMBER_L2 ||
	    source->number == NUMBER_L2_MISS_BUFFER)
		return LEVEL_L2;
	if (source->flags & PERF_MEM_LVL_L3 || source->number == NUMBER_L3 ||
	    source->number == NUMBER_L4 || source->number == NUMBER_MEMORY_SIDE_CACHE)
		return LEVEL_L3;
	return LEVEL_UNKNOWN;
}

bool memory_access_classify(struct memory_access *access, uint64_t data_source, bool is_amd)
{
	bool is_hitm = data_source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM;
	struct data_source source = {
		.flags = data_source >> PERF_MEM_LVL_SHIFT & 0x3fff,
		.number = data_source >> 33 & 0xf,
		.is_remote = data_source >> 37 & 1,
		.was_snooped = is_hitm || data_source >> 38 & SNOOP_FORWARD,
		.hops = data_source >> 43 & 7,
	};
	enum memory_level level;

	if (!(data_source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
		return false;
	/* AMD's first remote cache is that other core complex too. */
	if (is_amd && source.flags & PERF_MEM_LVL_REM_CCE1)
		source.hops = HOPS_SAME_NODE;
	level = access->level = level_beyond_caches(&source) ?: cache_level(&source);
	access->is_store = !(data_source & PERF_MEM_OP_LOAD);
	access->is_locked = data_source >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED;
	access->is_hitm = is_hitm;
	access->may_be_peer = false;
	access->is_remote = level == LEVEL_REMOTE_DRAM || level == LEVEL_REMOTE_CACHE ||
			    (source.is_remote && (level == LEVEL_PMEM || level == LEVEL_CXL));
	/* Such memory is a node of its own, even in this socket. */
	access->may_be_remote = level == LEVEL_PMEM || level == LEVEL_CXL;
	return true;
}

bool memory_access_from_sample(struct memory_access *access, const struct sample_fields *sample,
			       bool is_amd)
{
	access->address = sample->address;
	access->physical = sample->physical;
	access->latency = (uint32_t)MIN(sample->weight, UINT32_MAX);
	return memory_access_classify(access, sample->data_source, is_amd);
}
