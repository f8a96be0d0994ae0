#include "sampling.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"
#include "pace.h"
#include "profiler_thread.h"
#include "sample_stream.h"
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

/* Pages are looked up this soon after their samples, before many have moved. */
#define POLL_NS (50 * NS_PER_MS)
/* Draining a trace interrupts its CPU twice. */
#define TRACE_POLL_NS (200 * NS_PER_MS)
#define THREAD_RING_BYTES (32 * KIB)
#define STREAM_NEEDS (NEED_SAMPLES | NEED_CHAINS)

struct sampling {
	struct sampling_options options;
	struct worker *profiler;
	struct pace pace;
	struct aggregator settings;
	struct stream_sink sink;
	struct idmap streams; /* by CPU, or by thread */
	struct tuning tunings[SAMPLER_MAX_EVENTS];
	struct batch batch;
	uint64_t drained_ns, posted_ns;
	/* In this interval: */
	uint64_t samples, lost;
	bool has_sampled, was_throttled;
	int refusal;
};

static const struct sampler *sampler_of(const struct sampling *sampling)
{
	const struct machine *machine = sampling->options.machine;

	if (sampling->options.live->sampler == SAMPLER_OFF || machine->features[FEATURE_SAMPLER].state != AVAILABLE)
		return NULL;
	return machine->sampler;
}

/* A sample whose task is not certain belongs to PID 0. */
static struct sample sample_from(const struct sampling *sampling, const struct record *record, int cpu)
{
	struct tasks *tasks = sampling->options.tasks;
	const struct thread *thread = record->tid > 0 ? idmap_get(&tasks->threads, (uint64_t)record->tid) : NULL;
	pid_t pid = record->pid == ID_RELEASED && thread ? thread->process->key.id : record->pid;
	struct sample sample = {
		.cpu_node = topology_node_of(&sampling->options.machine->topology, cpu),
		.memory_node = NO_NODE,
		.is_guest = record->sample.is_guest,
		.ip = record->sample.ip,
		.chain = record->sample.chain,
		.chain_length = record->sample.chain_length,
	};

	thread = pid > 0 && record->tid > 0 ? tasks_sampled(tasks, pid, record->tid) : NULL;
	if (thread) {
		sample.process = thread->process->key;
		sample.tid = record->tid;
	}
	return sample;
}

static void take_access(void *context, const struct record *record, const struct memory_access *access)
{
	struct sampling *sampling = context;
	struct sample sample;

	/* Not all hardware has a threshold of its own. */
	if (!access->is_store && access->latency < sampling->options.live->min_latency)
		return;
	sample = sample_from(sampling, record, record->cpu);
	sample.event = access->is_store ? SAMPLED_STORE : SAMPLED_LOAD;
	sample.access = *access;
	batch_add_sample(&sampling->batch, record->time_ns, &sample);
}

void sampling_take_overflow(void *context, enum counter counter, int cpu, const struct record *record)
{
	struct sampling *sampling = context;
	struct sample sample = sample_from(sampling, record, cpu);

	sample.event = counter;
	batch_add_sample(&sampling->batch, record->time_ns, &sample);
}

static void take_other(void *context, const struct record *record)
{
	struct sampling *sampling = context;

	sampling->lost += record->kind == RECORD_LOST ? record->lost : 0;
	sampling->was_throttled |= record->kind == RECORD_THROTTLE;
	batch_add_record(&sampling->batch, record);
}

int sampling_open(struct sampling **out, const struct sampling_options *options, struct error *err)
{
	const struct machine *machine = options->machine;
	struct sampling *sampling = calloc(1, sizeof(*sampling));
	const struct sampler *sampler = machine->sampler;
	int rc;

	if (!sampling)
		return error_no_memory(err);
	*sampling = (struct sampling){
		.options = *options,
		.pace = pace_for(options->live->density, idset_size(&machine->topology.online)),
		.settings = { .page_bytes = (uint64_t)getpagesize(), .mistakes_guests = sampler && sampler->mistakes_guests,
			      .doubts_local = machine->topology.has_sub_numa },
		.sink = { take_access, take_other, sampling, !task_ids_hide_others(&machine->root) },
	};
	for (int i = 0; sampler && i < SAMPLER_MAX_EVENTS; i++)
		sampling->tunings[i] = (struct tuning){ sampling->pace.memory_rate, sampler->shortest_period, sampler->period_step, sampler->first_period };
	rc = profiler_thread_open(&sampling->profiler, options->inspector, err);
	if (rc < 0)
		free(sampling);
	else
		*out = sampling;
	return rc;
}

static void free_stream(struct sample_stream *stream)
{
	if (stream)
		sample_stream_close(stream);
	free(stream);
}

static void close_streams(struct sampling *sampling)
{
	struct sample_stream *stream;

	idmap_for_each(stream, &sampling->streams)
		free_stream(stream);
	idmap_free(&sampling->streams);
}

bool sampling_close(struct sampling *sampling)
{
	bool has_stopped;

	if (!sampling)
		return true;
	close_streams(sampling);
	has_stopped = worker_close(sampling->profiler);
	batch_free(&sampling->batch);
	free(sampling);
	return has_stopped;
}

static int try_stream(struct sampling *sampling, const struct stream_options *options, int id)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET };
	struct sample_stream *stream = malloc(sizeof(*stream));
	int rc = stream ? sample_stream_open(stream, options) ?: sample_stream_enable(stream) : -ENOMEM;

	if (!rc && epoll_ctl(sampling->options.epoll_fd, EPOLL_CTL_ADD, stream->ring_fd, &wakeup))
		rc = -errno;
	rc = rc ?: idmap_put(&sampling->streams, (uint64_t)id, stream);
	if (rc < 0)
		free_stream(stream);
	return rc;
}

static int open_stream(struct sampling *sampling, struct counter_target target, size_t ring_bytes)
{
	static const struct sampler_plan mappings_only;
	struct stream_options options = {
		.plan = sampler_of(sampling) ? machine_sampler_for(sampling->options.machine, target.cpu) : &mappings_only,
		.target = target,
		.with_chains = sampling->settings.needs & NEED_CHAINS,
		.ring_bytes = MAX(ring_bytes, (size_t)getpagesize()),
	};

	for (int i = 0; i < SAMPLER_MAX_EVENTS; i++)
		options.periods[i] = sampling->tunings[i].period;
	return try_stream(sampling, &options, target.cpu < 0 ? target.tid : target.cpu);
}

static int open_cpu_streams(struct sampling *sampling, size_t ring_bytes)
{
	const struct topology *topology = &sampling->options.machine->topology;

	idset_for_each(cpu, &topology->online) {
		int rc = 0;

		if (sampling->options.live->with_isolated_cpus || !idset_has(&topology->isolated, cpu))
			rc = open_stream(sampling, (struct counter_target){ .tid = -1, .cpu = cpu }, ring_bytes);
		/* Samples from only some CPUs would give wrong shares. */
		if (rc < 0 && rc != -ENODEV) {
			close_streams(sampling);
			return rc;
		}
	}
	return 0;
}

/* Without system-wide rights, the threads that have counters get a sampler too. */
static void follow_threads(struct sampling *sampling)
{
	struct tasks *tasks = sampling->options.tasks;
	struct sample_stream *stream;
	struct ids gone = { 0 };

	idmap_for_each(stream, &sampling->streams) {
		const struct thread *thread = idmap_get(&tasks->threads, (uint64_t)stream->target.tid);

		if ((!thread || !thread->is_watched) && !array_append(&gone, stream->target.tid))
			break;
	}
	array_for_each(tid, &gone)
		free_stream(idmap_remove(&sampling->streams, (uint64_t)*tid));
	array_free(&gone);
	array_for_each(process, &tasks->all) {
		for (const struct thread *thread = (*process)->threads; !sampling->refusal && thread; thread = thread->next) {
			int rc;

			if (!thread->is_watched || idmap_get(&sampling->streams, (uint64_t)thread->key.id))
				continue;
			rc = descriptors_reserve(tasks->root, STREAM_DESCRIPTORS) ?:
			     open_stream(sampling, (struct counter_target){ .tid = thread->key.id, .cpu = -1 }, THREAD_RING_BYTES);
			sampling->refusal = rc == -ESRCH ? 0 : rc;
		}
	}
}

static bool is_system_wide(const struct sampling *sampling)
{
	return sampling->options.machine->access == ACCESS_SYSTEM;
}

/* Counters' call chains need the mappings even where there is no memory sampler. */
static bool is_wanted(const struct sampling *sampling)
{
	unsigned int needs = sampling->settings.needs;

	return sampler_of(sampling) ? needs & NEED_SAMPLES : needs & NEED_CHAINS && is_system_wide(sampling);
}

static void drain(struct sampling *sampling)
{
	struct sample_stream *stream;

	sampling->drained_ns = monotonic_ns();
	idmap_for_each(stream, &sampling->streams)
		sampling->samples += sample_stream_drain(stream, &sampling->sink);
	if (sampling->batch.items.count || sampling->batch.dropped)
		profiler_thread_add(sampling->profiler, &sampling->batch, &sampling->settings);
}

void sampling_follow_cpus(struct sampling *sampling)
{
	const struct machine *machine = sampling->options.machine;
	size_t ring_bytes = sampling->pace.ring_bytes;

	drain(sampling);
	close_streams(sampling);
	sampling->refusal = 0;
	if (!is_wanted(sampling))
		return;
	sampling->has_sampled = true;
	for (int i = 0; i < SAMPLER_MAX_EVENTS; i++)
		sampling->tunings[i].since_ns = monotonic_ns();
	if (!is_system_wide(sampling)) {
		follow_threads(sampling);
		return;
	}
	descriptors_reserve(&machine->root, STREAM_DESCRIPTORS * idset_size(&machine->topology.online));
	while ((sampling->refusal = open_cpu_streams(sampling, ring_bytes)) == -EPERM && ring_bytes > (size_t)getpagesize())
		ring_bytes /= 2;
	log_write(LOG_EVENTS, "sampling on %zu CPUs, with rings of %zu KiB", sampling->streams.count, (size_t)(ring_bytes / KIB));
}

void sampling_set_needs(struct sampling *sampling, unsigned int needs, pid_t pages_of)
{
	bool changes_streams = (needs ^ sampling->settings.needs) & STREAM_NEEDS;

	sampling->settings.needs = needs;
	sampling->settings.pages_of = pages_of;
	if (changes_streams)
		sampling_follow_cpus(sampling);
}

/* One period for all CPUs, so that a sample stands for as much on one as on another. */
static void retune(struct sampling *sampling, int event)
{
	struct tuning *tuning = &sampling->tunings[event];
	struct sample_stream *stream;
	uint64_t busiest = 0, period = tuning->period;

	idmap_for_each(stream, &sampling->streams)
		busiest = MAX(busiest, stream->events[event].samples);
	if (!tuning_update(tuning, busiest, sampling->drained_ns))
		return;
	idmap_for_each(stream, &sampling->streams) {
		stream->events[event].samples = 0;
		if (tuning->period != period)
			sample_stream_set_period(stream, event, tuning->period);
	}
}

uint64_t sampling_poll(struct sampling *sampling, bool rings_are_filling)
{
	const struct sampler *sampler = sampler_of(sampling);
	uint64_t every_ns = sampler && !sampler->decode ? TRACE_POLL_NS : POLL_NS;

	if (!is_wanted(sampling))
		return UINT64_MAX;
	if (rings_are_filling || monotonic_ns() >= sampling->drained_ns + every_ns) {
		drain(sampling);
		for (int event = 0; sampler && event < SAMPLER_MAX_EVENTS; event++)
			retune(sampling, event);
	}
	if (!is_system_wide(sampling) && sampling->watched_version != sampling->options.tasks->watched_version) {
		sampling->watched_version = sampling->options.tasks->watched_version;
		drain(sampling);
		follow_threads(sampling);
	}
	return sampling->drained_ns + every_ns;
}

void sampling_flush(struct sampling *sampling)
{
	drain(sampling);
}

static int add_notes(const struct sampling *sampling, struct frame *frame)
{
	const char *why = strerror(-sampling->refusal);

	if (sampling->refusal == -EPERM)
		why = "no locked memory is left; raise ulimit -l";
	if (sampling->refusal && strings_add(&frame->notes, "%s memory samples: %s", sampling->streams.count ? "Some threads have no" : "No", why) < 0)
		return -ENOMEM;
	if (sampling->was_throttled && strings_add(&frame->notes, "The kernel throttled the sampler, so bursts have too few samples") < 0)
		return -ENOMEM;
	return frame->profile ? 0 : strings_add(&frame->notes, "An interval's samples are missing: a process held its mmap lock for too long");
}

int sampling_cut(struct sampling *sampling, struct frame *frame)
{
	const struct sampler *sampler = sampler_of(sampling);
	int rc;

	if (!sampling->has_sampled)
		return 0;
	frame->samples += sampling->samples;
	frame->lost += sampling->lost;
	frame->profile = profiler_thread_take(sampling->profiler);
	if (frame->profile) {
		snprintf(frame->profile->sampler, sizeof(frame->profile->sampler), "%s", sampler ? sampler->name : "");
		frame->profile->nominal_khz = sampling->options.machine->cpu.nominal_khz;
		frame->profile->needs = sampling->settings.needs;
	}
	rc = add_notes(sampling, frame);
	sampling->samples = sampling->lost = 0;
	sampling->was_throttled = false;
	sampling->has_sampled = is_wanted(sampling);
	return rc;
}
