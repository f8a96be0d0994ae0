#include "live/counting/capacity.h"

#include "base/util.h"

int capacity_add(struct capacity *capacity, const struct topology *topology, uint64_t now_ns)
{
	uint64_t span_ns = excess(now_ns, capacity->since_ns);

	capacity->since_ns = now_ns;
	capacity->machine_ns += span_ns * idset_size(&topology->online);
	array_for_each(node, &topology->nodes) {
		while (capacity->node_ns.count <= (size_t)node->id)
			if (!array_append(&capacity->node_ns, 0))
				return -ENOMEM;
		capacity->node_ns.items[node->id] += span_ns * (uint64_t)node->cpu_count;
	}
	return 0;
}

int capacity_end_interval(struct capacity *capacity, struct topology *topology,
			  const struct sysroot *root, struct frame *frame)
{
	if (capacity_add(capacity, topology, frame->end_ns) < 0)
		return -ENOMEM;
	array_for_each(node, &topology->nodes) {
		struct frame_node *copy = frame_find_node(frame, node->id);

		if (!copy) {
			node_read_memory(node, root);
			copy = array_push(&frame->nodes);
			if (!copy || node_copy(&copy->node, node) < 0)
				return -ENOMEM;
		}
		copy->capacity_ns += capacity->node_ns.items[node->id];
	}
	frame->capacity_ns += capacity->machine_ns;
	capacity->machine_ns = capacity->node_ns.count = 0;
	return 0;
}

void capacity_free(struct capacity *capacity)
{
	array_free(&capacity->node_ns);
}
