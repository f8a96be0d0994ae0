/* What a frame from a file must satisfy before anything may trust it. */
#include "frame/codec.h"

static bool is_optional_index(uint32_t index, size_t count)
{
	return index == NO_ENTRY || index < count;
}

static bool is_code(const struct profile *profile, uint32_t site)
{
	return site == NO_ENTRY ||
	       (site < profile->sites.count && profile->sites.items[site].key.caller != DATA_SITE);
}

static bool sites_are_sound(const struct profile *profile)
{
	bool is_sound = true;

	for (uint32_t i = 0; i < profile->sites.count; i++) {
		const struct profile_site *site = &profile->sites.items[i];
		uint32_t caller = site->key.caller;

		is_sound &= site->key.area < profile->areas.count &&
			    (caller >= DATA_SITE || (caller < i && is_code(profile, caller)));
	}
	return is_sound;
}

static bool refers_soundly(const struct profile *profile, uint32_t process, uint32_t area,
			   uint32_t site, uint32_t variable)
{
	return process < profile->processes.count &&
	       is_optional_index(area, profile->areas.count) && is_code(profile, site) &&
	       is_optional_index(variable, profile->sites.count);
}

static bool profile_is_sound(const struct profile *profile)
{
	size_t processes = profile->processes.count;
	bool is_sound = sites_are_sound(profile);

	array_for_each(area, &profile->areas)
		is_sound &=
			area->key.process < processes && area->name && area->key.start <= area->end;
	array_for_each(cell, &profile->cells)
		is_sound &= refers_soundly(profile, cell->key.process, cell->key.area,
					   cell->key.site, cell->key.variable) &&
			    MIN(cell->key.cpu_node, cell->key.memory_node) >= NO_NODE;
	array_for_each(touch, &profile->touches)
		is_sound &= refers_soundly(profile, touch->key.process, touch->area,
					   touch->key.site, touch->key.variable);
	array_for_each(latency, &profile->latencies)
		is_sound &= latency->key.process < processes;
	array_for_each(page, &profile->pages)
		is_sound &= page->key.process < processes;
	return is_sound;
}

static bool frame_is_sound(const struct frame *frame)
{
	bool is_sound = frame->interval_ns <= frame->end_ns;

	array_for_each(note, &frame->notes)
		is_sound &= *note != NULL;
	for (size_t i = 1; i < frame->nodes.count; i++)
		is_sound &= frame->nodes.items[i - 1].node.id < frame->nodes.items[i].node.id;
	array_for_each(thread, &frame->threads)
		is_sound &= thread->process < frame->processes.count;
	array_for_each(usage, &frame->usages)
		is_sound &= usage->thread < frame->threads.count && usage->node >= NO_NODE;
	return is_sound && (!frame->profile || profile_is_sound(frame->profile));
}

static int check_depths(const struct profile *profile, struct limit *passed)
{
	uint8_t *depths = calloc(profile->sites.count + 1, sizeof(*depths));
	int rc = depths ? 0 : -ENOMEM;

	for (uint32_t i = 0; !rc && i < profile->sites.count; i++) {
		uint32_t caller = profile->sites.items[i].key.caller;

		if (caller < i && (depths[i] = depths[caller] + 1) == MOST_CALL_DEPTH)
			rc = limit_passed(passed, MOST_CALL_DEPTH, "functions in a call chain");
	}
	free(depths);
	return rc;
}

/* A task's nodes are searched one by one, so their number bounds the work. */
static int highest_node(const struct frame *frame)
{
	int highest = NO_NODE;

	array_for_each(node, &frame->nodes)
		highest = MAX(highest, node->node.id);
	array_for_each(usage, &frame->usages)
		highest = MAX(highest, usage->node);
	for (size_t i = 0; frame->profile && i < frame->profile->cells.count; i++) {
		const struct profile_cell *cell = &frame->profile->cells.items[i];

		highest = MAX(highest, MAX(cell->key.cpu_node, cell->key.memory_node));
	}
	return highest;
}

int frame_check(const struct frame *frame, struct limit *passed)
{
	if (!frame_is_sound(frame))
		return -EBADMSG;
	if (highest_node(frame) >= MOST_NODES)
		return limit_passed(passed, MOST_NODES, "nodes");
	return frame->profile ? check_depths(frame->profile, passed) : 0;
}
