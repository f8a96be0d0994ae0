#include "notes.h"

#include "base/clock.h"
#include <string.h>

static int note_feature(struct frame *frame, enum note_code code, const struct feature *feature)
{
	if (feature->state != AVAILABLE)
		notes_add(&frame->notes, code, .reason = feature->reason,
			  .remedy = strcmp(feature->fix, NO_REMEDY) ? feature->fix : NULL);
	return 0;
}

static int note_counters(struct frame *frame, const struct feature *features)
{
	const struct feature *rma = &features[FEATURE_RMA], *lma = &features[FEATURE_LMA],
			     *cpi = &features[FEATURE_CPI];
	bool lma_as_rma = lma->state != AVAILABLE && !strcmp(lma->reason, rma->reason);

	if (lma_as_rma && !strcmp(cpi->reason, rma->reason))
		return note_feature(frame, NOTE_NO_COUNTERS, rma);
	return note_feature(frame, lma_as_rma ? NOTE_NO_RMA_OR_LMA : NOTE_NO_RMA, rma) ?:
	       (lma_as_rma ? 0 : note_feature(frame, NOTE_NO_LMA, lma)) ?:
				 note_feature(frame, NOTE_NO_CPI, cpi);
}

static int note_access(struct frame *frame, const struct machine *machine,
		       const struct live_options *options)
{
	const struct feature *features = machine->features;
	bool has_targets = options->pids->count || options->command_pid;

	if (machine->access == ACCESS_SYSTEM)
		return options->with_isolated_cpus ? 0
						   : note_feature(frame, NOTE_CPUS_LEFT_OUT,
								  &features[FEATURE_ALL_CPUS]);
	if (machine->access == ACCESS_OWN_TASKS && has_targets)
		return 0;
	return note_feature(frame,
			    machine->access == ACCESS_OWN_TASKS ? NOTE_ONLY_PROC_WITHOUT_TARGET
								: NOTE_ONLY_PROC,
			    &features[FEATURE_SYSTEM_WIDE]);
}

static int note_gaps(struct frame *frame)
{
	uint64_t busy_ns = 0, unattributed_ns = 0;

	array_for_each(node, &frame->nodes) {
		busy_ns += node->total.cpu_ns;
		unattributed_ns += node->unattributed.cpu_ns;
	}
	if (frame->lost && (notes_add(&frame->notes, NOTE_RECORDS_LOST), 0) < 0)
		return -ENOMEM;
	if (frame->access != ACCESS_SYSTEM || unattributed_ns <= busy_ns / 100 + 20 * NS_PER_MS)
		return 0;
	return (notes_add(&frame->notes, NOTE_TIME_UNATTRIBUTED), 0);
}

static int note_sub_numa(struct frame *frame, const struct machine *machine)
{
	const struct platform *platform = machine->platform;

	if (!machine->topology.has_sub_numa || !platform->has_fixed_counters ||
	    platform->events[ROLE_RMA_SNC].name ||
	    !(frame->task_counters & COUNTER_BIT(COUNTER_RMA)))
		return 0;
	return (notes_add(&frame->notes, NOTE_SUB_NUMA, .subject = platform->title), 0);
}

static int note_hybrid(struct frame *frame, const struct machine *machine)
{
	array_for_each(plan, &machine->plans) {
		char *subject;

		if (!(frame->task_counters & ~plan->counters) || !machine->platform->caveat)
			continue;
		subject = xasprintf("%s, %s", machine->platform->title, machine->platform->caveat);
		notes_add(&frame->notes, NOTE_CPU_CAVEAT, .subject = subject);
		free(subject);
	}
	return 0;
}

static int note_uncore(struct frame *frame, const struct feature *features, unsigned int needs)
{
	return (needs & NEED_BANDWIDTH
			? note_feature(frame, NOTE_NO_BANDWIDTH, &features[FEATURE_BANDWIDTH])
			: 0)
		       ?: needs & NEED_L3 ? note_feature(frame, NOTE_NO_L3, &features[FEATURE_L3])
					  : 0;
}

int machine_add_notes(struct frame *frame, const struct machine *machine,
		      const struct live_options *options)
{
	return note_uncore(frame, machine->features, options->request.needs) ?: note_gaps(frame) ?:
	       note_counters(frame, machine->features) ?:
	       note_sub_numa(frame, machine) ?: note_hybrid(frame, machine) ?:
	       note_access(frame, machine, options) ?:
	       note_feature(frame, NOTE_TASKS_HIDDEN, &machine->features[FEATURE_ALL_TASKS]);
}
