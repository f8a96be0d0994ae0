/* Samples by their code: its function, or the calls that led there. */
#include "grouping.h"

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

static bool classify_function(struct sample_group *group, const struct hist_entry *entry,
			      const struct sample_filter *filter)
{
	group->location = entry->key.location;
	group->key.first = location_identity(profile_of(filter), entry->key.location);
	return entry_is_access(entry);
}

/* Has each function stand for itself by the place in it with the most samples. */
static void choose_hottest_locations(struct sample_groups *groups,
				     const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	double *heat = ecalloc(profile->locations.count, sizeof(*heat));

	array_for_each(entry, &profile->entries) {
		struct sample_group wanted = group_for(filter_owner(filter, entry)), *group;

		if (entry->key.location == NO_ENTRY || !entry_is_access(entry) ||
		    entry->key.event == SAMPLED_STORE ||
		    !filter_has_task(filter, entry->key.process, entry->key.tid))
			continue;
		classify_function(&wanted, entry, filter);
		group = groups_find(groups, &wanted);
		heat[entry->key.location] += entry->sum.weight;
		if (heat[entry->key.location] > heat[group->location])
			group->location = entry->key.location;
	}
	free(heat);
}

void group_by_function(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_function);
	choose_hottest_locations(groups, filter);
	groups_list_locations(groups, profile_of(filter), false);
}

static enum chain_event chain_event_of(const struct hist_entry *entry)
{
	if (!entry_is_access(entry))
		return entry->key.event;
	if (entry->key.locality != LOCALITY_NONE)
		return (enum chain_event)(entry->key.locality == LOCALITY_REMOTE ? COUNTER_RMA
										 : COUNTER_LMA);
	return entry->key.event == SAMPLED_STORE ? CHAIN_STORE : CHAIN_CACHE;
}

static bool classify_chain(struct sample_group *group, const struct hist_entry *entry,
			   const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	enum chain_event event = chain_event_of(entry);

	if (filter->event == CHAIN_LOAD && entry_is_access(entry) &&
	    entry->key.event != SAMPLED_STORE)
		event = CHAIN_LOAD;
	else if (entry->key.event >= SAMPLED_STALL && entry->key.locality == LOCALITY_NONE)
		return false;
	if (filter->event != CHAIN_EACH && filter->event != event)
		return false;
	/* A counter and the sampler have different periods, so their samples do not add up. */
	if (entry_is_access(entry) && event < CHAIN_CACHE && profile->counters & COUNTER_BIT(event))
		return false;
	group->location = entry->key.location;
	group->key.kind = event;
	for (uint32_t location = entry->key.location; location != NO_ENTRY;
	     location = profile->locations.items[location].key.caller)
		group->key.first =
			hash_text(group->key.first, "") + inlined_identity(profile, location);
	return true;
}

void groups_list_locations(struct sample_groups *groups, const struct profile *profile,
			   bool with_callers)
{
	array_for_each(group, groups) {
		struct named_frames frames = { 0 };
		char buffer[LOCATION_LABEL_SIZE];

		if (with_callers && group->location != NO_ENTRY)
			named_frames_add(&frames, profile, group->location);
		else
			*array_push(&frames.names) =
				estrdup(location_label(profile, group->location, buffer));
		group->names = frames.names;
		group->sources = frames.sources;
	}
}

void group_by_chain(struct sample_groups *groups, const struct sample_filter *filter)
{
	double(*wholes)[CHAIN_EVENTS] =
		ecalloc(profile_of(filter)->processes.count, sizeof(*wholes));

	groups_add_entries(groups, filter, classify_chain);
	array_for_each(group, groups)
		wholes[group->key.process][group->key.kind] += group->weight;
	array_for_each(group, groups)
		group->whole = wholes[group->key.process][group->key.kind];
	free(wholes);
	groups_list_locations(groups, profile_of(filter), true);
}
