#include "frame/profile.h"

#include "base/idmap.h"
#include "base/memory.h"
#include "base/util.h"
#include <string.h>

/* Beyond the limit, this share of it is kept for what matters most. */
#define RESERVE(limit) ((limit) / 4)

struct profile *profile_new(size_t limit)
{
	struct profile *profile = ecalloc(1, sizeof(*profile));

	profile->limit = limit;
	return profile;
}

void profile_free(struct profile *profile)
{
	struct profile *owner = profile;

	if (!profile)
		return;
	array_for_each(area, &profile->areas)
		free(area->name);
	array_for_each(location, &profile->locations) {
		free(location->name);
		free(location->source);
		free(location->detail);
	}
#define FREE_TABLE(table) (array_free(&profile->table), hash_table_free(&profile->index.table))
	FREE_TABLE(processes);
	FREE_TABLE(areas);
	FREE_TABLE(locations);
	FREE_TABLE(objects);
	FREE_TABLE(entries);
	FREE_TABLE(latencies);
	FREE_TABLE(pages);
	FREE_TABLE(line_accesses);
	array_free(&profile->ranges.pages);
	SAMPLER_FIELDS(FIELD_FREE)
	PROFILE_FIELDS(FIELD_FREE)
	free(profile);
}

uint32_t profile_add_process(struct profile *profile, struct task_key key)
{
	struct profile_process process = { { key.start_ns, (uint64_t)key.id } };

	return hash_table_find_or_add(&profile->index.processes, &profile->processes, &process.key,
				      profile->limit);
}

uint32_t profile_add_area(struct profile *profile, const struct profile_area *area)
{
	size_t count = profile->areas.count;
	uint32_t at = hash_table_find_or_add(&profile->index.areas, &profile->areas, &area->key,
					     profile->limit);
	struct profile_area *known;

	if (at == NO_ENTRY)
		return at;
	known = &profile->areas.items[at];
	if (at == count) {
		*known = *area;
		known->name = NULL;
	}
	/* A heap grows, and stays the same area. */
	known->end = MAX(known->end, area->end);
	known->is_executable |= area->is_executable;
	known->name = known->name ?: estrdup(area->name);
	return at;
}

uint32_t profile_add_location(struct profile *profile, uint64_t address, uint32_t area,
			      uint32_t caller)
{
	struct profile_location location = { .key = { address, area, caller } };

	return area == NO_ENTRY
		       ? NO_ENTRY
		       : hash_table_find_or_add(&profile->index.locations, &profile->locations,
						&location.key, profile->limit);
}

uint32_t profile_add_object(struct profile *profile, const struct profile_object *object)
{
	size_t count = profile->objects.count;
	uint32_t at = hash_table_find_or_add(&profile->index.objects, &profile->objects,
					     &object->key, profile->limit);
	struct profile_object *known;

	if (at == NO_ENTRY) {
		profile->objects_left_out++;
		return at;
	}
	known = &profile->objects.items[at];
	if (at == count)
		known->site = object->site;
	known->bytes = MAX(known->bytes, object->bytes);
	known->touches += object->touches;
	return at;
}

void profile_add_entry(struct profile *profile, struct hist_entry entry)
{
	uint32_t at = hash_table_find_or_add(&profile->index.entries, &profile->entries, &entry.key,
					     profile->limit);

	/* Without its code, a sample still counts for its process, area, level and nodes. */
	if (at == NO_ENTRY) {
		entry.key.location = entry.key.variable = NO_ENTRY;
		at = hash_table_find_or_add(&profile->index.entries, &profile->entries, &entry.key,
					    profile->limit + RESERVE(profile->limit));
	}
	if (at == NO_ENTRY) {
		profile->dropped += entry.sum.samples;
		return;
	}
	if (entry.key.location == NO_ENTRY && !profile->omits_code)
		profile->simplified += entry.sum.samples;
	sample_sum_add(&profile->entries.items[at].sum, &entry.sum);
}

void profile_add_latency(struct profile *profile, const struct profile_latency *latency)
{
	uint32_t at = hash_table_find_or_add(&profile->index.latencies, &profile->latencies,
					     &latency->key, profile->limit);

	if (at == NO_ENTRY) {
		profile->simplified += latency->samples;
		return;
	}
	profile->latencies.items[at].samples += latency->samples;
	profile->latencies.items[at].weight += latency->weight;
}

void profile_add_page(struct profile *profile, const struct profile_page *page)
{
	uint32_t at = hash_table_find_or_add(&profile->index.pages, &profile->pages, &page->key,
					     profile->limit);

	if (at == NO_ENTRY)
		profile->simplified += page->sum.samples;
	else
		sample_sum_add(&profile->pages.items[at].sum, &page->sum);
}

void profile_add_line_access(struct profile *profile, const struct line_access *line_access)
{
	size_t limit = profile->limit + (line_access->hitm ? RESERVE(profile->limit) : 0);
	uint32_t at = hash_table_find_or_add(&profile->index.line_accesses, &profile->line_accesses,
					     &line_access->key, limit);
	struct line_access *sum;

	if (at == NO_ENTRY) {
		profile->simplified += line_access->loads + line_access->stores;
		return;
	}
	sum = &profile->line_accesses.items[at];
	sum->area = line_access->area;
	sum->loads += line_access->loads;
	sum->stores += line_access->stores;
	sum->atomics += line_access->atomics;
	sum->hitm += line_access->hitm;
}

bool *profile_wanted_details(const struct profile *profile)
{
	bool *wanted = ecalloc(profile->locations.count, sizeof(*wanted));
	struct idmap contended = { 0 };

	for (size_t i = 0; i < profile->locations.count; i++)
		wanted[i] = (profile->has_chains || profile->has_objects) &&
			    profile->locations.items[i].key.caller != DATA_LOCATION;
	array_for_each(access, &profile->line_accesses)
		if (access->hitm)
			idmap_put_index(&contended, access->key.line, 0);
	array_for_each(access, &profile->line_accesses)
		if (access->key.variable != NO_ENTRY && idmap_get(&contended, access->key.line))
			wanted[access->key.variable] = true;
	idmap_free(&contended);
	return wanted;
}

struct maps_entry profile_area_mapping(const struct profile_area *area)
{
	return (struct maps_entry){
		.start = area->key.start,
		.end = area->end,
		.offset = area->offset,
		.device = area->device,
		.inode = area->inode,
		.name = area->name ?: "",
		.is_accessible = true,
		.is_executable = area->is_executable,
		.is_shared = area->is_shared,
	};
}
