/* One sampled memory access, the same whichever hardware took it. */
#ifndef NUMATOP_PERF_MEMORY_H
#define NUMATOP_PERF_MEMORY_H
#include "perf/record.h"

/* Where the data came from. */
enum memory_level {
	LEVEL_UNKNOWN,
	LEVEL_L1,
	LEVEL_LFB, /* it joined a miss that was under way, so its latency can be memory's */
	LEVEL_L2,
	LEVEL_L3, /* or any other cache in this node */
	LEVEL_LOCAL_DRAM,
	LEVEL_REMOTE_DRAM,
	LEVEL_REMOTE_CACHE,
	LEVEL_PMEM,
	LEVEL_CXL,
	LEVEL_IO,
	LEVELS
};

/* What a sampler can tell of loads that find their line modified. Recordings hold these numbers. */
enum hitm_detection {
	HITM_EXACT,
	HITM_AS_PEER, /* it tells that another core's cache served a load, but not the line's state
		       */
	HITM_UNKNOWN,
	HITM_DETECTIONS
};

struct memory_access {
	uint64_t address, physical; /* 0 if unknown */
	uint32_t latency;	    /* in cycles; 0 if unknown */
	enum memory_level level;
	bool is_store;
	bool is_locked;	    /* an atomic, which writes even if it counts as a load */
	bool is_hitm;	    /* the line was modified in another CPU's cache, or see HITM_AS_PEER */
	bool is_remote;	    /* the hardware says that another node served it */
	bool may_be_remote; /* it does not say so, but cannot be relied on to */
	bool may_be_peer;   /* another chip served it, perhaps from a cache and modified */
};

/* Takes the operation and level from a perf_mem_data_src. False if it is no memory access. */
bool memory_access_classify(struct memory_access *access, uint64_t data_source, bool is_amd);
/* The same, with the other fields that the kernel fills in. */
bool memory_access_from_sample(struct memory_access *access, const struct sample_fields *sample,
			       bool is_amd);

static inline bool address_is_kernel(uint64_t address)
{
	return address >> 63;
}

static inline bool level_is_memory(enum memory_level level)
{
	return level == LEVEL_LOCAL_DRAM || level == LEVEL_REMOTE_DRAM || level == LEVEL_PMEM ||
	       level == LEVEL_CXL;
}
#endif
