/* What kind of memory a node has, how fast it is, and what fills it. */
#ifndef NUMATOP_MODEL_NODE_KIND_H
#define NUMATOP_MODEL_NODE_KIND_H
#include "frame/frame.h"

enum node_kind {
	NODE_UNKNOWN,
	NODE_DRAM,
	NODE_HBM,
	NODE_GPU,
	NODE_CXL,
	NODE_PMEM,
	NODE_MEMORYLESS, /* it has CPUs */
	NODE_EMPTY,	 /* it has neither */
	NODE_KINDS
};

/* Of a node's memory beside the DRAM of the CPUs that are nearest to it. */
enum node_speed {
	SPEED_UNKNOWN,
	SPEED_SLOWER,
	SPEED_DRAM,
	SPEED_FASTER,
};

enum node_kind node_kind_of(const struct frame *frame, const struct frame_node *node);
const char *node_kind_name(enum node_kind kind);
enum node_speed node_speed_of(const struct frame *frame, const struct frame_node *node);
/* Whether no node with CPUs is nearer to @memory than @cpus is. */
bool node_is_nearest(const struct frame *frame, const struct frame_node *cpus,
		     const struct frame_node *memory);
/* The first such node, or NULL. */
const struct frame_node *node_nearest_cpus(const struct frame *frame,
					   const struct frame_node *memory);
bool node_is_empty(const struct node *node);

/* These give UNKNOWN_BYTES where the frame does not tell. This one is the clean page cache. */
int64_t node_reclaimable_bytes(const struct node *node);
int64_t node_thp_bytes(const struct node *node);
int64_t node_anonymous_bytes(const struct node *node);
/* Of the hugetlb pages of all sizes. */
int64_t node_pool_bytes(const struct node *node);
int64_t node_free_pool_bytes(const struct node *node);
#endif
