#include "frame/trim.h"

/* After the frame has lost the other processes. */
static void narrow_profile(struct frame *frame, const struct idmap *earlier)
{
	struct profile *whole = frame->profile;
	bool *kept = ecalloc(whole->processes.count, sizeof(*kept));
	struct idmap keys = { 0 };

	for (size_t i = 0; i < frame->processes.count; i++)
		idmap_put_index(&keys, task_key_number(frame->processes.items[i].key), i);
	for (uint32_t i = 0; i < whole->processes.count; i++) {
		uint64_t key = task_key_number(profile_process_key(whole, i));

		kept[i] = idmap_get(&keys, key) || (earlier && idmap_get(earlier, key));
	}
	frame->profile = profile_new(whole->limit);
	profile_merge(frame->profile, whole, kept);
	profile_free(whole);
	idmap_free(&keys);
	free(kept);
}

static void mark_lost_kin(struct frame *frame, const bool *kept)
{
	struct idmap cgroups = { 0 }, families = { 0 };

	array_for_each(process, &frame->processes) {
		if (kept[process - frame->processes.items] || process->has_exited)
			continue;
		idmap_put_index(&cgroups, hash_text(0, process->cgroups ?: ""), 0);
		idmap_put_index(&families, (uint64_t)(process->family ?: process->key.id), 0);
	}
	array_for_each(process, &frame->processes) {
		if (!kept[process - frame->processes.items])
			continue;
		process->lacks_cgroup_mates |=
			process->cgroups && idmap_get(&cgroups, hash_text(0, process->cgroups));
		process->lacks_family |=
			process->family && idmap_get(&families, (uint64_t)process->family);
	}
	idmap_free(&cgroups);
	idmap_free(&families);
}

static void narrow_processes(struct frame *frame, const bool *kept, uint32_t *indexes)
{
	uint32_t count = 0;

	mark_lost_kin(frame, kept);
	frame->is_narrowed = true;
	frame->live_processes = frame->live_threads = 0;
	for (size_t i = 0; i < frame->processes.count; i++) {
		struct frame_process *process = &frame->processes.items[i];

		indexes[i] = kept[i] ? count : NO_ENTRY;
		frame->live_processes += kept[i] && !process->has_exited;
		frame->live_threads += kept[i] ? process->unlisted_threads : 0;
		if (kept[i])
			frame->processes.items[count++] = *process;
		else
			frame_process_free(process);
	}
	frame->processes.count = count;
	array_for_each(thread, &frame->threads) {
		thread->process = indexes[thread->process];
		frame->live_threads += thread->process != NO_ENTRY && !thread->has_exited;
	}
}

static void drop_idle_threads(struct frame *frame, uint32_t *has_run)
{
	array_for_each(usage, &frame->usages)
		has_run[frame->threads.items[usage->thread].process] = true;
	array_for_each(thread, &frame->threads) {
		if (has_run[thread->process])
			continue;
		frame->processes.items[thread->process].unlisted_threads += !thread->has_exited;
		thread->process = NO_ENTRY;
	}
}

/* Removes those that have no process any more. */
static void sweep_threads(struct frame *frame, uint32_t *indexes)
{
	uint32_t threads = 0, usages = 0;

	for (size_t i = 0; i < frame->threads.count; i++) {
		indexes[i] = frame->threads.items[i].process == NO_ENTRY ? NO_ENTRY : threads;
		if (indexes[i] != NO_ENTRY)
			frame->threads.items[threads++] = frame->threads.items[i];
		else
			frame_thread_free(&frame->threads.items[i]);
	}
	frame->threads.count = threads;
	array_for_each(usage, &frame->usages) {
		usage->thread = indexes[usage->thread];
		if (usage->thread != NO_ENTRY)
			frame->usages.items[usages++] = *usage;
	}
	frame->usages.count = usages;
}

void frame_trim(struct frame *frame, const bool *kept, const struct idmap *earlier)
{
	uint32_t *scratch =
		ecalloc(frame->processes.count + frame->threads.count, sizeof(*scratch));

	if (kept)
		narrow_processes(frame, kept, scratch);
	else
		drop_idle_threads(frame, scratch);
	sweep_threads(frame, scratch);
	free(scratch);
	if (frame->profile && kept)
		narrow_profile(frame, earlier);
}
