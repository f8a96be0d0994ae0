/* Words about a frame: how its figures were obtained, and why some are missing. */
#include "view/view.h"

#include "base/memory.h"

static enum note_code placement_note(int failure)
{
	switch (failure) {
	case -EACCES:
		return NOTE_PLACEMENT_DENIED;
	case -EAGAIN:
		return NOTE_PLACEMENT_DEFERRED;
	case -ENODATA:
		return NOTE_PLACEMENT_UNSURE;
	default:
		return NOTE_OTHER;
	}
}

void view_explain_placement(const struct table *table, size_t first, size_t count,
			    struct notes *notes)
{
	for (size_t i = first; i < table->rows.count && i - first < count; i++) {
		const struct frame_process *process = table->rows.items[i].process;

		if (process && process->placement && placement_note(process->placement->failure))
			notes_add(notes, placement_note(process->placement->failure));
	}
}

static void explain_objects(const struct frame *frame, struct notes *notes)
{
	char count[24];

	if (frame->is_recorded && frame->profile && !frame->profile->has_objects)
		notes_add(notes, NOTE_OBJECTS_NOT_RECORDED);
	if (!frame->profile || !frame->profile->objects_left_out)
		return;
	snprintf(count, sizeof(count), "%llu",
		 (unsigned long long)frame->profile->objects_left_out);
	notes_add(notes, NOTE_OBJECTS_LEFT_OUT, .subject = count);
}

void view_explain_gaps(unsigned int needs, const struct frame *frame, struct notes *notes)
{
	if (needs & NEED_OBJECTS)
		explain_objects(frame, notes);
	if (needs & NEED_BALANCING && !frame->knows_balancing_mode)
		notes_add(notes, NOTE_NO_BALANCING);
	if (needs & NEED_DEVICES && !frame->has_devices)
		notes_add(notes, frame->access == ACCESS_SAMPLES ? NOTE_DEVICES_NOT_IN_FILE
								 : NOTE_DEVICES_LATE);
	array_for_each(device, &frame->devices)
		if (needs & NEED_DEVICE_HOLDERS && device->has_files && !device->knows_pids)
			notes_add(notes, NOTE_DEVICE_HOLDERS_UNKNOWN);
}

const char *advice_explain_none(const struct frame *frame)
{
	if (!frame->nodes.count)
		return "No finding, because the file does not tell which nodes the machine had.";
	if (frame->nodes.count < 2)
		return "No finding: with one node, all memory is local.";
	if (!frame_has_samples(frame) && frame->access == ACCESS_SAMPLES)
		return "No finding, because nothing here gives a remote share.";
	if (!frame_has_samples(frame) && !(frame->task_counters & COUNTER_BIT(COUNTER_LMA)))
		return "No finding from placement, and nothing here gives a remote share.";
	return "No finding: no busy process is known to be misplaced.";
}

bool view_find_absence(const struct view *view, const struct frame *frame, struct note *note)
{
	const struct note *own = view->absence ? notes_find(&frame->notes, view->absence) : NULL;

	*note = own ? *own : (struct note){ NOTE_VIEW_NOT_IN_FILE, .subject = view->name };
	return own || (frame->is_recorded && view->needs & UNCORE_NEEDS);
}

enum note_code chains_explain_absence(const struct frame *frame, enum chain_event event)
{
	if (!frame->is_recorded ||
	    (event != (int)COUNTER_CYCLES && event != (int)COUNTER_INSTRUCTIONS) ||
	    (frame->profile && frame->profile->counters & COUNTER_BIT(event)))
		return 0;
	return NOTE_CHAINS_NOT_RECORDED;
}

void frame_describe_method(const struct frame *frame, char *text, size_t size)
{
	const char *sampler = frame->profile ? frame->profile->sampler : "";
	char what[32];

	if (*sampler)
		snprintf(what, sizeof(what), "%s + %s",
			 frame->task_counters ? "counted" : "CPU time", sampler);
	else
		snprintf(what, sizeof(what), "%s",
			 frame->task_counters ? "counted" : "CPU time only");
	if (frame->access == ACCESS_SAMPLES)
		snprintf(text, size, "perf.data%s%s", *sampler ? ", " : "", sampler);
	else if (frame->access == ACCESS_PROC)
		snprintf(text, size, "from /proc");
	else if (frame->access == ACCESS_OWN_TASKS)
		snprintf(text, size, "%s, own tasks", what);
	else if (frame->statistical_cpus)
		snprintf(text, size, "%s, statistical on %d CPU%s", what, frame->statistical_cpus,
			 frame->statistical_cpus > 1 ? "s" : "");
	else
		snprintf(text, size, "%s", what);
}

double frame_self_cpu_percent(const struct frame *frame)
{
	return frame->interval_ns ? 100.0 * (double)frame->self_cpu_ns / (double)frame->interval_ns
				  : 0;
}

static double percent(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)whole;
}

void samples_describe(const struct profile *profile, const struct sample_summary *summary,
		      char *text, size_t size)
{
	FILE *out = memory_check(fmemopen(text, size, "w"));

	*text = '\0';
	fprintf(out, "%llu %s samples", (unsigned long long)summary->samples,
		summary->accesses || profile->is_estimated ? profile->sampler : "counter");
	if (profile->is_estimated)
		fprintf(out, "; on data %.1f%%; unresolved %.1f%%",
			percent(summary->accesses, summary->samples),
			percent(summary->unresolved, summary->samples));
	if (profile->pages_migrated)
		fputs("; pages migrated", out);
	if (summary->accesses && profile->only_l3_misses)
		fputs(" of L3 misses", out);
	if (summary->accesses && profile->min_latency)
		fprintf(out, " from %u cycles", profile->min_latency);
	if (summary->accesses && !profile->lacks_data_mappings)
		fprintf(out, "; no mapping %.1f%%", percent(summary->unmapped, summary->accesses));
	if (summary->accesses)
		fprintf(out, "; no node %.1f%%", percent(summary->unlocated, summary->accesses));
	if (summary->has_names)
		fprintf(out, "; no symbol %.1f%%", percent(summary->unnamed, summary->samples));
	if (summary->accesses && profile->hitm == HITM_UNKNOWN)
		fputs("; this CPU cannot tell HITM", out);
	if (profile->simplified || profile->dropped)
		fprintf(out, "; past the memory bound, %llu lost detail and %llu were dropped",
			(unsigned long long)profile->simplified,
			(unsigned long long)profile->dropped);
	fclose(out);
}
