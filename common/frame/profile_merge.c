/* Adds one profile to another, whose entries have other indexes. */
#include "frame/frame.h"

#include <string.h>

/* For each index in the profile that is added, the index in the sum. */
struct renumbering {
	uint32_t *processes, *areas, *locations, *objects;
	const bool *kept;
};

static uint32_t renumber(const uint32_t *indexes, uint32_t index)
{
	return index >= DATA_LOCATION ? index : indexes[index];
}

static bool is_left_out(const struct renumbering *to, uint32_t process)
{
	return to->kept && !to->kept[process];
}

static uint32_t merge_location(struct profile *sum, const struct profile_location *location,
			       const struct renumbering *to)
{
	uint32_t at =
		profile_add_location(sum, location->key.address, to->areas[location->key.area],
				     renumber(to->locations, location->key.caller));
	struct profile_location *known;

	if (at == NO_ENTRY)
		return at;
	known = &sum->locations.items[at];
	known->was_looked_up |= location->was_looked_up;
	if (location->name || (location->bytes && !known->name)) {
		known->name_offset = location->name_offset;
		known->bytes = location->bytes;
		text_replace(&known->detail, location->detail ?: known->detail);
		text_replace(&known->name, location->name);
		text_replace(&known->source, location->source ?: known->source);
	}
	return at;
}

static void merge_names(struct profile *sum, const struct profile *more,
			const struct renumbering *to)
{
	for (uint32_t i = 0; i < more->processes.count; i++)
		to->processes[i] = is_left_out(to, i)
					   ? NO_ENTRY
					   : profile_add_process(sum, profile_process_key(more, i));
	for (size_t i = 0; i < more->areas.count; i++) {
		struct profile_area area = more->areas.items[i];

		area.key.process = to->processes[area.key.process];
		to->areas[i] = area.key.process == NO_ENTRY || !area.name
				       ? NO_ENTRY
				       : profile_add_area(sum, &area);
	}
	for (size_t i = 0; i < more->locations.count; i++)
		to->locations[i] = merge_location(sum, &more->locations.items[i], to);
}

static void merge_objects(struct profile *sum, const struct profile *more,
			  const struct renumbering *to)
{
	for (size_t i = 0; i < more->objects.count; i++) {
		struct profile_object object = more->objects.items[i];

		object.key.process = to->processes[object.key.process];
		object.key.first_touch = renumber(to->locations, object.key.first_touch);
		object.site = renumber(to->locations, object.site);
		to->objects[i] = object.key.process == NO_ENTRY ? NO_ENTRY
								: profile_add_object(sum, &object);
	}
}

static void merge_entries(struct profile *sum, const struct profile *more,
			  const struct renumbering *to)
{
	array_for_each(original, &more->entries) {
		struct hist_entry entry = *original;
		uint64_t simplified = sum->simplified;

		entry.key.process = to->processes[entry.key.process];
		entry.key.area = renumber(to->areas, entry.key.area);
		entry.key.location = renumber(to->locations, entry.key.location);
		entry.key.variable = renumber(to->locations, entry.key.variable);
		entry.key.object_number = renumber(to->objects, entry.key.object_number - 1) + 1;
		if (is_left_out(to, original->key.process)) {
			entry.key.process = profile_add_process(sum, (struct task_key){ 0 });
			entry.key.tid = 0;
		}
		if (entry.key.process == NO_ENTRY) {
			sum->dropped += entry.sum.samples;
			continue;
		}
		profile_add_entry(sum, entry);
		/* That counts an entry without its code as simplified, which may be no news. */
		if (original->key.location == NO_ENTRY || is_left_out(to, original->key.process))
			sum->simplified = simplified;
	}
}

static void merge_details(struct profile *sum, const struct profile *more,
			  const struct renumbering *to)
{
	array_for_each(original, &more->latencies) {
		struct profile_latency latency = *original;

		latency.key.process = to->processes[latency.key.process];
		if (latency.key.process != NO_ENTRY)
			profile_add_latency(sum, &latency);
	}
	/* No view of a total has a use for pages. */
	array_for_each(original, &more->pages) {
		struct profile_page page = *original;

		page.key.process = to->processes[page.key.process];
		if (page.key.process != NO_ENTRY && to->kept)
			profile_add_page(sum, &page);
	}
	array_for_each(original, &more->line_accesses) {
		struct line_access line_access = *original;

		line_access.key.process = to->processes[line_access.key.process];
		line_access.area = renumber(to->areas, line_access.area);
		line_access.key.location = renumber(to->locations, line_access.key.location);
		line_access.key.variable = renumber(to->locations, line_access.key.variable);
		if (line_access.key.process != NO_ENTRY)
			profile_add_line_access(sum, &line_access);
	}
}

void profile_merge(struct profile *sum, const struct profile *more, const bool *kept)
{
	struct renumbering to = { ecalloc(more->processes.count, sizeof(uint32_t)),
				  ecalloc(more->areas.count, sizeof(uint32_t)),
				  ecalloc(more->locations.count, sizeof(uint32_t)),
				  ecalloc(more->objects.count, sizeof(uint32_t)), kept };

	if (*more->sampler) {
		SAMPLER_FIELDS(FIELD_MERGE)
	}
	PROFILE_FIELDS(FIELD_MERGE)
	sum->has_untracked_objects |= more->has_untracked_objects;
	sum->lacks_data_mappings |= more->lacks_data_mappings;
	text_replace(&sum->absence, *sum->sampler && !sum->is_estimated ? NULL : more->absence);
	merge_names(sum, more, &to);
	merge_objects(sum, more, &to);
	merge_entries(sum, more, &to);
	merge_details(sum, more, &to);
	free(to.processes);
	free(to.areas);
	free(to.locations);
	free(to.objects);
}
