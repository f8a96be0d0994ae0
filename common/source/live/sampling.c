#include "sampling.h"

#include "base/clock.h"
#include "base/util.h"
#include "profiler_thread.h"
#include <string.h>
#include <unistd.h>

/* Pages are looked up this soon after their samples, before many have moved. */
#define POLL_NS (50 * NS_PER_MS)
/* Draining a trace interrupts its CPU twice. */
#define TRACE_POLL_NS (200 * NS_PER_MS)
#define ACCESS_COUNTERS (COUNTER_BIT(COUNTER_RMA) | COUNTER_BIT(COUNTER_LMA))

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
	uint64_t samples, lost;
	bool was_throttled, had_collisions;
};

static unsigned int counted(const struct machine *machine)
{
	unsigned int counters = 0;

	array_for_each(plan, &machine->plans)
		counters |= plan->counters;
	return machine->access == ACCESS_PROC ? 0 : counters;
}

static const struct sampler *usable_sampler(const struct sampling *sampling)
{
	return sampling->live->sampler == SAMPLER_OFF || sampling->machine->access == ACCESS_PROC
		       ? NULL
		       : sampling->machine->sampler;
}

static bool samples_unasked(const struct sampling *sampling)
{
	return sampling->live->sampler == SAMPLER_HARDWARE ||
	       (sampling->machine->topology.nodes.count > 1 &&
		(counted(sampling->machine) & ACCESS_COUNTERS) != ACCESS_COUNTERS);
}

static struct stream_choice choice_for(const struct sampling *sampling, struct sampling_wish wish)
{
	const struct sampler *sampler = usable_sampler(sampling);
	struct stream_choice choice = { .with_chains = wish.needs & SAMPLE_CHAINS };
	unsigned int counter = wish.counter;

	/* Each stands in for the other where call chains of accesses are wanted. */
	if (choice.with_chains && !counter && !sampler && !wish.focus)
		counter = COUNTER_BIT(COUNTER_RMA);
	if (sampling->live->sampler != SAMPLER_OFF)
		choice.counter = counter & counted(sampling->machine);
	if (wish.needs & SAMPLE_ACCESSES || samples_unasked(sampling) ||
	    (choice.with_chains && !choice.counter))
		choice.sampler = sampler;
	return choice;
}

/* A sample whose task is not certain belongs to PID 0. */
static struct sample sample_from(const struct sampling *sampling, const struct record *record)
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
	}
	return sample;
}

static void take_access(void *context, const struct record *record,
			const struct memory_access *access, uint64_t period)
{
	struct sampling *sampling = context;
	struct sample sample;

	/* Not all hardware has a threshold of its own. */
	if (!access->is_store && access->latency < sampling->live->min_latency)
		return;
	sample = sample_from(sampling, record);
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

static void take_other(void *context, const struct record *record)
{
	struct sampling *sampling = context;

	sampling->lost += record->kind == RECORD_LOST ? record->lost : 0;
	sampling->was_throttled |= record->kind == RECORD_THROTTLE;
	sampling->had_collisions |=
		record->kind == RECORD_AUX && record->aux.flags & PERF_AUX_FLAG_COLLISION;
	batch_add_record(&sampling->batch, record);
}

int sampling_open(struct sampling **out, const struct stream_set_options *options,
		  struct inspector *inspector, struct error *err)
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
			      .doubts_local = machine->topology.has_sub_numa },
		.sink = { take_access, take_overflow, take_other, sampling,
			  !task_ids_hide_others(&machine->root) },
	};
	rc = profiler_thread_open(&sampling->profiler, inspector, err);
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

		if (item->kind != ITEM_SAMPLE)
			continue;
		event = sample->event < SAMPLED_LOAD
				? CHAIN_EVENT
				: sample->event == SAMPLED_STORE && set->plan.event_count > 1;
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

bool sampling_wish(struct sampling *sampling, struct sampling_wish wish)
{
	struct stream_choice choice = choice_for(sampling, wish), old = sampling->set.choice;
	struct sampling_wish before = sampling->settings.wish;

	sampling_flush(sampling);
	sampling->settings.wish = wish;
	if (choice.sampler != old.sampler || choice.counter != old.counter ||
	    choice.with_chains != old.with_chains)
		stream_set_open(&sampling->set, choice);
	sampling->chosen.sampler = choice.sampler ?: sampling->chosen.sampler;
	sampling->chosen.counter |= choice.counter;
	return wish.needs & ~before.needs || wish.counter & ~before.counter ||
	       (wish.needs && wish.focus != before.focus);
}

uint64_t sampling_poll(struct sampling *sampling, bool rings_are_filling)
{
	const struct sampler *sampler = sampling->set.choice.sampler;
	uint64_t every_ns = sampler && !sampler->decode ? TRACE_POLL_NS : POLL_NS;

	if (!sampler && !sampling->set.choice.counter)
		return UINT64_MAX;
	if (rings_are_filling || stream_set_is_behind(&sampling->set) ||
	    monotonic_ns() >= sampling->drained_ns + every_ns)
		sampling_flush(sampling);
	return sampling->drained_ns + every_ns;
}

/* Why there are no memory samples although some are wanted, or "". */
static void explain_absence(const struct sampling *sampling, char *text, size_t size)
{
	const struct feature *features = sampling->machine->features,
			     *feature = &features[FEATURE_HARDWARE_SAMPLER];
	int refusal = sampling->set.refusal;

	if (feature->state == AVAILABLE && sampling->machine->access == ACCESS_PROC)
		feature = &features[FEATURE_SYSTEM_WIDE];
	*text = '\0';
	if (sampling->live->sampler == SAMPLER_OFF)
		snprintf(text, size, "No memory samples: --sampler is off");
	else if (feature->state != AVAILABLE)
		snprintf(text, size, "No memory samples: %s; %s", feature->reason, feature->fix);
	else if (refusal)
		snprintf(text, size, "%s memory samples: %s",
			 sampling->set.streams.count ? "Some threads have no" : "No",
			 refusal == -EPERM ? "no locked memory is left; raise ulimit -l"
					   : strerror(-refusal));
	else if (sampling->machine->access == ACCESS_OWN_TASKS && !sampling->live->pids->count &&
		 !sampling->live->command_pid)
		snprintf(text, size,
			 "No memory samples: only your own tasks can be sampled; name them with "
			 "-p, or run as root");
}

static int describe_profile(const struct sampling *sampling, struct frame *frame)
{
	struct sampling_wish wish = sampling->settings.wish;
	const struct sampler *sampler = sampling->chosen.sampler;
	struct profile *profile = frame->profile;
	char absence[2 * sizeof(struct feature)];

	snprintf(profile->sampler, sizeof(profile->sampler), "%s", sampler ? sampler->name : "");
	profile->nominal_khz = sampling->machine->cpu.nominal_khz;
	if (sampler) {
		profile->min_latency =
			MAX(sampling->live->min_latency, sampling->set.plan.min_latency);
		profile->only_l3_misses = sampling->set.plan.only_l3_misses;
	}
	profile->counters = sampling->chosen.counter;
	profile->has_chains = wish.needs & SAMPLE_CHAINS;
	profile->has_lines = wish.needs & SAMPLE_LINES;
	profile->has_regions = wish.needs & SAMPLE_REGIONS;
	profile->focus = wish.focus;
	explain_absence(sampling, absence, sizeof(absence));
	if (!*absence ||
	    (!(wish.needs & SAMPLE_ACCESSES) && profile->counters && !sampling->set.refusal))
		return 0;
	return frame_set_text(&profile->absence, absence)
		       ?: strings_add(&frame->notes, "%s", absence);
}

int sampling_cut(struct sampling *sampling, struct frame *frame)
{
	const struct process *focus =
		idmap_get(&sampling->tasks->processes, (uint64_t)sampling->settings.wish.focus);
	int rc;

	if (!sampling->settings.wish.needs && !sampling->chosen.sampler &&
	    !sampling->chosen.counter && sampling->live->sampler != SAMPLER_HARDWARE)
		return 0;
	frame->samples += sampling->samples;
	frame->lost += sampling->lost;
	frame->profile = profiler_thread_take(sampling->profiler,
					      focus ? focus->key : (struct task_key){ 0 });
	rc = frame->profile
		     ? describe_profile(sampling, frame)
		     : strings_add(&frame->notes, "This interval's memory samples are missing: a "
						  "process held its mmap lock for too long");
	if (!rc && sampling->was_throttled)
		rc = strings_add(
			&frame->notes,
			"The kernel throttled the sampler, so bursts have too few samples");
	if (!rc && sampling->had_collisions)
		rc = strings_add(&frame->notes, "SPE skipped samples while it followed a slow "
						"access, so such accesses have too few; lower -s");
	sampling->samples = sampling->lost = 0;
	sampling->was_throttled = sampling->had_collisions = false;
	sampling->chosen = sampling->set.choice;
	return rc;
}
