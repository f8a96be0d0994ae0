#include "frame/trim.h"

#define MAX_REMEMBERED_LINES (1 << 16)

int frame_trim_lines(struct frame *frame, struct idmap *contended)
{
	struct profile *profile = frame->profile;
	size_t count = 0;
	int rc = 0;

	if (!profile)
		return 0;
	if (contended->count > MAX_REMEMBERED_LINES)
		idmap_free(contended);
	array_for_each(line_access, &profile->line_accesses)
		if (!rc && line_access->hitm)
			rc = idmap_put_index(contended, line_access->key.line, 0);
	array_for_each(line_access, &profile->line_accesses)
		if (idmap_get(contended, line_access->key.line))
			profile->line_accesses.items[count++] = *line_access;
	profile->line_accesses.count = count;
	hash_table_free(&profile->index.line_accesses);
	return rc;
}

/* After the frame has lost the other processes. */
static int narrow_profile(struct frame *frame)
{
	const struct profile *whole = frame->profile;
	struct profile *narrow = profile_new(whole->limit);
	bool *kept = calloc(whole->processes.count + 1, sizeof(*kept));
	struct idmap keys = { 0 };
	int rc = narrow && kept ? 0 : -ENOMEM;

	for (size_t i = 0; !rc && i < frame->processes.count; i++)
		rc = idmap_put_index(&keys, task_key_number(frame->processes.items[i].key), i);
	for (uint32_t i = 0; !rc && i < whole->processes.count; i++)
		kept[i] = idmap_get(&keys, task_key_number(profile_process_key(whole, i)));
	rc = rc ?: profile_merge(narrow, whole, kept);
	profile_free(frame->profile);
	frame->profile = narrow;
	idmap_free(&keys);
	free(kept);
	return rc;
}

static void narrow_processes(struct frame *frame, const bool *kept, uint32_t *indexes)
{
	uint32_t count = 0;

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
	}
	frame->threads.count = threads;
	array_for_each(usage, &frame->usages) {
		usage->thread = indexes[usage->thread];
		if (usage->thread != NO_ENTRY)
			frame->usages.items[usages++] = *usage;
	}
	frame->usages.count = usages;
}

int frame_trim(struct frame *frame, const bool *kept)
{
	uint32_t *scratch =
		calloc(frame->processes.count + frame->threads.count + 1, sizeof(*scratch));

	if (!scratch)
		return -ENOMEM;
	if (kept)
		narrow_processes(frame, kept, scratch);
	else
		drop_idle_threads(frame, scratch);
	sweep_threads(frame, scratch);
	free(scratch);
	return frame->profile && kept ? narrow_profile(frame) : 0;
}
