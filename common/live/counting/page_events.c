#include "live/counting/page_events.h"

#include <string.h>

void page_events_end_interval(struct page_events *events, const struct topology *topology,
			      const struct sysroot *root, struct frame *frame)
{
	int64_t now[PAGE_EVENTS];

	balancing_read_machine(now, root);
	array_for_each(node, &topology->nodes) {
		int64_t *last = idmap_get(&events->last, (uint64_t)node->id);
		struct frame_node *target = frame && last ? frame_find_node(frame, node->id) : NULL;

		balancing_read_node(now, root, node->id);
		for (int event = 0; target && event < PAGE_EVENTS; event++) {
			if (last[event] < 0 || now[event] < last[event])
				continue;
			target->page_events[event] += (uint64_t)(now[event] - last[event]);
			target->known_page_events |= 1U << event;
		}
		last = last ?: idmap_put_new(&events->last, (uint64_t)node->id, sizeof(now));
		memcpy(last, now, sizeof(now));
	}
}
