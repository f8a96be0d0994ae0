#include "profiler.h"

#include "base/clock.h"
#include <unistd.h>

int profiler_open(struct profiler *profiler, const char *sysroot, struct error *err)
{
	int rc;

	*profiler = (struct profiler){
		.spaces.root = &profiler->root,
		.locator.root = &profiler->root,
		.aggregator = { .interval = 1, .page_bytes = (uint64_t)getpagesize() },
	};
	rc = sysroot_open(&profiler->root, sysroot, err);
	if (!rc && physical_map_read(&profiler->locator.physical, &profiler->root) < 0)
		return error_no_memory(err);
	return rc;
}

void profiler_close(struct profiler *profiler)
{
	profile_free(profiler->aggregator.profile);
	spaces_forget(&profiler->spaces, UINT64_MAX);
	locator_free(&profiler->locator);
	sysroot_close(&profiler->root);
}

static void add_sample(struct profiler *profiler, struct sample *sample, uint64_t now_ns)
{
	struct address_space *space = spaces_for(&profiler->spaces, sample, now_ns);

	/* The page at a guest's address in the host process is another page altogether. */
	if (sample_may_be_guests(&profiler->aggregator, sample, space))
		sample->memory_node = locator_physical_node(&profiler->locator, &sample->access);
	aggregate(&profiler->aggregator, sample, space);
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

	if (!profile)
		return;
	profiler->aggregator.profile = profile;
	profiler->aggregator.backlog = &profiler->backlog;
	areas = profile->areas.count;
	profile->dropped += batch->dropped;
	batch_seal(batch);
	locator_locate(&profiler->locator, batch, now_ns);
	array_for_each(item, &batch->items) {
		if (item->kind == ITEM_SAMPLE)
			add_sample(profiler, &item->sample, now_ns);
		else
			spaces_apply(&profiler->spaces, item, now_ns);
	}
	aggregate_backlog(&profiler->aggregator);
	tell_of_code(profiler, areas);
}

struct profile *profiler_take(struct profiler *profiler, struct task_key focus)
{
	struct profile *profile = profiler->aggregator.profile ?: profile_new(PROFILE_LIMIT);

	profiler->aggregator.profile = profile;
	if (profile && focus.id > 0)
		aggregate_areas(&profiler->aggregator, focus,
				spaces_reread(&profiler->spaces, focus.id, monotonic_ns()));

	profiler->aggregator.profile = NULL;
	profiler->aggregator.interval++;
	spaces_forget(&profiler->spaces, profiler->taken_ns);
	profiler->taken_ns = monotonic_ns();
	return profile;
}
