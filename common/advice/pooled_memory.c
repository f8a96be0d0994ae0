#include "pooled_memory.h"

#include "advice/service.h"
#include "services.h"

/* Each is compared with all the others. */
#define MAX_POOLED_SEGMENTS 256

/* One node's part of a segment, while the processes are added. */
struct pooled_segment {
	struct segment segment; /* with the sum of their bytes */
	uint64_t max_bytes;	/* of any one */
};

struct pooling {
	const struct frame *frame;
	struct pooled_memory memory;
	ARRAY(struct pooled_segment) segments;
	ARRAY(const struct footprint *) unread;
};

static void add_bytes(struct pooling *pooling, int node_id, uint64_t bytes, uint64_t data_bytes)
{
	const struct frame_node *node = frame_find_node(pooling->frame, node_id);
	struct pooled_memory *memory = &pooling->memory;

	if (!node)
		return;
	memory->nodes[node - pooling->frame->nodes.items].bytes += bytes;
	memory->nodes[node - pooling->frame->nodes.items].data_bytes += data_bytes;
	memory->total.bytes += bytes;
	memory->total.data_bytes += data_bytes;
}

static void add_segment(struct pooling *pooling, const struct segment *more)
{
	array_for_each(known, &pooling->segments) {
		struct segment *sum = &known->segment;

		if (sum->id != more->id || sum->node != more->node ||
		    sum->huge_page_bytes != more->huge_page_bytes)
			continue;
		sum->bytes += more->bytes;
		sum->other_users = MAX(sum->other_users, more->other_users);
		known->max_bytes = MAX(known->max_bytes, more->bytes);
		return;
	}
	/* Past the limit, nothing is said to fit. */
	if (pooling->segments.count < MAX_POOLED_SEGMENTS)
		array_append(&pooling->segments, (struct pooled_segment){ *more, more->bytes });
	else
		pooling->memory.is_bounded = false;
}

static void add_residency(struct pooling *pooling, const struct placement *placement)
{
	const struct residency *residency = &placement->residency;
	struct pooled_memory *memory = &pooling->memory;

	if (!memory->is_known)
		memory->policy = residency->policy;
	memory->is_known = true;
	memory->is_estimate |= residency->is_estimate;
	/* An estimate does not tell hugetlb pages from others. */
	memory->is_bounded &= !residency->is_estimate || !placement->footprint.hugetlb;
	array_for_each(entry, residency) {
		uint64_t own = entry->bytes, libraries = entry->parts[PART_FILE], huge = 0;

		array_for_each(segment, &residency->segments) {
			if (segment->node != entry->node)
				continue;
			own = excess(own, segment->bytes);
			if (segment->kind != SEGMENT_SHARED_MEMORY)
				libraries = excess(libraries, segment->bytes);
			huge += segment->huge_page_bytes ? segment->bytes : 0;
		}
		if (placement->binding_ns)
			libraries = MIN(libraries, placement->footprint.file);
		memory->is_bounded &= huge >= entry->parts[PART_HUGE];
		add_bytes(pooling, entry->node, own, excess(own, libraries));
	}
	array_for_each(segment, &residency->segments)
		add_segment(pooling, segment);
}

/* Each process maps a part of a segment, and the parts overlap in a way that is unknown. */
static void settle_segment(struct pooling *pooling, const struct pooled_segment *pooled)
{
	struct segment segment = pooled->segment;
	const struct frame_node *node = frame_find_node(pooling->frame, segment.node);
	uint64_t on_all_nodes = 0;

	array_for_each(other, &pooling->segments)
		on_all_nodes += other->segment.id == segment.id ? other->segment.bytes : 0;
	if (segment.id && on_all_nodes > segment.size)
		segment.bytes = share_of(segment.bytes, segment.size, on_all_nodes);
	if (segment.id && segment.kind == SEGMENT_SHARED_MEMORY && !segment.huge_page_bytes &&
	    node && node->node.memory[MEMORY_SHARED] >= 0)
		segment.bytes = MIN(segment.bytes, (uint64_t)node->node.memory[MEMORY_SHARED]);
	segment.bytes = MAX(segment.bytes, pooled->max_bytes);
	add_bytes(pooling, segment.node, segment.bytes,
		  segment.kind == SEGMENT_CODE ? 0 : segment.bytes);

	array_append(&pooling->memory.segments, segment);
}

/* What of the segment at @first no process that was read maps, or 0 unless it is its first row. */
static uint64_t unmapped_bytes(const struct pooled_memory *memory, size_t first, uint64_t *size)
{
	const struct segment *segment = &memory->segments.items[first];
	uint64_t bytes = 0;

	for (size_t i = 0; i < memory->segments.count; i++) {
		if (!segment->id || (memory->segments.items[i].id == segment->id && i < first))
			return 0;
		bytes += memory->segments.items[i].id == segment->id
				 ? memory->segments.items[i].bytes
				 : 0;
	}
	*size += segment->size;
	return excess(segment->size, bytes);
}

/* The processes whose pages were not read may map the rest of the known segments, and more. */
static void add_unread(struct pooling *pooling)
{
	struct pooled_memory *memory = &pooling->memory;
	uint64_t small_size = 0, huge_size = 0, mapped = 0, own = 0;
	size_t located = memory->segments.count;

	array_for_each(footprint, &pooling->unread)
		mapped += (*footprint)->file + (*footprint)->shared + (*footprint)->hugetlb;
	for (size_t i = 0; i < located; i++) {
		uint64_t page_bytes = memory->segments.items[i].huge_page_bytes;
		uint64_t rest = unmapped_bytes(memory, i, page_bytes ? &huge_size : &small_size);

		if (MIN(rest, mapped))
			array_append(&memory->segments,
				     (struct segment){ 0, NO_NODE, MIN(rest, mapped),
						       .huge_page_bytes = page_bytes });
	}
	array_for_each(footprint, &pooling->unread) {
		own += (*footprint)->anonymous +
		       excess((*footprint)->file + (*footprint)->shared, small_size);
		memory->is_bounded &= (*footprint)->hugetlb <= huge_size;
	}
	array_append(&memory->segments, (struct segment){ 0, NO_NODE, own });
}

struct pooled_memory pooled_memory_of(const struct frame *frame, const struct ids *members,
				      bool has_exited, uint64_t max_age_ns)
{
	struct pooling pooling = { frame,
				   { .is_bounded = true,
				     .policy = "",
				     .nodes = ecalloc(frame->nodes.count,
						      sizeof(struct pooled_node)) } };

	array_for_each(member, members) {
		const struct frame_process *process = &frame->processes.items[*member];
		const struct placement *placement = process->placement;
		bool is_live = process_is_live(process);

		if (!is_live && !has_exited)
			continue;
		if (placement && !placement->failure &&
		    (has_exited ||
		     excess(frame->end_ns, MAX(placement->read_ns, placement->confirmed_ns)) <=
			     max_age_ns))
			add_residency(&pooling, placement);
		else if (placement && placement->binding_ns)
			array_append(&pooling.unread, &placement->footprint);
		else
			pooling.memory.is_bounded &= !is_live;
	}
	array_for_each(segment, &pooling.segments)
		settle_segment(&pooling, segment);
	if (pooling.unread.count)
		add_unread(&pooling);
	pooling.memory.is_bounded &= pooling.memory.is_known;
	array_free(&pooling.segments);
	array_free(&pooling.unread);
	return pooling.memory;
}

void service_residency(struct residency *residency, const struct frame *frame,
		       const struct ids *members)
{
	struct pooled_memory memory = pooled_memory_of(frame, members, false, UINT64_MAX);

	for (size_t i = 0; i < frame->nodes.count; i++)
		if (memory.nodes[i].bytes)
			array_append(residency, (struct node_bytes){ frame->nodes.items[i].node.id,
								     memory.nodes[i].bytes });
	residency->is_estimate = true;
	pooled_memory_free(&memory);
}

uint64_t pooled_memory_max_bytes(const struct pooled_memory *memory)
{
	uint64_t bytes = memory->total.bytes;

	array_for_each(segment, &memory->segments)
		bytes += segment->node == NO_NODE ? segment->bytes : 0;
	return bytes;
}

void pooled_memory_free(struct pooled_memory *memory)
{
	free(memory->nodes);
	array_free(&memory->segments);
}
