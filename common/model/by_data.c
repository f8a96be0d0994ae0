/* Samples by their data: its mapping, variable, level, node and pages. */
#include "base/util.h"
#include "grouping.h"

static void describe_area(struct sample_group *group, const struct profile *profile, uint32_t index)
{
	group->key.first = group->area = index;
	if (index != NO_ENTRY) {
		group->start = profile->areas.items[index].key.start;
		group->end = profile->areas.items[index].end;
	}
}

static bool classify_area(struct sample_group *group, const struct hist_entry *entry,
			  const struct sample_filter *filter)
{
	describe_area(group, profile_of(filter), entry->key.area);
	return entry_is_access(entry);
}

void group_by_area(struct sample_groups *groups, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);

	for (uint32_t i = 0; profile->focus && i < profile->areas.count; i++) {
		const struct profile_area *area = &profile->areas.items[i];
		struct sample_group unsampled = group_for(area->key.process);

		describe_area(&unsampled, profile, i);
		if (area->key.kind == AREA_MAPPING && filter->processes[area->key.process] &&
		    profile_process_key(profile, area->key.process).id == profile->focus)
			groups_find(groups, &unsampled);
	}
	groups_add_entries(groups, filter, classify_area);
}

/* Each process has it at an address of its own, and only what is shared has one size. */
static bool classify_pooled_area(struct sample_group *group, const struct hist_entry *entry,
				 const struct sample_filter *filter)
{
	const struct profile_area *area =
		entry->key.area == NO_ENTRY ? NULL
					    : &profile_of(filter)->areas.items[entry->key.area];

	group->area = entry->key.area;
	if (area) {
		group->key.first = hash_text(area->key.kind, area->name ?: "");
		group->key.second = hash_word(area->device, area->inode);
		group->end = area->is_shared ? area->end - area->key.start : 0;
	}
	return entry_is_access(entry);
}

void group_by_pooled_area(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_pooled_area);
}

static bool classify_operation(struct sample_group *group, const struct hist_entry *entry,
			       const struct sample_filter *filter)
{
	(void)filter;
	group->key.kind = entry->key.event == SAMPLED_STORE ? CHAIN_STORE : CHAIN_LOAD;
	return entry->key.event == SAMPLED_LOAD || entry->key.event == SAMPLED_STORE;
}

void group_by_operation(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_operation);
	array_for_each(group, groups)
		group->whole = group->weight;
}

/* What has no name is one row for each mapping, so that the shares are of all the samples. */
static bool classify_variable(struct sample_group *group, const struct hist_entry *entry,
			      const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);
	const struct profile_location *location =
		entry->key.variable == NO_ENTRY ? NULL
						: &profile->locations.items[entry->key.variable];

	describe_area(group, profile, entry->key.area);
	if (location && location->name) {
		group->variable = entry->key.variable;
		group->area = location->key.area;
		group->key.first = group->start = location->key.address - location->name_offset;
		group->key.second = hash_text(0, location->name);
	}
	return entry_is_access(entry);
}

void group_by_variable(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_variable);
}

/* Where the page's node is unknown or cannot have served the load, the hardware's word may tell. */
static int memory_node_of(const struct frame *frame, const struct hist_entry *entry)
{
	int cpu_node = entry->key.cpu_node, node = entry->key.memory_node;

	if (entry->key.locality == LOCALITY_LOCAL)
		return cpu_node == NO_NODE ? node : cpu_node;
	/* Another node's cache can hold a page of any node, this one's too. */
	if (entry->key.level == LEVEL_REMOTE_CACHE)
		return node;
	if (entry->key.locality != LOCALITY_REMOTE || (node != NO_NODE && node != cpu_node))
		return node;
	if (frame->nodes.count != 2 || cpu_node == NO_NODE)
		return NO_NODE;
	return frame->nodes.items[frame->nodes.items[0].node.id == cpu_node].node.id;
}

static bool classify_route(struct sample_group *group, const struct hist_entry *entry,
			   const struct sample_filter *filter)
{
	group->cpu_node = entry->key.cpu_node;
	group->memory_node = memory_node_of(filter->model->frame, entry);
	group->key.first = (uint64_t)group->cpu_node;
	group->key.second = (uint64_t)group->memory_node;
	return entry->key.locality != LOCALITY_NONE || entry->key.event == SAMPLED_STALL ||
	       (entry->key.event == SAMPLED_LOAD && level_is_memory(entry->key.level));
}

void group_by_route(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_route);
}

static bool classify_machine_route(struct sample_group *group, const struct hist_entry *entry,
				   const struct sample_filter *filter)
{
	group->key.process = NO_ENTRY;
	return classify_route(group, entry, filter);
}

void group_machine_by_route(struct sample_groups *groups, const struct sample_filter *filter)
{
	groups_add_entries(groups, filter, classify_machine_route);
}

static bool classify_memory_node(struct sample_group *group, const struct hist_entry *entry,
				 const struct sample_filter *filter)
{
	group->memory_node = entry->key.memory_node != NO_NODE
				     ? entry->key.memory_node
				     : memory_node_of(filter->model->frame, entry);
	group->key.process = NO_ENTRY;
	group->key.first = (uint64_t)group->memory_node;
	return entry_is_access(entry) && group->memory_node != NO_NODE;
}

void group_by_memory_node(struct sample_groups *groups, const struct sample_filter *filter)
{
	array_for_each(node, &filter->model->frame->nodes) {
		struct sample_group unsampled = group_for(NO_ENTRY);

		unsampled.memory_node = node->node.id;
		unsampled.key.first = (uint64_t)node->node.id;
		groups_find(groups, &unsampled);
	}
	groups_add_entries(groups, filter, classify_memory_node);
}

static void add_loads(struct sample_group *group, const struct sample_sum *loads)
{
	group->loads += loads->samples;
	group->weight += loads->weight;
	sample_sum_add(&group->by_locality[LOCALITY_NONE], loads);
}

static int compare_address_to_group(const void *address, const void *item)
{
	const struct sample_group *group = item;

	return *(const uint64_t *)address < group->start ? -1
							 : *(const uint64_t *)address >= group->end;
}

void group_by_range(struct sample_groups *groups, const struct sample_filter *filter)
{
	const struct profile *profile = profile_of(filter);

	array_for_each(range, &profile->ranges.pages) {
		struct sample_group group = group_for(NO_ENTRY);

		group.start = range->start;
		group.end = range->end;
		group.memory_node = range->node;
		array_append(groups, group);
	}
	array_for_each(page, &profile->pages) {
		struct sample_group *group = NULL;

		if (groups->count && filter_has_task(filter, page->key.process, page->key.tid))
			group = bsearch(&page->key.address, groups->items, groups->count,
					sizeof(*group), compare_address_to_group);
		if (group)
			add_loads(group, &page->sum);
	}
	groups_set_wholes(groups, profile);
}

static int compare_regions(const void *left, const void *right)
{
	const struct profile_page *a = left, *b = right;

	return COMPARE(a->key.address, b->key.address) ?: COMPARE(a->key.node, b->key.node);
}

static void add_region(struct sample_groups *groups, const struct profile_page *region,
		       uint64_t area_end)
{
	struct sample_group *last = groups->count ? &groups->items[groups->count - 1] : NULL;

	if (!last || last->end < region->key.address || last->memory_node != region->key.node) {
		last = array_push(groups);
		*last = group_for(NO_ENTRY);
		last->start = region->key.address;
		last->memory_node = (int)region->key.node;
	}
	last->end = MIN((region->key.address & -REGION_BYTES) + REGION_BYTES, area_end);
	add_loads(last, &region->sum);
}

void group_by_region(struct sample_groups *groups, const struct sample_filter *filter)
{
	ARRAY(struct profile_page) regions = { 0 };

	array_for_each(page, &profile_of(filter)->pages)
		if (filter_has_task(filter, page->key.process, page->key.tid) &&
		    page->key.address >= filter->area_start && page->key.address < filter->area_end)
			array_append(&regions, *page);
	array_sort(&regions, compare_regions);
	array_for_each(region, &regions)
		add_region(groups, region, filter->area_end);
	array_free(&regions);
	groups_set_wholes(groups, profile_of(filter));
}
