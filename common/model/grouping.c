#include "grouping.h"

struct sample_group group_for(uint32_t process)
{
	return (struct sample_group){ .key.process = process,
				      .area = NO_ENTRY,
				      .location = NO_ENTRY,
				      .variable = NO_ENTRY,
				      .cpu_node = NO_NODE,
				      .memory_node = NO_NODE };
}

struct sample_group *groups_find(struct sample_groups *groups, const struct sample_group *wanted)
{
	size_t count = groups->count;
	uint32_t at = hash_table_find_or_add(&groups->index, groups, &wanted->key, NO_ENTRY);

	if (at == count)
		groups->items[at] = *wanted;
	return &groups->items[at];
}

static bool filter_has_entry(const struct sample_filter *filter, const struct hist_entry *entry)
{
	return filter_has_task(filter, entry->key.process, entry->key.tid) &&
	       (!filter->area_start ||
		(entry->key.area != NO_ENTRY &&
		 profile_of(filter)->areas.items[entry->key.area].key.start == filter->area_start));
}

static void add_entry(struct sample_group *group, const struct hist_entry *entry)
{
	uint64_t samples = entry->sum.samples;

	group->loads += entry->key.event == SAMPLED_LOAD ? samples : 0;
	group->stores += entry->key.event == SAMPLED_STORE ? samples : 0;
	group->hitm += entry->key.is_hitm && entry->key.event == SAMPLED_LOAD ? samples : 0;
	sampled_add_entry(&group->sampled, entry);
	group->levels[entry->key.level] += samples;
	if (!entry_has_weight(entry) && group->key.kind != CHAIN_STORE)
		return;
	group->weight += entry->sum.weight;
	sample_sum_add(&group->by_locality[entry->key.locality], &entry->sum);
}

/* A row's own samples may look fine while most of its process's are missing or out of date. */
static void set_doubts(struct sample_groups *groups, const struct sample_filter *filter)
{
	/* One further on, so that the machine's NO_ENTRY comes first. */
	struct sampled *wholes = ecalloc(profile_of(filter)->processes.count + 1, sizeof(*wholes));

	array_for_each(entry, &profile_of(filter)->entries) {
		if (!filter_has_task(filter, entry->key.process, entry->key.tid))
			continue;
		sampled_add_entry(&wholes[0], entry);
		sampled_add_entry(&wholes[filter_owner(filter, entry) + 1], entry);
	}
	array_for_each(group, groups)
		group->doubts =
			sampled_estimate(&wholes[(uint32_t)(group->key.process + 1)]).doubts;
	free(wholes);
}

void groups_add_entries(struct sample_groups *groups, const struct sample_filter *filter,
			entry_classifier *classify)
{
	array_for_each(entry, &profile_of(filter)->entries) {
		struct sample_group wanted;

		if (!filter_has_entry(filter, entry))
			continue;
		wanted = group_for(filter_owner(filter, entry));
		if (classify(&wanted, entry, filter))
			add_entry(groups_find(groups, &wanted), entry);
	}
	groups_set_wholes(groups, profile_of(filter));
	if (profile_of(filter)->is_estimated)
		set_doubts(groups, filter);
}

void groups_set_wholes(struct sample_groups *groups, const struct profile *profile)
{
	/* One further on, so that the machine's NO_ENTRY comes first. */
	double *wholes = ecalloc(profile->processes.count + 1, sizeof(*wholes));

	array_for_each(group, groups)
		wholes[(uint32_t)(group->key.process + 1)] += group->weight;
	array_for_each(group, groups)
		group->whole = wholes[(uint32_t)(group->key.process + 1)];
	free(wholes);
}

void sample_groups_free(struct sample_groups *groups)
{
	array_for_each(group, groups) {
		array_free(&group->offsets);
		array_free(&group->pids);
		array_free(&group->tids);
		strings_free(&group->names);
		strings_free(&group->sources);
		strings_free(&group->members);
		object_facts_free(group->object);
	}
	array_free(groups);
	hash_table_free(&groups->index);
}

struct sample_sum sample_group_sum(const struct sample_group *group)
{
	struct sample_sum sum = { 0 };

	for (int locality = 0; locality < LOCALITIES; locality++)
		sample_sum_add(&sum, &group->by_locality[locality]);
	return sum;
}

static void summarise_entry(struct sample_summary *summary, const struct profile *profile,
			    const struct hist_entry *entry)
{
	const struct profile_location *location =
		entry->key.location == NO_ENTRY ? NULL
						: &profile->locations.items[entry->key.location];
	uint64_t samples = entry->sum.samples;

	if (entry->key.event == SAMPLED_MOVED)
		return;
	summary->unresolved += entry->key.event == SAMPLED_HIDDEN ? samples : 0;
	summary->samples += samples;
	summary->unnamed += location && location->name ? 0 : samples;
	summary->has_names |= location && (location->was_looked_up || location->name);
	if (!entry_is_access(entry) || entry->key.event == SAMPLED_HIDDEN)
		return;
	summary->accesses += samples;
	if (entry->key.area == NO_ENTRY ||
	    profile->areas.items[entry->key.area].key.kind == AREA_UNKNOWN)
		summary->unmapped += samples;
	summary->unlocated += entry->key.memory_node == NO_NODE ? samples : 0;
	if (entry_has_weight(entry))
		sample_sum_add(&summary->weighed, &entry->sum);
}

/* Files count by their names, because many processes can run one. */
static uint32_t find_most_unnamed(const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	struct idmap counts = { 0 };
	uint32_t worst = NO_ENTRY;
	uintptr_t most = 0;

	array_for_each(entry, &profile->entries) {
		const struct profile_location *location;
		uintptr_t count;
		uint64_t file;

		if (entry->key.location == NO_ENTRY || !entry->sum.samples ||
		    !filter_has_entry(filter, entry))
			continue;
		location = &profile->locations.items[entry->key.location];
		if (location->name || !location->was_looked_up)
			continue;
		file = hash_text(0, profile->areas.items[location->key.area].name ?: "");
		count = (uintptr_t)idmap_get(&counts, file) + entry->sum.samples;
		idmap_put(&counts, file, (void *)(count ?: 1));
		worst = count > most ? location->key.area : worst;
		most = MAX(most, count);
	}
	idmap_free(&counts);
	return worst;
}

struct sample_summary samples_summarise(const struct sample_filter *filter)
{
	struct sample_summary summary = { 0 };

	array_for_each(entry, &profile_of(filter)->entries)
		if (filter_has_entry(filter, entry))
			summarise_entry(&summary, profile_of(filter), entry);
	summary.most_unnamed =
		summary.has_names && summary.unnamed ? find_most_unnamed(filter) : NO_ENTRY;
	return summary;
}
