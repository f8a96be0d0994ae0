#include "notes.h"

#include "base/clock.h"
#include <string.h>

static int note_feature(struct frame *frame, const char *consequence, const struct feature *feature)
{
	if (feature->state == AVAILABLE)
		return 0;
	if (!strcmp(feature->fix, NO_REMEDY))
		return strings_add(&frame->notes, "%s: %s", consequence, feature->reason);
	return strings_add(&frame->notes, "%s: %s; %s", consequence, feature->reason, feature->fix);
}

static int note_counters(struct frame *frame, const struct feature *features)
{
	const struct feature *rma = &features[FEATURE_RMA], *lma = &features[FEATURE_LMA],
			     *cpi = &features[FEATURE_CPI];
	bool lma_as_rma = lma->state != AVAILABLE && !strcmp(lma->reason, rma->reason);

	if (lma_as_rma && !strcmp(cpi->reason, rma->reason))
		return note_feature(frame, "No RMA, LMA or CPI", rma);
	return note_feature(frame, lma_as_rma ? "No RMA or LMA" : "No RMA", rma) ?:
	       (lma_as_rma ? 0 : note_feature(frame, "No LMA", lma)) ?:
				 note_feature(frame, "No CPI", cpi);
}

static int note_access(struct frame *frame, const struct machine *machine,
		       const struct live_options *options)
{
	const struct feature *features = machine->features;
	bool has_targets = options->pids->count || options->command_pid;

	if (machine->access == ACCESS_SYSTEM)
		return options->with_isolated_cpus ? 0
						   : note_feature(frame, "Not all CPUs are counted",
								  &features[FEATURE_ALL_CPUS]);
	if (machine->access == ACCESS_OWN_TASKS && has_targets)
		return 0;
	return note_feature(frame,
			    machine->access == ACCESS_OWN_TASKS
				    ? "Without -p or a command, only /proc is read, which misses "
				      "short-lived tasks"
				    : "Only /proc is read, which misses short-lived tasks",
			    &features[FEATURE_SYSTEM_WIDE]);
}

static int note_gaps(struct frame *frame)
{
	uint64_t busy_ns = 0, unattributed_ns = 0;

	array_for_each(node, &frame->nodes) {
		busy_ns += node->total.cpu_ns;
		unattributed_ns += node->unattributed.cpu_ns;
	}
	if (frame->lost &&
	    strings_add(&frame->notes, "Records were lost, so some time is unattributed; raise "
				       "ulimit -l, or lower -s") < 0)
		return -ENOMEM;
	if (frame->access != ACCESS_SYSTEM || unattributed_ns <= busy_ns / 100 + 20 * NS_PER_MS)
		return 0;
	return strings_add(&frame->notes,
			   "Over 1%% of the CPU time has no known task; the nodes show how much");
}

static int note_sub_numa(struct frame *frame, const struct machine *machine)
{
	const struct platform *platform = machine->platform;

	if (!machine->topology.has_sub_numa || !platform->has_fixed_counters ||
	    platform->events[ROLE_RMA_SNC].name ||
	    !(frame->task_counters & COUNTER_BIT(COUNTER_RMA)))
		return 0;
	return strings_add(&frame->notes,
			   "On %s, RMA may leave out the other nodes of the same socket",
			   platform->title);
}

static int note_hybrid(struct frame *frame, const struct machine *machine)
{
	array_for_each(plan, &machine->plans)
		if (frame->task_counters & ~plan->counters && machine->platform->caveat)
			return strings_add(&frame->notes, "On %s, %s", machine->platform->title,
					   machine->platform->caveat);
	return 0;
}

static int note_uncore(struct frame *frame, const struct feature *features, unsigned int needs)
{
	return (needs & UNCORE_NEED_BANDWIDTH
			? note_feature(frame, "No bandwidth", &features[FEATURE_BANDWIDTH])
			: 0)
		       ?: needs & UNCORE_NEED_L3
			  ? note_feature(frame, "No L3 figures", &features[FEATURE_L3])
			  : 0;
}

int notes_add(struct frame *frame, const struct machine *machine,
	      const struct live_options *options)
{
	return note_uncore(frame, machine->features, options->wish.uncore_needs) ?: note_gaps(frame) ?:
	       note_counters(frame, machine->features) ?:
	       note_sub_numa(frame, machine) ?: note_hybrid(frame, machine) ?:
	       note_access(frame, machine, options) ?:
	       note_feature(frame, "Some tasks are missing", &machine->features[FEATURE_ALL_TASKS]);
}
