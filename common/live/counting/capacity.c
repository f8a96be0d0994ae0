#include "live/counting/capacity.h"

#include "base/util.h"

void capacity_add(struct capacity *capacity, const struct topology *topology, uint64_t now_ns)
{
	uint64_t span_ns = excess(now_ns, capacity->since_ns);

	capacity->since_ns = now_ns;
	capacity->machine_ns += span_ns * idset_size(&topology->online);
	array_for_each(node, &topology->nodes) {
		while (capacity->node_ns.count <= (size_t)node->id)
			array_append(&capacity->node_ns, 0);
		capacity->node_ns.items[node->id] += span_ns * (uint64_t)node->cpu_count;
	}
}

void capacity_end_interval(struct capacity *capacity, struct topology *topology,
			   const struct sysroot *root, struct frame *frame)
{
	capacity_add(capacity, topology, frame->end_ns);
	array_for_each(node, &topology->nodes) {
		struct frame_node *copy = frame_find_node(frame, node->id);

		if (!copy) {
			node_read_memory(node, root);
			copy = array_push(&frame->nodes);
			node_copy(&copy->node, node);
		}
		copy->capacity_ns += capacity->node_ns.items[node->id];
	}
	frame->capacity_ns += capacity->machine_ns;
	capacity->machine_ns = capacity->node_ns.count = 0;
}

void capacity_free(struct capacity *capacity)
{
	array_free(&capacity->node_ns);
}
