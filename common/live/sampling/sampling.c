#include "live/sampling/sampling.h"

#include "base/clock.h"
#include "base/util.h"
#include "engine/aggregate.h"
#include "profiler_thread.h"
#include "sampler_choice.h"
#include <string.h>
#include <unistd.h>

/* Pages are looked up this soon after their samples, before many have moved. */
#define POLL_NS (50 * NS_PER_MS)
/* Draining a trace interrupts its CPU twice. */
#define TRACE_POLL_NS (200 * NS_PER_MS)

struct sampling {
	const struct machine *machine;
	const struct live_options *live;
	struct tasks *tasks;
	struct stream_set set;
	struct worker *profiler;
	struct aggregator settings;
	struct stream_sink sink;
	struct batch batch;
	uint64_t drained_ns;
	/* In this interval: */
	struct stream_choice chosen; /* all that was, at some time */
	uint64_t samples, lost, processes;
	bool was_throttled, had_collisions;
};

/* A sample whose task is not certain belongs to PID 0. */
static struct sample sample_from(struct sampling *sampling, const struct record *record)
{
	const struct thread *thread =
		record->tid > 0 ? idmap_get(&sampling->tasks->threads, (uint64_t)record->tid)
				: NULL;
	pid_t pid = record->pid == ID_RELEASED && thread ? thread->process->key.id : record->pid;
	struct sample sample = {
		.cpu_node = topology_node_of(&sampling->machine->topology, record->cpu),
		.memory_node = NO_NODE,
		.is_guest = record->sample.is_guest,
		.ip = record->sample.ip,
		.chain = record->sample.chain,
		.chain_length = record->sample.chain_length,
	};

	/* The time of the drain, because a trace's records are by another clock. */
	thread = pid > 0 && record->tid > 0
			 ? tasks_running(sampling->tasks, pid, record->tid, sampling->drained_ns)
			 : NULL;
	if (thread) {
		sample.process = thread->process->key;
		sample.tid = record->tid;
		/* So that it is not coalesced away from its samples, as long as a profile has room.
		 */
		if (!thread->process->was_sampled && sampling->processes < PROFILE_LIMIT) {
			thread->process->was_sampled = true;
			sampling->processes++;
		}
	}
	return sample;
}

static void take_access(void *context, const struct record *record,
			const struct memory_access *access, uint64_t period,
			enum sampler_purpose purpose)
{
	struct sampling *sampling = context;
	struct sample sample;

	/* Not all hardware has a threshold of its own. */
	if (!access->is_store && access->latency < sampling->live->min_latency)
		return;
	sample = sample_from(sampling, record);
	sample.is_for_lines = purpose == PURPOSE_LINES;
	sample.event = access->is_store ? SAMPLED_STORE : SAMPLED_LOAD;
	sample.access = *access;
	sample.period = period;
	batch_add_sample(&sampling->batch, record->time_ns, &sample);
}

static void take_overflow(void *context, const struct record *record, uint64_t period)
{
	struct sampling *sampling = context;
	struct sample sample = sample_from(sampling, record);

	sample.period = period;
	sample.event = __builtin_ctz(sampling->set.choice.counter);
	batch_add_sample(&sampling->batch, record->time_ns, &sample);
}

static bool take_tick(void *context, const struct record *record, uint64_t period)
{
	struct sampling *sampling = context;
	struct sample sample = sample_from(sampling, record);
	const struct process *process =
		idmap_get(&sampling->tasks->processes, (uint64_t)sample.process.id);

	/* One may have been on its way when the timer was stopped. */
	if (period == PERIOD_NEVER)
		return false;
	sample.event = SAMPLED_HIDDEN;
	sample.period = period;
	if (record->sample.user_registers.abi == PERF_SAMPLE_REGS_ABI_64 && !sample.is_guest)
		sample.registers = record->sample.user_registers.values;
	batch_add_sample(&sampling->batch, record->time_ns, &sample);
	return process &&
	       (process->in_command || process->key.id == sampling->settings.request.focus ||
		ids_contain(sampling->live->pids, process->key.id));
}

static void take_other(void *context, const struct record *record)
{
	struct sampling *sampling = context;

	sampling->lost += record->kind == RECORD_LOST || record->kind == RECORD_LOST_SAMPLES
				  ? record->lost
				  : 0;
	sampling->was_throttled |= record->kind == RECORD_THROTTLE;
	sampling->had_collisions |=
		record->kind == RECORD_AUX && record->aux.flags & PERF_AUX_FLAG_COLLISION;
	batch_add_record(&sampling->batch, record);
}

int sampling_open(struct sampling **out, const struct stream_set_options *options,
		  struct symbolizer *symbolizer, struct error *err)
{
	const struct machine *machine = options->machine;
	struct sampling *sampling = malloc(sizeof(*sampling));
	int rc;

	if (!sampling)
		return error_no_memory(err);
	*sampling = (struct sampling){
		.machine = machine,
		.live = options->live,
		.tasks = options->tasks,
		.set.options = *options,
		.settings = { .page_bytes = (uint64_t)getpagesize(),
			      .mistakes_guests =
				      machine->sampler && machine->sampler->mistakes_guests,
			      .has_several_nodes = machine->topology.nodes.count > 1,
			      .doubts_local = machine->topology.has_sub_numa },
		.sink = { take_access, take_overflow, take_tick, take_other, sampling,
			  !task_ids_hide_others(&machine->root),
			  task_clock_offset_ns(&machine->root) },
	};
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
	has_stopped = worker_close(sampling->profiler);
	batch_free(&sampling->batch);
	free(sampling);
	return has_stopped;
}

/* A period that has just proved too long gave a few samples, whose weight would drown the rest. */
static void cap_weights(struct sampling *sampling)
{
	const struct stream_set *set = &sampling->set;

	array_for_each(item, &sampling->batch.items) {
		struct sample *sample = &item->sample;
		int event;

		if (item->kind != ITEM_SAMPLE || sample->event > SAMPLED_STORE)
			continue;
		event = sample->event < SAMPLED_LOAD
				? CHAIN_EVENT
				: sample->event == SAMPLED_STORE &&
					  set->plan.events[1].purpose == PURPOSE_STORES;
		sample->period = MIN(sample->period, set->tunings[event].period);
	}
}

void sampling_flush(struct sampling *sampling)
{
	sampling->drained_ns = monotonic_ns();
	sampling->samples += stream_set_drain(&sampling->set, &sampling->sink);
	cap_weights(sampling);
	if (sampling->batch.items.count || sampling->batch.dropped)
		profiler_thread_add(sampling->profiler, &sampling->batch, &sampling->settings);
}

void sampling_reopen(struct sampling *sampling)
{
	sampling_flush(sampling);
	stream_set_open(&sampling->set, sampling->set.choice);
}

bool sampling_request(struct sampling *sampling, struct frame_request request)
{
	struct stream_choice choice = sampler_choose(&sampling->set.options, request),
			     old = sampling->set.choice;
	struct frame_request before = sampling->settings.request;

	sampling_flush(sampling);
	request.needs &= SAMPLE_NEEDS;
	sampling->settings.request = request;
	if (choice.sampler != old.sampler || choice.counter != old.counter ||
	    choice.with_chains != old.with_chains ||
	    choice.with_data_mappings != old.with_data_mappings ||
	    choice.with_lines != old.with_lines || choice.has_chosen != old.has_chosen)
		stream_set_open(&sampling->set, choice);
	sampling->chosen.sampler = choice.sampler ?: sampling->chosen.sampler;
	sampling->chosen.counter |= choice.counter;
	return request.needs & ~before.needs || request.counter & ~before.counter ||
	       (request.needs && request.focus != before.focus);
}

static uint64_t next_drain_ns(const struct sampling *sampling)
{
	const struct stream_set *set = &sampling->set;
	const struct sampler *sampler = set->choice.sampler;

	if (!set->streams.count && !stream_set_is_behind(set))
		return UINT64_MAX;
	if (sampler == &timer_sampler && !set->choice.counter)
		return timers_next_drain_ns(&set->timers, sampling->drained_ns);
	return sampling->drained_ns + (sampler && sampler->writes_trace ? TRACE_POLL_NS : POLL_NS);
}

uint64_t sampling_poll(struct sampling *sampling, bool rings_are_filling)
{
	if (rings_are_filling || stream_set_is_behind(&sampling->set) ||
	    monotonic_ns() >= next_drain_ns(sampling))
		sampling_flush(sampling);
	return next_drain_ns(sampling);
}

static int describe_profile(const struct sampling *sampling, struct frame *frame)
{
	struct frame_request request = sampling->settings.request;
	const struct sampler *sampler = sampling->chosen.sampler;
	struct profile *profile = frame->profile;
	char absence[2 * sizeof(struct feature)];
	bool is_news;

	snprintf(profile->sampler, sizeof(profile->sampler), "%s", sampler ? sampler->name : "");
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
	profile->has_chains = request.needs & NEED_CHAINS;
	profile->has_lines = request.needs & NEED_LINES;
	profile->has_regions = request.needs & NEED_REGIONS;
	profile->focus = request.focus;
	if (note_hitm_detection(frame, request.needs) < 0)
		return -ENOMEM;
	sampler_explain_absence(&sampling->set, absence, sizeof(absence));
	if (!*absence ||
	    (!(request.needs & NEED_ACCESSES) && profile->counters && !sampling->set.refusal))
		return 0;
	/* What the software sampler cannot tell is news only to a view of that. */
	is_news = strncmp(absence, NO_SOURCES, strlen(NO_SOURCES)) != 0 ||
		  request.needs & NEED_DATA_SOURCES || sampling->live->min_latency;
	return frame_set_text(&profile->absence, absence)
		       ?: is_news ? (notes_add(&frame->notes, NOTE_OTHER, .text = absence), 0)
				  : 0;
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

static int note_migration(struct sampling *sampling, struct frame *frame)
{
	if (!frame_has_estimates(frame) || !sampling->settings.has_several_nodes)
		return 0;
	frame->profile->pages_migrated |= frame->nodes.items[0].page_events[PAGES_MIGRATED] > 0;
	return frame->profile->pages_migrated ? (notes_add(&frame->notes, NOTE_PAGES_MIGRATED), 0)
					      : 0;
}

static int note_displacement(struct sampling *sampling, struct frame *frame)
{
	const struct machine *machine = sampling->machine;
	struct sample_stream *stream;
	bool was_displaced = false;

	/* A thread's events for one kind of core do not run while it is on another. */
	if (machine->access != ACCESS_SYSTEM && machine->pmus.count > 1)
		return 0;
	idmap_for_each(stream, &sampling->set.streams)
		was_displaced |= sample_stream_was_displaced(stream);
	if (!was_displaced)
		return 0;
	/* The kernel rotates all events once any of them does not fit. */
	if (machine->platform->alternates_lma_and_rma)
		return (notes_add(&frame->notes, NOTE_SAMPLER_ALTERNATES,
				  .subject = machine->platform->title),
			0);
	return (notes_add(&frame->notes, NOTE_SAMPLER_DISPLACED), 0);
}

static int take_profile(struct sampling *sampling, struct frame *frame, const struct ending *ending)
{
	const struct process *focus =
		idmap_get(&sampling->tasks->processes, (uint64_t)sampling->settings.request.focus);

	frame->profile = profiler_thread_take(sampling->profiler,
					      focus ? focus->key : (struct task_key){ 0 }, ending);
	if (!frame->profile)
		return (notes_add(&frame->notes,
				  ending ? NOTE_LAST_SAMPLES_LOST : NOTE_SAMPLES_LATE),
			0);
	/* No further batch may come to tell of them. */
	frame->profile->dropped += sampling->batch.dropped;
	sampling->batch.dropped = 0;
	return describe_profile(sampling, frame);
}

int sampling_end_interval(struct sampling *sampling, struct frame *frame,
			  const struct ending *ending)
{
	int rc;

	if (!sampling->settings.request.needs && !sampling->chosen.sampler &&
	    !sampling->chosen.counter &&
	    (sampling->live->sampler == SAMPLER_AUTO || sampling->live->sampler == SAMPLER_OFF))
		return 0;
	frame->samples += sampling->samples;
	frame->lost += sampling->lost;
	rc = take_profile(sampling, frame, ending);
	if (frame->access == ACCESS_OWN_TASKS && frame_has_estimates(frame))
		add_unsampled_time(frame);
	rc = rc ?: note_migration(sampling, frame) ?: note_displacement(sampling, frame);
	if (!rc && sampling->was_throttled)
		rc = (notes_add(&frame->notes, NOTE_SAMPLER_THROTTLED), 0);
	if (!rc && sampling->had_collisions)
		rc = (notes_add(&frame->notes, NOTE_SPE_COLLISIONS), 0);
	sampling->samples = sampling->lost = sampling->processes = 0;
	sampling->was_throttled = sampling->had_collisions = false;
	sampling->chosen = sampling->set.choice;
	return rc;
}
