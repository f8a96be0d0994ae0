#include "sampler_choice.h"

#include <string.h>

#define ACCESS_COUNTERS (COUNTER_BIT(COUNTER_RMA) | COUNTER_BIT(COUNTER_LMA))

static unsigned int counted(const struct machine *machine)
{
	unsigned int counters = 0;

	array_for_each(plan, &machine->plans)
		counters |= plan->counters;
	return machine->access == ACCESS_PROC ? 0 : counters;
}

static const struct sampler *usable_sampler(const struct machine *machine,
					    enum sampler_choice wanted)
{
	if (wanted == SAMPLER_OFF || machine->access == ACCESS_PROC)
		return NULL;
	if (wanted == SAMPLER_HARDWARE || (wanted == SAMPLER_AUTO && machine->sampler))
		return machine->sampler;
	return machine->features[FEATURE_SOFTWARE_SAMPLER].state == AVAILABLE ? &timer_sampler
									      : NULL;
}

static bool samples_unasked(const struct stream_set_options *options, const struct sampler *sampler)
{
	const struct machine *machine = options->machine;

	return options->live->sampler != SAMPLER_AUTO ||
	       ((counted(machine) & ACCESS_COUNTERS) != ACCESS_COUNTERS &&
		(machine->topology.nodes.count > 1 || sampler == &timer_sampler));
}

static bool names_tasks(const struct live_options *live)
{
	return live->pids->count || live->command_pid;
}

/* For a view of them. SPE cannot take turns, so it keeps its filter where latencies matter too. */
static bool favours_lines(const struct sampler *sampler, unsigned int needs)
{
	return needs & NEED_LINES && needs & NEED_DATA_SOURCES &&
	       (sampler == &ibs_sampler || (sampler == &spe_sampler && !(needs & NEED_LATENCIES)));
}

struct stream_choice sampler_choose(const struct stream_set_options *options,
				    struct frame_request request)
{
	const struct sampler *sampler = usable_sampler(options->machine, options->live->sampler);
	struct stream_choice choice = { .with_chains = request.needs & NEED_CHAINS,
					.with_data_mappings = request.needs & SAMPLE_NEEDS };
	bool is_guesswork =
		!sampler || (sampler == &timer_sampler && options->live->sampler == SAMPLER_AUTO);
	unsigned int counter = request.counter;

	/* Each stands in for the other where call chains of accesses are request. */
	if (choice.with_chains && !counter && is_guesswork && !request.focus)
		counter = COUNTER_BIT(COUNTER_RMA);
	if (options->live->sampler != SAMPLER_OFF)
		choice.counter = counter & counted(options->machine);
	if (request.needs & NEED_ACCESSES || samples_unasked(options, sampler) ||
	    (choice.with_chains && !choice.counter))
		choice.sampler = sampler;
	choice.with_lines = favours_lines(choice.sampler, request.needs);
	choice.has_chosen =
		choice.sampler == &timer_sampler && (request.focus || names_tasks(options->live));
	return choice;
}

void sampler_explain_absence(const struct stream_set *set, char *text, size_t size)
{
	const struct machine *machine = set->options.machine;
	enum sampler_choice wanted = set->options.live->sampler;
	const struct feature *hardware = &machine->features[FEATURE_HARDWARE_SAMPLER];
	const struct feature *feature = wanted == SAMPLER_HARDWARE
						? hardware
						: &machine->features[FEATURE_SOFTWARE_SAMPLER];
	const struct sampler *sampler = usable_sampler(machine, wanted);

	if (feature->state == AVAILABLE)
		feature = &machine->features[FEATURE_SYSTEM_WIDE];
	*text = '\0';
	if (wanted == SAMPLER_OFF)
		snprintf(text, size, "No memory samples: --sampler is off");
	else if (!sampler)
		snprintf(text, size, "No memory samples: %s; %s", feature->reason, feature->fix);
	else if (set->refusal)
		snprintf(text, size, "%s memory samples: %s",
			 set->streams.count ? "Some threads have no" : "No",
			 set->refusal == -EPERM ? "no locked memory is left; raise ulimit -l"
						: strerror(-set->refusal));
	else if (machine->access == ACCESS_OWN_TASKS && !names_tasks(set->options.live))
		snprintf(text, size,
			 "No memory samples: only your own tasks can be sampled; name them with "
			 "-p, or run as root");
	else if (sampler == &timer_sampler && hardware->state == AVAILABLE)
		snprintf(text, size, NO_SOURCES "--sampler is software");
	else if (sampler == &timer_sampler)
		snprintf(text, size, NO_SOURCES "%s; %s", hardware->reason, hardware->fix);
}
