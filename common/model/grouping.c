#include "grouping.h"

#include <inttypes.h>

struct sample_group group_for(uint32_t process)
{
	return (struct sample_group){ .key.process = process,
				      .area = NO_ENTRY,
				      .site = NO_ENTRY,
				      .variable = NO_ENTRY,
				      .cpu_node = NO_NODE,
				      .memory_node = NO_NODE };
}

struct sample_group *groups_find(struct sample_groups *groups, const struct sample_group *wanted)
{
	size_t count = groups->count;
	uint32_t at = tabulate(&groups->index, groups, &wanted->key, NO_ENTRY);

	if (at == count)
		groups->items[at] = *wanted;
	return at == NO_ENTRY ? NULL : &groups->items[at];
}

static bool filter_has_cell(const struct sample_filter *filter, const struct profile_cell *cell)
{
	return filter_has_task(filter, cell->key.process, cell->key.tid) &&
	       (!filter->area_start ||
		(cell->key.area != NO_ENTRY &&
		 profile_of(filter)->areas.items[cell->key.area].key.start == filter->area_start));
}

/* Stores are sampled at a rate of their own, and say nothing of where their data is. */
static bool cell_has_weight(const struct profile_cell *cell)
{
	return cell->key.event != SAMPLED_STORE;
}

static void add_cell(struct sample_group *group, const struct profile_cell *cell)
{
	uint64_t samples = cell->sum.samples;

	group->loads += cell->key.event == SAMPLED_LOAD ? samples : 0;
	group->stores += cell->key.event == SAMPLED_STORE ? samples : 0;
	group->hitm += cell->key.is_hitm && cell->key.event == SAMPLED_LOAD ? samples : 0;
	sampled_add_cell(&group->sampled, cell);
	group->levels[cell->key.level] += samples;
	if (!cell_has_weight(cell) && group->key.kind != CHAIN_STORE)
		return;
	group->weight += cell->sum.weight;
	sample_sum_add(&group->by_locality[cell->key.locality], &cell->sum);
}

/* A row's own samples may look fine while most of its process's are missing or out of date. */
static int set_doubts(struct sample_groups *groups, const struct sample_filter *filter)
{
	/* One further on, so that the machine's NO_ENTRY comes first. */
	struct sampled *wholes = calloc(profile_of(filter)->processes.count + 1, sizeof(*wholes));

	if (!wholes)
		return -ENOMEM;
	array_for_each(cell, &profile_of(filter)->cells) {
		if (!filter_has_task(filter, cell->key.process, cell->key.tid))
			continue;
		sampled_add_cell(&wholes[0], cell);
		sampled_add_cell(&wholes[cell->key.process + 1], cell);
	}
	array_for_each(group, groups)
		group->doubts =
			sampled_estimate(&wholes[(uint32_t)(group->key.process + 1)]).doubts;
	free(wholes);
	return 0;
}

int groups_add_cells(struct sample_groups *groups, const struct sample_filter *filter,
		     cell_classifier *classify)
{
	array_for_each(cell, &profile_of(filter)->cells) {
		struct sample_group wanted, *group;

		if (!filter_has_cell(filter, cell))
			continue;
		wanted = group_for(cell->key.process);
		if (!classify(&wanted, cell, filter))
			continue;
		group = groups_find(groups, &wanted);
		if (!group)
			return -ENOMEM;
		add_cell(group, cell);
	}
	return groups_set_wholes(groups, profile_of(filter))
		       ?: profile_of(filter)->is_estimated ? set_doubts(groups, filter)
							   : 0;
}

int groups_set_wholes(struct sample_groups *groups, const struct profile *profile)
{
	/* One further on, so that the machine's NO_ENTRY comes first. */
	double *wholes = calloc(profile->processes.count + 1, sizeof(*wholes));

	if (!wholes)
		return -ENOMEM;
	array_for_each(group, groups)
		wholes[(uint32_t)(group->key.process + 1)] += group->weight;
	array_for_each(group, groups)
		group->whole = wholes[(uint32_t)(group->key.process + 1)];
	free(wholes);
	return 0;
}

void sample_groups_free(struct sample_groups *groups)
{
	array_for_each(group, groups) {
		array_free(&group->offsets);
		array_free(&group->pids);
		array_free(&group->tids);
		strings_free(&group->names);
	}
	array_free(groups);
	tabulation_free(&groups->index);
}

struct sample_sum sample_group_sum(const struct sample_group *group)
{
	struct sample_sum sum = { 0 };

	for (int locality = 0; locality < LOCALITIES; locality++)
		sample_sum_add(&sum, &group->by_locality[locality]);
	return sum;
}

static void summarise_cell(struct sample_summary *summary, const struct profile *profile,
			   const struct profile_cell *cell)
{
	const struct profile_site *site =
		cell->key.site == NO_ENTRY ? NULL : &profile->sites.items[cell->key.site];
	uint64_t samples = cell->sum.samples;

	if (cell->key.event == SAMPLED_MOVED)
		return;
	summary->unresolved += cell->key.event == SAMPLED_HIDDEN ? samples : 0;
	summary->samples += samples;
	summary->unnamed += site && site->name ? 0 : samples;
	summary->has_names |= site && (site->was_asked || site->name);
	if (!cell_is_access(cell) || cell->key.event == SAMPLED_HIDDEN)
		return;
	summary->accesses += samples;
	if (cell->key.area == NO_ENTRY ||
	    profile->areas.items[cell->key.area].key.kind == AREA_UNKNOWN)
		summary->unmapped += samples;
	summary->unlocated += cell->key.memory_node == NO_NODE ? samples : 0;
	if (cell_has_weight(cell))
		sample_sum_add(&summary->weighed, &cell->sum);
}

struct sample_summary samples_summarise(const struct sample_filter *filter)
{
	struct sample_summary summary = { 0 };

	array_for_each(cell, &profile_of(filter)->cells)
		if (filter_has_cell(filter, cell))
			summarise_cell(&summary, profile_of(filter), cell);
	return summary;
}

const char *site_label(const struct profile *profile, uint32_t index, char buffer[SITE_LABEL_SIZE])
{
	const struct profile_site *site = index == NO_ENTRY ? NULL : &profile->sites.items[index];

	if (!site)
		return "[not kept]";
	if (site->name)
		return site->name;
	if (profile->areas.items[site->key.area].key.kind == AREA_GUEST)
		return "[guest]";
	snprintf(buffer, SITE_LABEL_SIZE, "0x%" PRIx64, site->key.address);
	return buffer;
}

uint64_t site_identity(const struct profile *profile, uint32_t index)
{
	const struct profile_site *site = index == NO_ENTRY ? NULL : &profile->sites.items[index];
	const struct profile_area *area = site ? &profile->areas.items[site->key.area] : NULL;

	if (!site)
		return 0;
	return hash_text(site->name ? hash_text(0, site->name) : site->key.address,
			 area->name ?: "");
}
