#include "model/node_kind.h"

#include <limits.h>

/* A file that does not list a node's CPUs is taken to know only ordinary nodes. */
static bool has_cpus(const struct node *node)
{
	return !node->cpus || *node->cpus;
}

bool node_is_empty(const struct node *node)
{
	return !has_cpus(node) && !node->memory[MEMORY_TOTAL];
}

static int distance_to(const struct frame *frame, const struct frame_node *from,
		       const struct frame_node *to)
{
	const struct ids *distances = &from->node.distances;

	return distances->count == frame->nodes.count ? distances->items[to - frame->nodes.items]
						      : INT_MAX;
}

const struct frame_node *node_nearest_cpus(const struct frame *frame,
					   const struct frame_node *memory)
{
	const struct frame_node *nearest = NULL;

	array_for_each(node, &frame->nodes)
		if (has_cpus(&node->node) &&
		    (!nearest ||
		     distance_to(frame, node, memory) < distance_to(frame, nearest, memory)))
			nearest = node;
	return nearest;
}

bool node_is_nearest(const struct frame *frame, const struct frame_node *cpus,
		     const struct frame_node *memory)
{
	const struct frame_node *nearest = node_nearest_cpus(frame, memory);

	return nearest && distance_to(frame, cpus, memory) <= distance_to(frame, nearest, memory);
}

/* For figures of which more is faster, and 0 is unknown. */
static enum node_speed compare_ratings(uint64_t own, uint64_t dram)
{
	if (!own || !dram || own == dram)
		return SPEED_UNKNOWN;
	return own > dram ? SPEED_FASTER : SPEED_SLOWER;
}

enum node_speed node_speed_of(const struct frame *frame, const struct frame_node *node)
{
	const struct node_traits *own = &node->node.traits, *dram;
	const struct frame_node *nearest;
	enum node_speed speed;

	if (has_cpus(&node->node))
		return SPEED_DRAM;
	if (own->device == NODE_DEVICE_CXL || own->device == NODE_DEVICE_PMEM)
		return SPEED_SLOWER;
	nearest = node_nearest_cpus(frame, node);
	/* A GPU's memory is slow for a CPU, and yet the right place for the GPU's data. */
	if (!nearest || own->device == NODE_DEVICE_GPU)
		return SPEED_UNKNOWN;
	dram = &nearest->node.traits;
	speed = compare_ratings(own->read_bytes_per_s, dram->read_bytes_per_s);
	/* HBM has a little more latency than DRAM, so only much more proves anything. */
	if (!speed && (own->read_latency_ns < dram->read_latency_ns ||
		       own->read_latency_ns / 3 >= dram->read_latency_ns / 2))
		speed = compare_ratings(dram->read_latency_ns, own->read_latency_ns);
	return speed ?: compare_ratings(dram->tier, own->tier);
}

enum node_kind node_kind_of(const struct frame *frame, const struct frame_node *node)
{
	static const enum node_kind by_device[NODE_DEVICES] = { [NODE_DEVICE_GPU] = NODE_GPU,
								[NODE_DEVICE_CXL] = NODE_CXL,
								[NODE_DEVICE_PMEM] = NODE_PMEM };

	if (!node->node.memory[MEMORY_TOTAL])
		return has_cpus(&node->node) ? NODE_MEMORYLESS : NODE_EMPTY;
	if (has_cpus(&node->node))
		return node->node.cpus && node->node.memory[MEMORY_TOTAL] > 0 ? NODE_DRAM
									      : NODE_UNKNOWN;
	return node_speed_of(frame, node) == SPEED_FASTER ? NODE_HBM
							  : by_device[node->node.traits.device];
}

const char *node_kind_name(enum node_kind kind)
{
	static const char *const names[NODE_KINDS] = { "unknown", "dram", "hbm",	"gpu",
						       "cxl",	  "pmem", "memoryless", "empty" };

	return names[kind];
}

static int64_t bytes_of(const struct node *node, enum memory_field field)
{
	return field < MEMORY_ACTIVE_FILE || node->has_details
		       ? MAX(node->memory[field], UNKNOWN_BYTES)
		       : UNKNOWN_BYTES;
}

static uint64_t known_bytes(const struct node *node, enum memory_field field)
{
	return (uint64_t)MAX(bytes_of(node, field), 0);
}

static int64_t at_most_all(uint64_t bytes)
{
	return (int64_t)MIN(bytes, INT64_MAX);
}

int64_t node_reclaimable_bytes(const struct node *node)
{
	uint64_t cache;

	/* The kernel's lists leave out what is locked, which FilePages has. */
	if (bytes_of(node, MEMORY_ACTIVE_FILE) >= 0 && bytes_of(node, MEMORY_INACTIVE_FILE) >= 0)
		cache = known_bytes(node, MEMORY_ACTIVE_FILE) +
			known_bytes(node, MEMORY_INACTIVE_FILE);
	else if (bytes_of(node, MEMORY_FILE_PAGES) >= 0 && bytes_of(node, MEMORY_SHARED) >= 0)
		cache = excess(known_bytes(node, MEMORY_FILE_PAGES),
			       known_bytes(node, MEMORY_SHARED));
	else
		return UNKNOWN_BYTES;
	return at_most_all(excess(cache, known_bytes(node, MEMORY_DIRTY) +
						 known_bytes(node, MEMORY_WRITEBACK)));
}

int64_t node_thp_bytes(const struct node *node)
{
	if (bytes_of(node, MEMORY_ANONYMOUS_THP) < 0)
		return UNKNOWN_BYTES;
	return at_most_all(known_bytes(node, MEMORY_ANONYMOUS_THP) +
			   known_bytes(node, MEMORY_SHARED_THP) +
			   known_bytes(node, MEMORY_FILE_THP));
}

int64_t node_anonymous_bytes(const struct node *node)
{
	return bytes_of(node, MEMORY_ANONYMOUS);
}

static int64_t sum_pools(const struct node *node, bool only_free)
{
	uint64_t bytes = 0;

	array_for_each(pool, &node->pools)

		bytes += only_free ? pool->free_bytes : pool->bytes;
	return node->has_details ? at_most_all(bytes) : UNKNOWN_BYTES;
}

int64_t node_pool_bytes(const struct node *node)
{
	return sum_pools(node, false);
}

int64_t node_free_pool_bytes(const struct node *node)
{
	return sum_pools(node, true);
}
