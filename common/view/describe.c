/* Words about a frame: how its figures were obtained, and why some are missing. */
#include "view/view.h"

#include "base/memory.h"
#include "getters.h"
#include <math.h>

/* Well past the error of the fewest samples that give a share. */
#define MIN_DISAGREEMENT_POINTS 20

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

char *row_explain_disagreement(const struct row *row)
{
	struct sampled sampled = row_sampled(row);
	struct figure counted = metric_remote_percent(row_measured(row));
	struct figure share = sampled_remote_percent(row->frame, &sampled);
	char counters[48] = "its counters saw no access to memory";
	const char *why = "The counters and the sampler see different loads, because they treat "
			  "prefetches and fast loads differently.";

	if (counted.state == FIGURE_UNKNOWN || share.state != FIGURE_KNOWN ||
	    fabs(share.number - counted.number) <= MIN_DISAGREEMENT_POINTS)
		return NULL;
	if (counted.state == FIGURE_KNOWN)
		snprintf(counters, sizeof(counters), "its counters say %.0f%% remote",
			 counted.number);
	if (frame_has_estimates(row->frame))
		why = "The timer's samples are a share of time, in which slow accesses weigh more.";
	else if (share.number > counted.number && 2 * sampled.remote_cache > sampled.remote.samples)
		why = "Most of those loads found their line in another node's cache, and RMA "
		      "counts "
		      "only what memory serves. Look for a contended cache line.";
	return easprintf("%s, but %.0f%% of its samples are remote. %s", counters, share.number,
			 why);
}

const char *advice_explain_none(const struct frame *frame)
{
	if (!frame->nodes.count)
		return "No finding, because the file does not tell which nodes the machine had.";
	if (frame->nodes.count < 2)
		return "No finding: with one node, all memory is local. That does not rule out "
		       "false sharing, which the view lines shows.";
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

/* Piped text has always had each of these, so scripts may look for them. */
static void add_gap(FILE *out, bool is_piped, const char *label, const char *words, uint64_t part,
		    uint64_t whole)
{
	if (is_piped)
		fprintf(out, "; %s %.1f%%", label, percent(part, whole));
	else if (percent(part, whole) >= 0.05)
		fprintf(out, "; %.1f%% %s", percent(part, whole), words);
}

void samples_describe(const struct profile *profile, const struct sample_summary *summary,
		      bool is_piped, char *text, size_t size)
{
	FILE *out = memory_check(fmemopen(text, size, "w"));

	*text = '\0';
	fprintf(out, "%llu %s samples", (unsigned long long)summary->samples,
		summary->accesses || profile->is_estimated ? profile->sampler : "counter");
	if (profile->is_estimated) {
		add_gap(out, is_piped, "on data", "on data", summary->accesses, summary->samples);
		add_gap(out, is_piped, "unresolved", "without an address", summary->unresolved,
			summary->samples);
	}
	if (profile->pages_migrated)
		fputs("; pages migrated", out);
	if (summary->accesses && profile->only_l3_misses)
		fputs(" of L3 misses", out);
	if (summary->accesses && profile->min_latency)
		fprintf(out, is_piped ? " from %u cycles" : " of loads that took %u cycles or more",
			profile->min_latency);
	if (summary->accesses && !profile->lacks_data_mappings)
		add_gap(out, is_piped, "no mapping", "in no mapping", summary->unmapped,
			summary->accesses);
	if (summary->accesses)
		add_gap(out, is_piped, "no node", "on an unknown node", summary->unlocated,
			summary->accesses);
	if (summary->has_names)
		add_gap(out, is_piped, "no symbol", "in unnamed code", summary->unnamed,
			summary->samples);
	if (summary->accesses && profile->hitm == HITM_UNKNOWN)
		fputs("; this CPU cannot tell HITM", out);
	if (is_piped && (profile->simplified || profile->dropped))
		fprintf(out, "; past the memory bound, %llu lost detail and %llu were dropped",
			(unsigned long long)profile->simplified,
			(unsigned long long)profile->dropped);
	if (!is_piped && profile->simplified)
		fprintf(out,
			"; %llu lost their code or cache line, because numatop's tables were full",
			(unsigned long long)profile->simplified);
	if (!is_piped && profile->dropped)
		fprintf(out, "; %llu were dropped, because numatop had no room for them",
			(unsigned long long)profile->dropped);
	fclose(out);
}
