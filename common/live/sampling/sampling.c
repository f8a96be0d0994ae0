#include "live/sampling/sampling.h"

#include "base/clock.h"
#include "base/util.h"
#include "engine/aggregate.h"
#include "live/wakeups.h"
#include "object_sources.h"
#include "platform/arch.h"
#include "profiler_thread.h"
#include "sampler_choice.h"
#include <string.h>
#include <unistd.h>

/* Pages are looked up this soon after their samples, before many have moved. */
#define POLL_NS (50 * NS_PER_MS)
/* Draining a trace interrupts its CPU twice. */
#define TRACE_POLL_NS (200 * NS_PER_MS)

/* Stacks fill a ring every few samples, and the profiler takes only so many batches. */
#define MIN_BATCH_NS (25 * NS_PER_MS)

struct sampling {
	const struct machine *machine;
	const struct live_options *live;
	struct tasks *tasks;

	struct stream_set set;
	struct object_sources objects;
	struct worker *profiler;
	struct aggregator settings;
	struct stream_sink sink;
	struct sample_feed feed;
	uint64_t posted_ns;
	/* In this interval: */
	struct stream_choice chosen; /* all that was, at some time */
	uint64_t samples;
};

int sampling_open(struct sampling **out, const struct stream_set_options *options,
		  struct symbolizer *symbolizer, struct error *err)
{
	const struct machine *machine = options->machine;
	struct sampling *sampling = emalloc(sizeof(*sampling));
	int rc;

	*sampling = (struct sampling){
		.machine = machine,
		.live = options->live,
		.tasks = options->tasks,
		.feed = { { options->tasks, &machine->topology }, options->live },
		.set.options = *options,
		.settings = { .page_bytes = (uint64_t)getpagesize(),
			      .line_bytes = machine->platform->arch->cache_line_bytes,
			      .mistakes_guests =
				      machine->sampler && machine->sampler->mistakes_guests,
			      .has_several_nodes = machine->topology.nodes.count > 1,
			      .doubts_local = machine->topology.has_sub_numa },
	};
	sampling->sink = sample_feed_sink(&sampling->feed);
	object_sources_init(&sampling->objects, options, &sampling->feed);
	rc = profiler_thread_open(&sampling->profiler, symbolizer, err);
	if (rc < 0)
		free(sampling);
	else
		*out = sampling;
	return rc;
}

bool sampling_close(struct sampling *sampling)
{
	bool has_stopped;

	if (!sampling)
		return true;
	stream_set_close(&sampling->set);
	object_sources_close(&sampling->objects);
	has_stopped = worker_close(sampling->profiler);
	batch_free(&sampling->feed.batch);
	free(sampling);
	return has_stopped;
}

/* A period that has just proved too long gave a few samples, whose weight would drown the rest. */
static void cap_weights(struct sampling *sampling)
{
	const struct stream_set *set = &sampling->set;

	array_for_each(item, &sampling->feed.batch.items) {
		struct sample *sample = &item->sample;
		int event;

		if (!item->is_sample || sample->event > SAMPLED_STORE)
			continue;
		if (sample->event < SAMPLED_LOAD)
			event = CHAIN_EVENT;
		else
			event = sample->event == SAMPLED_STORE &&
				set->plan.events[1].purpose == PURPOSE_STORES;
		sample->period = MIN(sample->period, set->tunings[event].period);
	}
}

static void drain(struct sampling *sampling)
{
	sampling->feed.drained_ns = monotonic_ns();
	sampling->samples += stream_set_drain(&sampling->set, &sampling->sink);
	object_sources_drain_faults(&sampling->objects);
}

void sampling_flush(struct sampling *sampling)
{
	struct batch *batch = &sampling->feed.batch;

	drain(sampling);
	/* Last, so that every block that has been sampled is there. */
	object_sources_drain_allocations(&sampling->objects);
	cap_weights(sampling);
	sampling->posted_ns = sampling->feed.drained_ns;
	if (batch->items.count || batch->dropped || batch->doubted_bytes)
		profiler_thread_add(sampling->profiler, batch, &sampling->settings);
}

void sampling_reopen(struct sampling *sampling)
{
	sampling_flush(sampling);
	stream_set_open(&sampling->set, sampling->set.choice);
	object_sources_reopen(&sampling->objects);
}

bool sampling_request(struct sampling *sampling, struct frame_request request)
{
	struct stream_choice choice = sampler_choose(&sampling->set.options, request),
			     old = sampling->set.choice;
	struct frame_request before = sampling->settings.request;

	sampling_flush(sampling);
	request.needs &= SAMPLE_NEEDS | COSTLY_SAMPLE_NEEDS;
	sampling->settings.request = request;
	if (choice.sampler != old.sampler || choice.counter != old.counter ||
	    choice.with_chains != old.with_chains || choice.with_stacks != old.with_stacks ||
	    choice.with_stack_registers != old.with_stack_registers ||
	    choice.with_data_mappings != old.with_data_mappings ||
	    choice.with_lines != old.with_lines || choice.has_chosen != old.has_chosen)
		stream_set_open(&sampling->set, choice);
	object_sources_request(&sampling->objects,
			       request.needs & NEED_OBJECTS ? choice.sampler : NULL);
	sampling->feed.wants_stacks = request.needs & COSTLY_SAMPLE_NEEDS;
	sampling->chosen.sampler = choice.sampler ?: sampling->chosen.sampler;
	sampling->chosen.counter |= choice.counter;
	sampling->feed.counter = choice.counter;
	sampling->feed.focus = request.focus;
	return request.needs & ~before.needs || request.counter & ~before.counter ||
	       (request.needs && request.focus != before.focus);
}

/* No ring saw the fork. Only rings that are sure to see the exec can undo what this says. */
void sampling_expect_command(struct sampling *sampling)
{
	struct maps_change forked = { MAPS_FORK, sampling->live->command_pid, getpid() };

	if (forked.pid && sampling->machine->access == ACCESS_SYSTEM && sampling->set.streams.count)
		batch_add_change(&sampling->feed.batch, 0, &forked);
}

static uint64_t next_drain_ns(const struct sampling *sampling)
{
	const struct stream_set *set = &sampling->set;
	const struct sampler *sampler = set->choice.sampler;

	if (!set->streams.count && !stream_set_is_behind(set))
		return UINT64_MAX;
	if (sampling->feed.wants_stacks && !(sampler && sampler->writes_trace))
		return sampling->posted_ns + POLL_NS;
	if (sampler == &timer_sampler && !set->choice.counter)
		return timers_next_drain_ns(&set->timers, sampling->feed.drained_ns,
					    sampling->live->identify_ns ?: WAKEUP_BEAT_NS);
	return sampling->feed.drained_ns +
	       (sampler && sampler->writes_trace ? TRACE_POLL_NS : POLL_NS);
}

uint64_t sampling_poll(struct sampling *sampling, bool rings_are_filling)
{
	bool is_urgent = rings_are_filling || stream_set_is_behind(&sampling->set);
	uint64_t now_ns = monotonic_ns();

	if (is_urgent && sampling->feed.wants_stacks && now_ns < sampling->posted_ns + MIN_BATCH_NS)
		drain(sampling);
	else if (is_urgent || now_ns >= next_drain_ns(sampling))
		sampling_flush(sampling);
	return next_drain_ns(sampling);
}

static void describe_profile(const struct sampling *sampling, struct frame *frame)
{
	struct frame_request request = sampling->settings.request;
	const struct sampler *sampler = sampling->chosen.sampler;
	struct profile *profile = frame->profile;
	struct note absence = sampler_explain_absence(&sampling->set);

	snprintf(profile->sampler, sizeof(profile->sampler), "%s", sampler ? sampler->name : "");
	profile->line_bytes = sampling->settings.line_bytes;
	profile->nominal_khz = sampling->machine->cpu.nominal_khz;
	profile->is_estimated = sampler == &timer_sampler;
	if (sampler && !profile->is_estimated) {
		profile->min_latency =
			MAX(sampling->live->min_latency, sampling->set.plan.min_latency);
		profile->only_l3_misses = sampling->set.plan.only_l3_misses;
		profile->hitm = sampling->set.plan.hitm;
	}
	profile->counters = sampling->chosen.counter;
	profile->lacks_data_mappings = !request.needs;

	profile->focus = request.focus;
	aggregate_describe(frame, request.needs);
	if (!absence.code ||
	    (!(request.needs & NEED_ACCESSES) && profile->counters && !sampling->set.refusal))
		return;
	free(profile->absence);
	profile->absence = note_format(&absence);
	/* What the software sampler cannot tell is news only to a view of that. */
	if (absence.code != NOTE_NO_DATA_SOURCES || request.needs & NEED_DATA_SOURCES ||
	    sampling->live->min_latency)
		notes_add_note(&frame->notes, &absence);
}

/* Without system-wide rights, a thread that came and went between two looks had no timer. */
static void add_unsampled_time(struct frame *frame)
{
	array_for_each(usage, &frame->usages) {
		const struct frame_thread *thread = &frame->threads.items[usage->thread];
		struct hist_entry entry = { { NO_ENTRY, NO_TASK, NO_ENTRY, NO_ENTRY, NO_ENTRY,
					      (int16_t)usage->node, NO_NODE, SAMPLED_HIDDEN },
					    { .weight = (double)usage->usage.cpu_ns } };

		if (thread->key.id == NO_TASK && usage->usage.cpu_ns)
			entry.key.process = profile_add_process(
				frame->profile, frame->processes.items[thread->process].key);
		if (entry.key.process != NO_ENTRY)
			profile_add_entry(frame->profile, entry);
	}
}

static void note_migration(struct sampling *sampling, struct frame *frame)
{
	if (!frame_has_estimates(frame) || !sampling->settings.has_several_nodes)
		return;
	frame->profile->pages_migrated |= frame->nodes.items[0].page_events[PAGES_MIGRATED] > 0;
	if (frame->profile->pages_migrated)
		notes_add(&frame->notes, NOTE_PAGES_MIGRATED);
}

static void note_displacement(struct sampling *sampling, struct frame *frame)
{
	const struct machine *machine = sampling->machine;
	struct sample_stream *stream;
	bool was_displaced = false;

	if (machine->platform->sampler_needs_rma_counter && sampling->set.streams.count &&
	    sampling->set.choice.sampler == &marked_sampler) {
		notes_add(&frame->notes, NOTE_SAMPLER_SHARES_COUNTER,
			  .subject = machine->platform->title);
		return;
	}
	/* A thread's events for one kind of core do not run while it is on another. */
	if (machine->access != ACCESS_SYSTEM && machine->pmus.count > 1)
		return;
	idmap_for_each(stream, &sampling->set.streams)
		was_displaced |= sample_stream_was_displaced(stream);
	if (!was_displaced)
		return;
	/* The kernel rotates all events once any of them does not fit. */
	if (machine->platform->alternates_lma_and_rma)
		notes_add(&frame->notes, NOTE_SAMPLER_ALTERNATES,
			  .subject = machine->platform->title);
	else
		notes_add(&frame->notes, NOTE_SAMPLER_DISPLACED);
}

static void take_profile(struct sampling *sampling, struct frame *frame,
			 const struct ending *ending)
{
	const struct process *focus =
		idmap_get(&sampling->tasks->processes, (uint64_t)sampling->settings.request.focus);

	frame->profile = profiler_thread_take(sampling->profiler,
					      focus ? focus->key : (struct task_key){ 0 }, ending);
	if (!frame->profile) {
		notes_add(&frame->notes, ending ? NOTE_LAST_SAMPLES_LOST : NOTE_SAMPLES_LATE);
		return;
	}
	/* No further batch may come to tell of them. */
	frame->profile->dropped += sampling->feed.batch.dropped;
	sampling->feed.batch.dropped = 0;
	describe_profile(sampling, frame);
	object_sources_describe(&sampling->objects, frame);
}

static bool is_at_rest(const struct sampling *sampling)
{
	return !sampling->settings.request.needs && !sampling->chosen.sampler &&
	       !sampling->chosen.counter &&
	       (sampling->live->sampler == SAMPLER_AUTO || sampling->live->sampler == SAMPLER_OFF);
}

void sampling_end_interval(struct sampling *sampling, struct frame *frame,
			   const struct ending *ending)
{
	if (is_at_rest(sampling))
		return;
	frame->samples += sampling->samples;
	take_profile(sampling, frame, ending);
	if (frame->access == ACCESS_OWN_TASKS && frame_has_estimates(frame))
		add_unsampled_time(frame);
	note_migration(sampling, frame);
	note_displacement(sampling, frame);
	sample_feed_end_interval(&sampling->feed, frame);
	sampling->samples = 0;
	sampling->chosen = sampling->set.choice;
	if (is_at_rest(sampling))
		profiler_thread_rest(sampling->profiler);
}
