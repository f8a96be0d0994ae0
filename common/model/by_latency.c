/* Loads by how long they took. */
#include "base/util.h"
#include "grouping.h"

static bool classify_locality(struct sample_group *group, const struct hist_entry *entry,
			      const struct sample_filter *filter)
{
	(void)filter;
	group->key.kind = entry->key.locality;
	return entry->key.event == SAMPLED_LOAD && entry->sum.timed;
}

static int compare_cycles(const void *left, const void *right)
{
	const struct profile_latency *a = left, *b = right;

	return COMPARE(a->key.cycles, b->key.cycles);
}

static struct sample_group *group_of(struct sample_groups *groups,
				     const struct profile_latency *latency)
{
	struct sample_group wanted = group_for(latency->key.process);

	wanted.key.kind = latency->key.locality;
	return groups_find(groups, &wanted);
}

/* By nearest rank. A group's whole is the weight of its latencies, and its weight those so far. */
static void set_percentiles(struct sample_groups *groups, const struct sample_filter *filter)
{
	static const double percents[PERCENTILES] = { 50, 90, 99 };
	ARRAY(struct profile_latency) sorted = { 0 };

	array_for_each(group, groups)
		group->weight = group->whole = 0;
	array_for_each(latency, &profile_of(filter)->latencies) {
		if (!filter_has_task(filter, latency->key.process, latency->key.tid))
			continue;
		group_of(groups, latency)->whole += latency->weight;
		array_append(&sorted, *latency);
	}
	array_sort(&sorted, compare_cycles);
	array_for_each(latency, &sorted) {
		struct sample_group *group = group_of(groups, latency);

		for (int p = 0; p < PERCENTILES; p++)
			if (group->weight * 100 < group->whole * percents[p])
				group->percentiles[p] = latency->key.cycles;
		group->weight += latency->weight;
	}
	array_free(&sorted);
}

void group_by_locality(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_locality);
	set_percentiles(groups, filter);
	/* The share is of the cycles spent, not of the loads. */
	array_for_each(group, groups) {
		group->loads = sample_group_sum(group).timed;
		group->weight = sample_group_sum(group).weighted_cycles;
	}
	groups_set_wholes(groups, profile_of(filter));
}

/* Two buckets for each power of two: 128, 192, 256, 384 and so on. */
static uint64_t bucket_width(uint64_t cycles)
{
	return MAX(1ULL << (63 - __builtin_clzll(cycles | 1)) >> 1, 1);
}

static int compare_buckets(const void *left, const void *right)
{
	const struct sample_group *a = left, *b = right;

	return COMPARE(a->key.process, b->key.process) ?: COMPARE(a->start, b->start);
}

static struct sample_group *bucket_at(struct sample_groups *groups, uint32_t process,
				      uint64_t cycles)
{
	struct sample_group wanted = group_for(process);

	wanted.key.first = wanted.start = cycles & -bucket_width(cycles);
	wanted.end = wanted.start + bucket_width(cycles);
	return groups_find(groups, &wanted);
}

static void sort_buckets(struct sample_groups *groups)
{
	array_sort(groups, compare_buckets);
	hash_table_free(&groups->index);
}

/* Empty buckets between full ones are part of the shape. */
static void fill_gaps(struct sample_groups *groups)
{
	size_t count = groups->count;

	for (size_t i = 1; i < count; i++) {
		struct sample_group gap = group_for(groups->items[i].key.process);

		gap.end = groups->items[i - 1].end;
		while (groups->items[i - 1].key.process == gap.key.process &&
		       gap.end < groups->items[i].start) {
			gap.key.first = gap.start = gap.end;
			gap.end += bucket_width(gap.start);
			array_append(groups, gap);
		}
	}
	sort_buckets(groups);
}

void group_by_latency(struct sample_groups *groups, const struct sample_filter *filter)
{
	array_for_each(latency, &profile_of(filter)->latencies) {
		struct sample_group *group;

		if (!filter_has_task(filter, latency->key.process, latency->key.tid))
			continue;
		group = bucket_at(groups, latency->key.process, latency->key.cycles);
		group->loads += latency->samples;
		group->weight += latency->weight;
		group->by_locality[latency->key.locality].weight += latency->weight;
		group->by_locality[latency->key.locality].samples += latency->samples;
	}
	sort_buckets(groups);
	fill_gaps(groups);
	groups_set_wholes(groups, profile_of(filter));
}
