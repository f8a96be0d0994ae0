/*
 * The kernel has two schemes for a data source, flags and a number, and drivers fill in one, the
 * other or both. The order of the rows below is what makes them agree.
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

/*
 * The traits of a data source, as one word. The kernel's flags are its lowest bits. The number sets
 * one of the bits from 16 and, if the source is remote, one of those from 32 too.
 */
#define NUMBER(number) (1ULL << (16 + (number)))
#define REMOTE(numbers) ((numbers) << 16)
#define SNOOPED_REMOTE_RAM (1ULL << 48)
#define SAME_NODE (1ULL << 49)

#define CACHES                                                                                     \
	(NUMBER(NUMBER_L1) | NUMBER(NUMBER_L2) | NUMBER(NUMBER_L3) | NUMBER(NUMBER_L4) |           \
	 NUMBER(NUMBER_ANY_CACHE))

/* The first row that has one of the traits gives the level. The last always does. */
static const struct {
	uint64_t traits;
	enum memory_level level;
} levels[] = {
	{ NUMBER(NUMBER_CXL), LEVEL_CXL },
	{ NUMBER(NUMBER_PMEM), LEVEL_PMEM },
	{ PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, LEVEL_REMOTE_DRAM },
	{ SNOOPED_REMOTE_RAM, LEVEL_REMOTE_CACHE },
	{ REMOTE(NUMBER(NUMBER_RAM)), LEVEL_REMOTE_DRAM },
	{ PERF_MEM_LVL_LOC_RAM | NUMBER(NUMBER_RAM), LEVEL_LOCAL_DRAM },
	{ PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC | NUMBER(NUMBER_IO) | NUMBER(NUMBER_UNCACHED),
	  LEVEL_IO },
	/* Zen 4 sets the remote bit for another core complex of the same node. */
	{ SAME_NODE, LEVEL_L3 },
	{ PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2 | REMOTE(CACHES), LEVEL_REMOTE_CACHE },
	{ PERF_MEM_LVL_MISS, LEVEL_UNKNOWN },
	{ PERF_MEM_LVL_LFB | NUMBER(NUMBER_LFB), LEVEL_LFB },
	{ PERF_MEM_LVL_L1 | NUMBER(NUMBER_L1), LEVEL_L1 },
	{ PERF_MEM_LVL_L2 | NUMBER(NUMBER_L2) | NUMBER(NUMBER_L2_MISS_BUFFER), LEVEL_L2 },
	{ PERF_MEM_LVL_L3 | NUMBER(NUMBER_L3) | NUMBER(NUMBER_L4) |
		  NUMBER(NUMBER_MEMORY_SIDE_CACHE),
	  LEVEL_L3 },
	{ UINT64_MAX, LEVEL_UNKNOWN },
};

/* It tries every row, because no branch predictor can tell where the next sample's data was. */
static enum memory_level level_of(uint64_t traits)
{
	unsigned int rows = 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < COUNT_OF(levels); i++)
		rows |= (unsigned int)!!(traits & levels[i].traits) << i;
	return levels[__builtin_ctz(rows)].level;
}

bool memory_access_classify(struct memory_access *access, uint64_t data_source, bool is_amd)
{
	uint64_t flags = data_source >> PERF_MEM_LVL_SHIFT & 0x3fff;
	uint64_t number = NUMBER(data_source >> 33 & 0xf);
	bool is_hitm = data_source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM;
	bool is_remote = data_source >> 37 & 1;
	bool was_snooped = is_hitm | (data_source >> 38 & SNOOP_FORWARD);
	/* AMD's first remote cache is another core complex of the same node. */
	bool is_same_node = ((data_source >> 43 & 7) == HOPS_SAME_NODE) |
			    (is_amd & !!(flags & PERF_MEM_LVL_REM_CCE1));
	enum memory_level level;

	if (!(data_source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
		return false;
	level = access->level = level_of(
		flags | number | REMOTE(number) * is_remote | SAME_NODE * is_same_node |
		SNOOPED_REMOTE_RAM * (is_remote & was_snooped & (number == NUMBER(NUMBER_RAM))));
	access->is_store = !(data_source & PERF_MEM_OP_LOAD);
	access->is_locked = data_source >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED;
	access->is_hitm = is_hitm;
	access->may_be_peer = false;
	/* Such memory is a node of its own, even in this socket. */
	access->may_be_remote = level == LEVEL_PMEM || level == LEVEL_CXL;
	access->is_remote = (level == LEVEL_REMOTE_DRAM) | (level == LEVEL_REMOTE_CACHE) |
			    (is_remote & access->may_be_remote);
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
