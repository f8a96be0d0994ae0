#include "object_sources.h"

#include "perf/clock.h"
#include "symbols/symbols.h"
#include <string.h>

void object_sources_init(struct object_sources *sources, const struct stream_set_options *options,
			 struct sample_feed *feed)
{
	*sources = (struct object_sources){ feed, sample_feed_fault_sink(feed),
					    .allocations.ring = options->live->tracker_ring };
	for (int i = 0; i < FAULT_SETS; i++)
		sources->faults[i].options = *options;
}

void object_sources_close(struct object_sources *sources)
{
	for (int i = 0; i < FAULT_SETS; i++)
		stream_set_close(&sources->faults[i]);
}

void object_sources_request(struct object_sources *sources, const struct sampler *sampler)
{
	static const uint64_t shortest_periods[FAULT_SETS] = { 1, 127 };

	sources->has_trace = sampler && sampler->writes_trace;
	if (sources->has_trace)
		perf_clock_measure(&sources->trace_offset_ns);
	for (int i = 0; i < FAULT_SETS; i++) {
		struct stream_choice choice = { sampler ? &fault_sampler : NULL,
						.with_chains = true,
						.with_stacks = symbols_have_source_lines(),
						.with_stack_registers = true,
						.shortest_fault_period = shortest_periods[i] };

		if (choice.sampler != sources->faults[i].choice.sampler)
			stream_set_open(&sources->faults[i], choice);
	}
}

void object_sources_reopen(struct object_sources *sources)
{
	for (int i = 0; i < FAULT_SETS; i++)
		stream_set_open(&sources->faults[i], sources->faults[i].choice);
}

static int64_t offset_of(const struct object_sources *sources)
{
	return sources->has_trace ? sources->trace_offset_ns : 0;
}

void object_sources_drain_faults(struct object_sources *sources)
{
	struct stream_sink sink;

	if (!sources->faults[DENSE_FAULTS].choice.sampler)
		return;
	sink = sources->sink;
	sink.clock_offset_ns += offset_of(sources);
	for (int i = 0; i < FAULT_SETS; i++)
		stream_set_drain(&sources->faults[i], &sink);
}

void object_sources_drain_allocations(struct object_sources *sources)
{
	if (sources->allocations.ring)
		allocations_drain(&sources->allocations, &sources->feed->batch,
				  sources->feed->drained_ns, offset_of(sources));
	/* The two clocks drift apart. */
	if (sources->has_trace)
		perf_clock_measure(&sources->trace_offset_ns);
}

void object_sources_describe(struct object_sources *sources, struct frame *frame)
{
	struct profile *profile = frame->profile;
	int refusal = sources->faults[DENSE_FAULTS].refusal;

	profile->has_objects = sources->faults[DENSE_FAULTS].choice.sampler;
	if (!profile->has_objects)
		return;
	profile->objects_left_out += allocations_take_left_out(&sources->allocations);
	if (refusal == -EINVAL)
		notes_add(&frame->notes, NOTE_NO_FIRST_TOUCH,
			  .reason = "telling them from other page faults takes Linux 5.11");
	else if (refusal)
		notes_add(&frame->notes, NOTE_NO_FIRST_TOUCH,
			  .reason = refusal == -EPERM ? "no locked memory is left"
						      : strerror(-refusal));
	if (!sources->feed->live->command_pid)
		notes_add(&frame->notes, NOTE_NO_ALLOCATION_SITES,
			  .reason = "numatop never enters a running process, and sees only the "
				    "pages that it touches from now on",
			  .remedy = "start it with numatop report --view objects -- COMMAND");
	else if (profile->has_untracked_objects)
		notes_add(&frame->notes, NOTE_NO_ALLOCATION_SITES,
			  .reason = "a program is static or setuid, or was started without "
				    "LD_PRELOAD, so its allocations cannot be followed");
}
