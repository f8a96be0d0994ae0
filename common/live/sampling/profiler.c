#include "profiler.h"

#include "base/clock.h"
#include <unistd.h>

int profiler_open(struct profiler *profiler, const char *sysroot, struct error *err)
{
	int rc;

	*profiler = (struct profiler){
		.maps.root = &profiler->root,
		.address_recovery.reader.root = &profiler->root,
		.page_lookup.root = &profiler->root,
		.aggregator = { .interval = 1, .page_bytes = (uint64_t)getpagesize() },
	};
	rc = sysroot_open(&profiler->root, sysroot, err);
	if (!rc)
		physical_map_read(&profiler->page_lookup.physical, &profiler->root);
	return rc;
}

void profiler_close(struct profiler *profiler)
{
	profile_free(profiler->aggregator.profile);
	proc_maps_free(&profiler->maps);
	page_lookup_free(&profiler->page_lookup);
	address_recovery_free(&profiler->address_recovery);
	batch_free(&profiler->stalls);
	sysroot_close(&profiler->root);
}

/* A stall that is in no mapping comes of a misreading. */
static void settle_stall(struct profiler *profiler, struct sample *sample,
			 const struct address_space *space)
{
	struct sample kept = *sample;

	if (sample->memory_node == NO_NODE) {
		if (!address_space_find(space, sample->access.address))
			sample->event = SAMPLED_HIDDEN;
		return;
	}
	address_recovery_note_page(&profiler->address_recovery, sample);
	kept.chain_length = 0;
	kept.registers = NULL;
	if (profiler->aggregator.has_several_nodes)
		batch_add_sample(&profiler->stalls, 0, &kept);
}

static void add_sample(struct profiler *profiler, struct sample *sample, uint64_t now_ns)
{
	/* Unless a view shows areas, records do not keep the mappings of data up to date. */
	struct address_space *space =
		proc_maps_for(&profiler->maps, sample, profiler->aggregator.request.needs, now_ns);

	/* The page at a guest's address in the host process is another page altogether. */
	if (sample_may_be_guests(&profiler->aggregator, sample, space))
		sample->memory_node =
			page_lookup_physical_node(&profiler->page_lookup, &sample->access);
	if (sample->event == SAMPLED_STALL)
		settle_stall(profiler, sample, space);
	aggregate(&profiler->aggregator, sample, space);
}

/* No mapping changes among them. */
static void add_samples(struct profiler *profiler, struct batch_item *items, size_t count,
			uint64_t now_ns)
{
	for (struct batch_item *item = items; item < items + count; item++)
		if (item->sample.event == SAMPLED_HIDDEN)
			address_recover(
				&profiler->address_recovery, &item->sample, item->time_ns,
				proc_maps_for(&profiler->maps, &item->sample, false, now_ns));
	page_lookup_locate(&profiler->page_lookup, items, count, now_ns);
	for (struct batch_item *item = items; item < items + count; item++)
		add_sample(profiler, &item->sample, now_ns);
}

/*
 * A page is located some time after its sample, and may have moved in between. How often pages
 * move in as long again after that tells how often.
 */
static void count_moves(struct profiler *profiler, uint64_t now_ns)
{
	struct batch *stalls = &profiler->stalls;

	if (!stalls->items.count)
		return;
	page_lookup_forget(&profiler->page_lookup);
	array_for_each(item, &stalls->items)
		item->earlier_node = item->sample.memory_node;
	page_lookup_locate(&profiler->page_lookup, stalls->items.items, stalls->items.count,
			   now_ns);
	array_for_each(item, &stalls->items) {
		if (item->sample.memory_node == NO_NODE ||
		    item->sample.memory_node == item->earlier_node)
			continue;
		profiler->aggregator.profile->pages_migrated = true;
		item->sample.event = SAMPLED_MOVED;
		aggregate(&profiler->aggregator, &item->sample, &profiler->maps.table.empty);
	}
	batch_free(stalls);
}

static void tell_of_code(const struct profiler *profiler, size_t first_area)
{
	const struct profile *profile = profiler->aggregator.profile;

	for (size_t i = first_area; profiler->on_code_mapping && i < profile->areas.count; i++) {
		const struct profile_area *area = &profile->areas.items[i];
		struct maps_entry mapping = profile_area_mapping(area);

		if (area->is_executable)
			profiler->on_code_mapping(
				profiler->context,
				profile_process_key(profile, area->key.process).id, &mapping);
	}
}

void profiler_add(struct profiler *profiler, struct batch *batch)
{
	struct profile *profile = profiler->aggregator.profile ?: profile_new(PROFILE_LIMIT);
	uint64_t now_ns = monotonic_ns();
	size_t areas;

	profiler->aggregator.profile = profile;
	profile->line_bytes = profiler->aggregator.line_bytes;
	profiler->aggregator.backlog = &profiler->backlog;
	areas = profile->areas.count;
	profile->dropped += batch->dropped;
	batch_seal(batch);
	array_for_each(item, &batch->items)
		if (!item->is_sample && item->change.kind == MAPS_EXEC)
			proc_maps_announce_exec(&profiler->maps, item->change.pid);
	count_moves(profiler, now_ns);
	for (size_t first = 0, after = 0; first < batch->items.count; first = ++after) {
		while (after < batch->items.count && batch->items.items[after].is_sample)
			after++;
		add_samples(profiler, batch->items.items + first, after - first, now_ns);
		if (after < batch->items.count)
			proc_maps_apply(&profiler->maps, &batch->items.items[after].change, now_ns);
	}
	/* Last, because the samples at hand are mostly from before the loss. */
	if (batch->has_gap)
		proc_maps_distrust(&profiler->maps);
	aggregate_backlog(&profiler->aggregator);
	tell_of_code(profiler, areas);
}

static bool is_unused_since(const struct process_maps *process, const void *ns)
{
	return process->proc.used_ns < *(const uint64_t *)ns;
}

struct profile *profiler_take(struct profiler *profiler, struct task_key focus)
{
	struct profile *profile = profiler->aggregator.profile ?: profile_new(PROFILE_LIMIT);

	profiler->aggregator.profile = profile;
	if (focus.id > 0)
		aggregate_areas(&profiler->aggregator, focus,
				proc_maps_reread(&profiler->maps, focus.id, monotonic_ns()));

	profiler->aggregator.profile = NULL;
	profiler->aggregator.interval++;
	address_recovery_end_interval(&profiler->address_recovery);
	maps_table_sweep(&profiler->maps.table, is_unused_since, &profiler->taken_ns);
	profiler->taken_ns = monotonic_ns();
	return profile;
}
