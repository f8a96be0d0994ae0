#include "profiler.h"

#include "base/clock.h"
#include "small_sites.h"
#include <signal.h>
#include <unistd.h>

#define INTERVALS_PER_TRIM 8

static bool find_rule(void *context, pid_t pid, const struct maps_entry *mapping, uint64_t address,
		      struct unwind_rule *rule)
{
	struct profiler *profiler = context;

	profiler->symbols = profiler->symbols ?: symbols_open(&profiler->root);
	return symbols_find_unwind_rule(
		profiler->symbols, &(struct mapped_address){ pid, NULL, mapping, address }, rule);
}

static bool find_small_site(void *context, pid_t pid, uint64_t table, uint64_t address,
			    struct small_site *site)
{
	struct profiler *profiler = context;

	return small_site_read(code_reader_memory(&profiler->tracker_reader, pid), table, address,
			       site);
}

int profiler_open(struct profiler *profiler, const char *sysroot, struct error *err)
{
	int rc;

	*profiler = (struct profiler){
		.maps.root = &profiler->root,
		.address_recovery.reader.root = &profiler->root,
		.page_lookup.root = &profiler->root,
		.objects = { find_small_site, profiler },
		.tracker_reader.root = &profiler->root,
		.aggregator = { .interval = 1, .page_bytes = (uint64_t)getpagesize() },
	};
	if (host_arch() && symbols_have_source_lines())
		profiler->aggregator.unwinder =
			(struct unwinder){ find_rule, profiler,
					   host_arch()->stack_registers.code_mask };
	rc = sysroot_open(&profiler->root, sysroot, err);
	if (!rc)
		physical_map_read(&profiler->page_lookup.physical, &profiler->root);
	return rc;
}

void profiler_rest(struct profiler *profiler)
{
	address_recovery_free(&profiler->address_recovery);
	symbols_close(profiler->symbols);
	profiler->symbols = NULL;
}

void profiler_close(struct profiler *profiler)
{
	profiler_rest(profiler);
	profile_free(profiler->aggregator.profile);
	proc_maps_free(&profiler->maps);
	page_lookup_free(&profiler->page_lookup);
	batch_free(&profiler->stalls);
	object_table_free(&profiler->objects);
	code_reader_close(&profiler->tracker_reader);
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
	kept.stack = NULL;
	if (profiler->aggregator.has_several_nodes)
		batch_add_sample(&profiler->stalls, 0, &kept);
}

static bool wants_object(const struct aggregator *aggregator, const struct sample *sample)
{
	return aggregator->request.needs & NEED_OBJECTS && sample->is_followed &&
	       sample->event >= SAMPLED_LOAD && sample->event <= SAMPLED_STALL;
}

static void add_sample(struct profiler *profiler, struct sample *sample, uint64_t now_ns)
{
	/* Unless a view shows areas, records do not keep the mappings of data up to date. */
	struct address_space *space =
		proc_maps_for(&profiler->maps, sample, profiler->aggregator.request.needs, now_ns);

	if (sample->is_touch) {
		object_table_touch(&profiler->objects, &profiler->aggregator, sample, space);
		return;
	}
	/* The page at a guest's address in the host process is another page altogether. */
	if (sample_may_be_guests(&profiler->aggregator, sample, space))
		sample->memory_node =
			page_lookup_physical_node(&profiler->page_lookup, &sample->access);
	if (sample->event == SAMPLED_STALL)
		settle_stall(profiler, sample, space);
	if (wants_object(&profiler->aggregator, sample) &&
	    !sample_may_be_guests(&profiler->aggregator, sample, space))
		sample->object_number =
			object_table_find(&profiler->objects, &profiler->aggregator, sample, space);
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
	for (struct batch_item *item = items; item < items + count; item++) {
		/* Not our own time, which may be far behind the program's. */
		profiler->objects.now_ns = item->time_ns;
		add_sample(profiler, &item->sample, now_ns);
	}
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

static void apply_item(struct profiler *profiler, const struct batch_item *item, uint64_t now_ns)
{
	if (item->is_allocation) {
		object_table_allocate(&profiler->objects, item->allocation);
		return;
	}
	proc_maps_apply(&profiler->maps, &item->change, now_ns);
	object_table_apply(&profiler->objects, &item->change);
}

static void finish_objects(struct profiler *profiler, const struct batch *batch)
{
	struct object_table *objects = &profiler->objects;
	struct profile *profile = profiler->aggregator.profile;

	if (batch->doubted_bytes)
		object_table_forget_blocks(objects, batch->doubted_bytes);
	/* What nobody follows would go out of date. */
	if (!(profiler->aggregator.request.needs & NEED_OBJECTS))
		object_table_free(objects);
	profile->objects_left_out += objects->left_out;
	profile->has_untracked_objects |= objects->has_untracked;
	objects->has_untracked = false;
	objects->left_out = 0;
	code_reader_close(&profiler->tracker_reader);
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
		if (!item->is_sample && !item->is_allocation && item->change.kind == MAPS_EXEC)
			proc_maps_announce_exec(&profiler->maps, item->change.pid);
	count_moves(profiler, now_ns);
	for (size_t first = 0, after = 0; first < batch->items.count; first = ++after) {
		while (after < batch->items.count && batch->items.items[after].is_sample)
			after++;
		add_samples(profiler, batch->items.items + first, after - first, now_ns);
		if (after < batch->items.count)
			apply_item(profiler, &batch->items.items[after], now_ns);
	}
	/* Last, because the samples at hand are mostly from before the loss. */
	if (batch->has_gap)
		proc_maps_distrust(&profiler->maps);
	finish_objects(profiler, batch);
	aggregate_backlog(&profiler->aggregator);
	tell_of_code(profiler, areas);
}

static bool is_unused_since(const struct process_maps *process, const void *ns)
{
	return process->proc.used_ns < *(const uint64_t *)ns;
}

/* Its last samples may still be on their way, but they are few. */
static bool is_gone(void *context, pid_t pid)
{
	(void)context;
	return kill(pid, 0) && errno == ESRCH;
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
	if (profiler->aggregator.interval % INTERVALS_PER_TRIM == 0) {
		object_table_sweep(&profiler->objects, is_gone);
		if (profiler->symbols)
			symbols_trim(profiler->symbols);
	}
	maps_table_sweep(&profiler->maps.table, is_unused_since, &profiler->taken_ns);
	profiler->taken_ns = monotonic_ns();
	return profile;
}
