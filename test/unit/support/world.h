/* A made-up machine with its processes, on which a printed command can be run. */
#ifndef NUMATOP_TEST_WORLD_H
#define NUMATOP_TEST_WORLD_H
#include "frame/frame.h"

#define WORLD_NODES 6
#define WORLD_PROCESSES 8
#define WORLD_CPUS_PER_NODE 4
#define WORLD_FIRST_PID 100

enum world_kind {
	WORLD_DRAM,
	WORLD_MEMORYLESS,
	WORLD_HBM,
	WORLD_CXL,
	WORLD_GPU,
	WORLD_UNRATED, /* it is in truth faster than DRAM, but nothing says so */
	WORLD_EMPTY,
	WORLD_KINDS
};

enum world_page {
	WORLD_SMALL,
	WORLD_HUGE,
	WORLD_PAGE_SIZES
};

/* Sets of CPUs and of nodes are masks. */
struct world_node {
	enum world_kind kind;
	int nearest; /* node with CPUs */
	uint64_t free_bytes[WORLD_PAGE_SIZES], cache_bytes;
	uint64_t pool_page_bytes;
};

struct world_process {
	int service; /* the index of its first process */
	uint32_t cpus, cpuset_cpus, cpuset_nodes;
	bool has_pinned_threads, is_unread;
	int device_node, bound_node; /* or NO_NODE */
	bool is_interleaved;
	uint64_t cpu_ms[WORLD_NODES];
	uint64_t bytes[WORLD_NODES][WORLD_PAGE_SIZES];
	uint64_t shared_bytes[WORLD_NODES]; /* of the first process: what all of the service map */
};

struct world {
	uint64_t seed;
	int node_count, process_count;
	uint32_t online, isolated;
	bool has_counters, promotes;
	struct world_node nodes[WORLD_NODES];
	struct world_process processes[WORLD_PROCESSES];
};

static inline uint32_t world_cpus_of(const struct world *world, int node)
{
	return world->nodes[node].kind <= WORLD_MEMORYLESS ? 0xfU << WORLD_CPUS_PER_NODE * node : 0;
}

static inline bool world_has_memory(const struct world *world, int node)
{
	return world->nodes[node].kind != WORLD_MEMORYLESS &&
	       world->nodes[node].kind != WORLD_EMPTY;
}

struct world world_make(uint64_t seed);
struct frame *world_frame(const struct world *world);
#endif
