/* Adds one profile to another, whose entries have other indexes. */
#include "frame/frame.h"

#include <string.h>

/* For each index in the profile that is added, the index in the sum. */
struct renumbering {
	uint32_t *processes, *areas, *sites;
};

static uint32_t renumber(const uint32_t *indexes, uint32_t index)
{
	return index >= DATA_SITE ? index : indexes[index];
}

static int merge_site(struct profile *sum, const struct profile_site *site,
		      const struct renumbering *to, uint32_t *at)
{
	struct profile_site *known;

	*at = profile_add_site(sum, site->key.address, to->areas[site->key.area],
			       renumber(to->sites, site->key.caller));
	if (*at == NO_ENTRY || !site->name)
		return 0;
	known = &sum->sites.items[*at];
	known->name_offset = site->name_offset;
	return frame_set_text(&known->name, site->name)
		       ?: frame_set_text(&known->source, site->source);
}

static int merge_names(struct profile *sum, const struct profile *more,
		       const struct renumbering *to)
{
	int rc = 0;

	for (size_t i = 0; i < more->processes.count; i++)
		to->processes[i] = profile_add_process(sum, profile_process_key(more, (uint32_t)i));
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

		/* It is counted as simplified again below. */
		sum->simplified -= cell.key.site == NO_ENTRY ? cell.sum.samples : 0;
		cell.key.process = to->processes[cell.key.process];
		cell.key.area = renumber(to->areas, cell.key.area);
		cell.key.site = renumber(to->sites, cell.key.site);
		cell.key.variable = renumber(to->sites, cell.key.variable);
		if (cell.key.process == NO_ENTRY)
			sum->dropped += cell.sum.samples;
		else
			profile_add_cell(sum, cell);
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

int profile_merge(struct profile *sum, const struct profile *more)
{
	struct renumbering to = { calloc(more->processes.count + more->areas.count +
						 more->sites.count + 1,
					 sizeof(uint32_t)) };
	int rc;

	if (!to.processes)
		return -ENOMEM;
	to.areas = to.processes + more->processes.count;
	to.sites = to.areas + more->areas.count;
	if (*more->sampler)
		memcpy(sum->sampler, more->sampler, sizeof(sum->sampler));
	sum->counters |= more->counters;
	sum->has_chains |= more->has_chains;
	sum->has_lines |= more->has_lines;
	sum->nominal_khz = more->nominal_khz;
	sum->simplified += more->simplified;
	sum->dropped += more->dropped;
	rc = frame_set_text(&sum->absence, *sum->sampler ? NULL : more->absence)
		     ?: merge_names(sum, more, &to);
	if (!rc) {
		merge_cells(sum, more, &to);
		merge_details(sum, more, &to);
	}
	free(to.processes);
	return rc;
}
