/* What a frame from a file must satisfy before anything may trust it. */
#include "frame/codec.h"

#include "base/memory.h"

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
	uint8_t *depths = memory_noted(calloc(profile->sites.count + 1, sizeof(*depths)));
	bool is_sound = depths;

	for (uint32_t i = 0; is_sound && i < profile->sites.count; i++) {
		const struct profile_site *site = &profile->sites.items[i];
		uint32_t caller = site->key.caller;

		is_sound = site->key.area < profile->areas.count &&
			   (caller >= DATA_SITE || (caller < i && is_code(profile, caller)));
		if (is_sound && caller < i)
			is_sound = (depths[i] = depths[caller] + 1) < MOST_CALL_DEPTH;
	}
	free(depths);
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
					   cell->key.site, cell->key.variable);
	array_for_each(touch, &profile->touches)
		is_sound &= refers_soundly(profile, touch->key.process, touch->area,
					   touch->key.site, touch->key.variable);
	array_for_each(latency, &profile->latencies)
		is_sound &= latency->key.process < processes;
	array_for_each(page, &profile->pages)
		is_sound &= page->key.process < processes;
	return is_sound;
}

bool frame_is_sound(const struct frame *frame)
{
	bool is_sound = frame->interval_ns <= frame->end_ns;

	array_for_each(note, &frame->notes)
		is_sound &= *note != NULL;
	for (size_t i = 1; i < frame->nodes.count; i++)
		is_sound &= frame->nodes.items[i - 1].node.id < frame->nodes.items[i].node.id;
	array_for_each(thread, &frame->threads)
		is_sound &= thread->process < frame->processes.count;
	array_for_each(usage, &frame->usages)
		is_sound &= usage->thread < frame->threads.count && usage->node >= NO_NODE &&
			    usage->node < INT16_MAX;
	return is_sound && (!frame->profile || profile_is_sound(frame->profile));
}
