/* Adds one profile to another, whose entries have other indexes. */
#include "frame/frame.h"

#include <string.h>

/* For each index in the profile that is added, the index in the sum. */
struct renumbering {
	uint32_t *processes, *areas, *sites;
	const bool *kept;
};

static uint32_t renumber(const uint32_t *indexes, uint32_t index)
{
	return index >= DATA_SITE ? index : indexes[index];
}

static bool is_left_out(const struct renumbering *to, uint32_t process)
{
	return to->kept && !to->kept[process];
}

static int merge_site(struct profile *sum, const struct profile_site *site,
		      const struct renumbering *to, uint32_t *at)
{
	struct profile_site *known;

	*at = profile_add_site(sum, site->key.address, to->areas[site->key.area],
			       renumber(to->sites, site->key.caller));
	if (*at == NO_ENTRY)
		return 0;
	known = &sum->sites.items[*at];
	known->was_asked |= site->was_asked;
	if (!site->name)
		return 0;
	known->name_offset = site->name_offset;
	return frame_set_text(&known->name, site->name)
		       ?: frame_set_text(&known->source, site->source);
}

static int merge_names(struct profile *sum, const struct profile *more,
		       const struct renumbering *to)
{
	int rc = 0;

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
	for (size_t i = 0; !rc && i < more->sites.count; i++)
		rc = merge_site(sum, &more->sites.items[i], to, &to->sites[i]);
	return rc;
}

static void merge_cells(struct profile *sum, const struct profile *more,
			const struct renumbering *to)
{
	array_for_each(original, &more->cells) {
		struct profile_cell cell = *original;
		uint64_t simplified = sum->simplified;

		cell.key.process = to->processes[cell.key.process];
		cell.key.area = renumber(to->areas, cell.key.area);
		cell.key.site = renumber(to->sites, cell.key.site);
		cell.key.variable = renumber(to->sites, cell.key.variable);
		if (is_left_out(to, original->key.process)) {
			cell.key.process = profile_add_process(sum, (struct task_key){ 0 });
			cell.key.tid = 0;
		}
		if (cell.key.process == NO_ENTRY) {
			sum->dropped += cell.sum.samples;
			continue;
		}
		profile_add_cell(sum, cell);
		/* That counts a cell without its code as simplified, which may be no news. */
		if (original->key.site == NO_ENTRY || is_left_out(to, original->key.process))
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
	array_for_each(original, &more->touches) {
		struct profile_touch touch = *original;

		touch.key.process = to->processes[touch.key.process];
		touch.area = renumber(to->areas, touch.area);
		touch.key.site = renumber(to->sites, touch.key.site);
		touch.key.variable = renumber(to->sites, touch.key.variable);
		if (touch.key.process != NO_ENTRY)
			profile_add_touch(sum, &touch);
	}
}

int profile_merge(struct profile *sum, const struct profile *more, const bool *kept)
{
	struct renumbering to = { calloc(more->processes.count + more->areas.count +
						 more->sites.count + 1,
					 sizeof(uint32_t)),
				  .kept = kept };
	int rc;

	if (!to.processes)
		return -ENOMEM;
	to.areas = to.processes + more->processes.count;
	to.sites = to.areas + more->areas.count;
	if (*more->sampler) {
		memcpy(sum->sampler, more->sampler, sizeof(sum->sampler));
		sum->is_estimated = more->is_estimated;
		sum->min_latency = more->min_latency;
		sum->only_l3_misses = more->only_l3_misses;
		sum->hitm = more->hitm;
	}
	sum->counters |= more->counters;
	sum->lacks_data_mappings |= more->lacks_data_mappings;
	sum->pages_migrated |= more->pages_migrated;
	sum->has_chains |= more->has_chains;
	sum->has_lines |= more->has_lines;
	sum->has_regions |= more->has_regions;
	sum->nominal_khz = more->nominal_khz;
	sum->simplified += more->simplified;
	sum->dropped += more->dropped;
	rc = frame_set_text(&sum->absence,
			    *sum->sampler && !sum->is_estimated ? NULL : more->absence)
		     ?: merge_names(sum, more, &to);
	if (!rc) {
		merge_cells(sum, more, &to);
		merge_details(sum, more, &to);
	}
	free(to.processes);
	return rc;
}
