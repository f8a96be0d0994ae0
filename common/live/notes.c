#include "notes.h"

#include "base/clock.h"

static void note_feature(struct frame *frame, enum note_code code, const struct feature *feature)
{
	bool has_fix =
		feature->cause != CAUSE_CPU_LACKS_IT && feature->cause != CAUSE_NO_KNOWN_EVENTS;

	if (feature->state != AVAILABLE)
		notes_add(&frame->notes, code, .reason = feature->reason,
			  .remedy = has_fix ? feature->fix : NULL);
}

static void note_counters(struct frame *frame, const struct feature *features)
{
	const struct feature *rma = &features[FEATURE_RMA], *lma = &features[FEATURE_LMA],
			     *cpi = &features[FEATURE_CPI];

	if (!features_share_cause(rma, lma)) {
		note_feature(frame, NOTE_NO_RMA, rma);
		note_feature(frame, NOTE_NO_LMA, lma);
		note_feature(frame, NOTE_NO_CPI, cpi);
	} else if (!features_share_cause(rma, cpi)) {
		note_feature(frame, NOTE_NO_RMA_OR_LMA, rma);
		note_feature(frame, NOTE_NO_CPI, cpi);
	} else {
		note_feature(frame, NOTE_NO_COUNTERS, rma);
	}
}

static void note_access(struct frame *frame, const struct machine *machine,
			const struct live_options *options)
{
	const struct feature *features = machine->features;
	bool has_targets = options->pids->count || options->command_pid;

	if (machine->access == ACCESS_SYSTEM && !options->with_isolated_cpus)
		note_feature(frame, NOTE_CPUS_LEFT_OUT, &features[FEATURE_ALL_CPUS]);
	else if (machine->access == ACCESS_OWN_TASKS && !has_targets)
		note_feature(frame, NOTE_ONLY_PROC_WITHOUT_TARGET, &features[FEATURE_SYSTEM_WIDE]);
	else if (machine->access == ACCESS_PROC)
		note_feature(frame, NOTE_ONLY_PROC, &features[FEATURE_SYSTEM_WIDE]);
}

static void note_gaps(struct frame *frame)
{
	uint64_t busy_ns = 0, unattributed_ns = 0;

	array_for_each(node, &frame->nodes) {
		busy_ns += node->total.cpu_ns;
		unattributed_ns += node->unattributed.cpu_ns;
	}
	if (frame->lost)
		notes_add(&frame->notes, NOTE_RECORDS_LOST);
	if (frame->access == ACCESS_SYSTEM && unattributed_ns > busy_ns / 100 + 20 * NS_PER_MS)
		notes_add(&frame->notes, NOTE_TIME_UNATTRIBUTED);
}

static void note_sub_numa(struct frame *frame, const struct machine *machine)
{
	const struct platform *platform = machine->platform;

	if (machine->topology.has_sub_numa && platform->has_fixed_counters &&
	    !platform->events[ROLE_RMA_SNC].name && frame->task_counters & COUNTER_BIT(COUNTER_RMA))
		notes_add(&frame->notes, NOTE_SUB_NUMA, .subject = platform->title);
}

/* A caveat is left to doctor, unless the events are unverified or some cores lack one. */
static void note_caveat(struct frame *frame, const struct machine *machine)
{
	const struct platform *platform = machine->platform;
	bool is_due = platform->matches_later_families && frame->task_counters;
	char *subject;

	array_for_each(plan, &machine->plans)
		is_due |= (frame->task_counters & ~plan->counters) != 0;
	if (!is_due || !platform->caveat)
		return;
	subject = easprintf("%s, %s", platform->title, platform->caveat);
	notes_add(&frame->notes, NOTE_CPU_CAVEAT, .subject = subject);
	free(subject);
}

void machine_add_notes(struct frame *frame, const struct machine *machine,
		       const struct live_options *options)
{
	const struct feature *features = machine->features;

	if (options->request.needs & NEED_BANDWIDTH)
		note_feature(frame, NOTE_NO_BANDWIDTH, &features[FEATURE_BANDWIDTH]);
	if (options->request.needs & NEED_L3)
		note_feature(frame, NOTE_NO_L3, &features[FEATURE_L3]);
	note_gaps(frame);
	note_counters(frame, features);
	note_sub_numa(frame, machine);
	note_caveat(frame, machine);
	note_access(frame, machine, options);
	note_feature(frame, NOTE_TASKS_HIDDEN, &features[FEATURE_ALL_TASKS]);
}
