#include "sampler_choice.h"

#include "symbols/symbols.h"
#include <string.h>

#define ACCESS_COUNTERS (COUNTER_BIT(COUNTER_RMA) | COUNTER_BIT(COUNTER_LMA))

static unsigned int counted(const struct machine *machine)
{
	unsigned int counters = 0;

	array_for_each(plan, &machine->plans)
		counters |= plan->counters;
	return machine->access == ACCESS_PROC ? 0 : counters;
}

/* Those of which a second event can sample call chains. */
static unsigned int with_chains(const struct machine *machine)
{
	return counted(machine) & ~(machine->platform->has_no_spare_counters ? ACCESS_COUNTERS : 0);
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

static bool samples_always(const struct stream_set_options *options, const struct sampler *sampler)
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
					.with_data_mappings = request.needs & SAMPLE_NEEDS,
					.with_stacks = request.needs & NEED_CHAINS &&
						       request.needs & NEED_STACKS &&
						       symbols_have_source_lines(),
					.with_stack_registers = request.needs & NEED_OBJECTS };
	bool is_guesswork =
		!sampler || (sampler == &timer_sampler && options->live->sampler == SAMPLER_AUTO);
	unsigned int counter = request.counter;

	/* Each stands in for the other where call chains of accesses are wanted. */
	if (choice.with_chains && !counter && is_guesswork && !request.focus)
		counter = COUNTER_BIT(COUNTER_RMA);
	if (options->live->sampler != SAMPLER_OFF)
		choice.counter = counter & with_chains(options->machine);
	if (request.needs & NEED_ACCESSES || samples_always(options, sampler) ||
	    (choice.with_chains && !choice.counter))
		choice.sampler = sampler;
	choice.with_lines = favours_lines(choice.sampler, request.needs);
	choice.has_chosen =
		choice.sampler == &timer_sampler && (request.focus || names_tasks(options->live));
	return choice;
}

struct note sampler_explain_absence(const struct stream_set *set)
{
	const struct machine *machine = set->options.machine;
	enum sampler_choice wanted = set->options.live->sampler;
	const struct feature *hardware = &machine->features[FEATURE_HARDWARE_SAMPLER];
	const struct feature *feature = wanted == SAMPLER_HARDWARE
						? hardware
						: &machine->features[FEATURE_SOFTWARE_SAMPLER];
	const struct sampler *sampler = usable_sampler(machine, wanted);
	enum note_code refused = set->streams.count ? NOTE_THREADS_NOT_SAMPLED : NOTE_NO_SAMPLES;

	if (feature->state == AVAILABLE)
		feature = &machine->features[FEATURE_SYSTEM_WIDE];
	if (wanted == SAMPLER_OFF)
		return (struct note){ NOTE_NO_SAMPLES, .reason = "--sampler is off" };
	if (!sampler)
		return (struct note){ NOTE_NO_SAMPLES, .reason = feature->reason,
				      .remedy = feature->fix };
	if (set->refusal == -EPERM)
		return (struct note){ refused, .reason = "no locked memory is left",
				      .remedy = "raise ulimit -l" };
	if (set->refusal)
		return (struct note){ refused, .reason = strerror(-set->refusal) };
	if (machine->access == ACCESS_OWN_TASKS && !names_tasks(set->options.live))
		return (struct note){ NOTE_NO_SAMPLES,
				      .reason = "only your own tasks can be sampled",
				      .remedy = "name them with -p, or run as root" };
	if (sampler != &timer_sampler)
		return (struct note){ 0 };
	if (hardware->state == AVAILABLE)
		return (struct note){ NOTE_NO_DATA_SOURCES, .reason = "--sampler is software" };
	return (struct note){ NOTE_NO_DATA_SOURCES, .reason = hardware->reason,
			      .remedy = hardware->fix };
}
