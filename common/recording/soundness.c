/* What a frame from a file must satisfy before anything may trust it. */
#include "recording/codec.h"

static bool is_optional_index(uint32_t index, size_t count)
{
	return index == NO_ENTRY || index < count;
}

static bool is_code(const struct profile *profile, uint32_t location)
{
	return location == NO_ENTRY ||
	       (location < profile->locations.count &&
		profile->locations.items[location].key.caller != DATA_LOCATION);
}

static bool locations_are_sound(const struct profile *profile)
{
	bool is_sound = true;

	for (uint32_t i = 0; i < profile->locations.count; i++) {
		const struct profile_location *location = &profile->locations.items[i];
		uint32_t caller = location->key.caller;

		is_sound &= location->key.area < profile->areas.count &&
			    (caller >= DATA_LOCATION || (caller < i && is_code(profile, caller)));
	}
	return is_sound;
}

static bool refers_soundly(const struct profile *profile, uint32_t process, uint32_t area,
			   uint32_t location, uint32_t variable)
{
	return process < profile->processes.count &&
	       is_optional_index(area, profile->areas.count) && is_code(profile, location) &&
	       is_optional_index(variable, profile->locations.count);
}

static bool profile_is_sound(const struct profile *profile)
{
	size_t processes = profile->processes.count;
	bool is_sound = locations_are_sound(profile);

	array_for_each(area, &profile->areas)
		is_sound &=
			area->key.process < processes && area->name && area->key.start <= area->end;
	array_for_each(entry, &profile->entries)
		is_sound &= refers_soundly(profile, entry->key.process, entry->key.area,
					   entry->key.location, entry->key.variable) &&
			    MIN(entry->key.cpu_node, entry->key.memory_node) >= NO_NODE &&
			    entry->key.object_number <= profile->objects.count;
	array_for_each(object, &profile->objects)
		is_sound &= object->key.process < processes && is_code(profile, object->site) &&
			    is_code(profile, object->key.first_touch) &&
			    object->key.touch_node >= NO_NODE && object->key.touch_node < MAX_NODES;
	array_for_each(line_access, &profile->line_accesses)
		is_sound &= refers_soundly(profile, line_access->key.process, line_access->area,
					   line_access->key.location, line_access->key.variable);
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
		is_sound &= note->text != NULL;
	for (size_t i = 1; i < frame->nodes.count; i++)
		is_sound &= frame->nodes.items[i - 1].node.id < frame->nodes.items[i].node.id;
	array_for_each(cgroup, &frame->cgroups)
		is_sound &= cgroup->path != NULL;
	array_for_each(thread, &frame->threads)
		is_sound &= thread->process < frame->processes.count;
	array_for_each(usage, &frame->usages)
		is_sound &= usage->thread < frame->threads.count && usage->node >= NO_NODE;
	return is_sound && (!frame->profile || profile_is_sound(frame->profile));
}

static int check_depths(const struct profile *profile, struct limit *passed)
{
	uint8_t *depths = ecalloc(profile->locations.count, sizeof(*depths));
	int rc = 0;

	for (uint32_t i = 0; !rc && i < profile->locations.count; i++) {
		uint32_t caller = profile->locations.items[i].key.caller;

		if (caller < i && (depths[i] = depths[caller] + 1) == MAX_CALL_DEPTH)
			rc = limit_passed(passed, MAX_CALL_DEPTH, "functions in a call chain");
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
	for (size_t i = 0; frame->profile && i < frame->profile->entries.count; i++) {
		const struct hist_entry *entry = &frame->profile->entries.items[i];

		highest = MAX(highest, MAX(entry->key.cpu_node, entry->key.memory_node));
	}
	return highest;
}

int frame_check(const struct frame *frame, struct limit *passed)
{
	if (!frame_is_sound(frame))
		return -EBADMSG;
	if (highest_node(frame) >= MAX_NODES)
		return limit_passed(passed, MAX_NODES, "nodes");
	return frame->profile ? check_depths(frame->profile, passed) : 0;
}
