/* Samples by their code: its function, or the calls that led there. */
#include "grouping.h"

#include <string.h>

const char *chain_event_name(enum chain_event event)
{
	static const char *const names[CHAIN_EVENTS] = {
		[COUNTER_RMA] = "rma",
		[COUNTER_LMA] = "lma",
		[COUNTER_INSTRUCTIONS] = "instructions",
		[COUNTER_CYCLES] = "cycles",
		[CHAIN_CACHE] = "cache",
		[CHAIN_STORE] = "store",
		[CHAIN_LOAD] = "load",
	};

	return names[event];
}

static bool classify_function(struct sample_group *group, const struct profile_cell *cell,
			      const struct sample_filter *filter)
{
	group->site = cell->key.site;
	group->key.first = site_identity(profile_of(filter), cell->key.site);
	return cell_is_access(cell);
}

/* Has each function stand for itself by the place in it with the most samples. */
static int choose_hottest_sites(struct sample_groups *groups, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	double *heat = calloc(profile->sites.count + 1, sizeof(*heat));

	if (!heat)
		return -ENOMEM;
	array_for_each(cell, &profile->cells) {
		struct sample_group wanted = group_for(cell->key.process), *group;

		if (cell->key.site == NO_ENTRY || !cell_is_access(cell) ||
		    cell->key.event == SAMPLED_STORE ||
		    !filter_has_task(filter, cell->key.process, cell->key.tid))
			continue;
		classify_function(&wanted, cell, filter);
		group = groups_find(groups, &wanted);
		heat[cell->key.site] += cell->sum.weight;
		if (group && heat[cell->key.site] > heat[group->site])
			group->site = cell->key.site;
	}
	free(heat);
	return 0;
}

int group_by_function(struct sample_groups *groups, const struct sample_filter *filter)
{
	return groups_add_cells(groups, filter, classify_function) ?: choose_hottest_sites(groups, filter) ?: groups_list_sites(groups, profile_of(filter), false);
}

static enum chain_event chain_event_of(const struct profile_cell *cell)
{
	if (!cell_is_access(cell))
		return cell->key.event;
	if (cell->key.locality != LOCALITY_NONE)
		return (enum chain_event)(cell->key.locality == LOCALITY_REMOTE ? COUNTER_RMA
										: COUNTER_LMA);
	return cell->key.event == SAMPLED_STORE ? CHAIN_STORE : CHAIN_CACHE;
}

static bool classify_chain(struct sample_group *group, const struct profile_cell *cell,
			   const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	enum chain_event event = chain_event_of(cell);

	if (filter->event == CHAIN_LOAD && cell_is_access(cell) && cell->key.event != SAMPLED_STORE)
		event = CHAIN_LOAD;
	else if (cell->key.event >= SAMPLED_STALL && cell->key.locality == LOCALITY_NONE)
		return false;
	if (filter->event != CHAIN_EACH && filter->event != event)
		return false;
	/* A counter and the sampler have different periods, so their samples do not add up. */
	if (cell_is_access(cell) && event < CHAIN_CACHE && profile->counters & COUNTER_BIT(event))
		return false;
	group->site = cell->key.site;
	group->key.kind = event;
	for (uint32_t site = cell->key.site; site != NO_ENTRY;
	     site = profile->sites.items[site].key.caller)
		group->key.first = hash_text(group->key.first, "") + site_identity(profile, site);
	return true;
}

int groups_list_sites(struct sample_groups *groups, const struct profile *profile,
		      bool with_callers)
{
	array_for_each(group, groups) {
		uint32_t site = group->site;

		do {
			char buffer[SITE_LABEL_SIZE], **name = array_push(&group->names);

			if (!name || !(*name = strdup(site_label(profile, site, buffer))))
				return -ENOMEM;
		} while (with_callers && site != NO_ENTRY &&
			 (site = profile->sites.items[site].key.caller) != NO_ENTRY);
	}
	return 0;
}

int group_by_chain(struct sample_groups *groups, const struct sample_filter *filter)
{
	double(*wholes)[CHAIN_EVENTS] =
		calloc(profile_of(filter)->processes.count + 1, sizeof(*wholes));
	int rc = wholes ? groups_add_cells(groups, filter, classify_chain) : -ENOMEM;

	for (size_t i = 0; !rc && i < groups->count; i++)
		wholes[groups->items[i].key.process][groups->items[i].key.kind] +=
			groups->items[i].weight;
	for (size_t i = 0; !rc && i < groups->count; i++)
		groups->items[i].whole =
			wholes[groups->items[i].key.process][groups->items[i].key.kind];
	free(wholes);
	return rc ?: groups_list_sites(groups, profile_of(filter), true);
}
