#include "stream_set.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/util.h"
#include "wakeups.h"
#include <sys/epoll.h>
#include <unistd.h>

#define THREAD_RING_BYTES (64 * KIB)
/* Enough for a timer's samples without chains, so that more threads fit the mlock limit. */
#define SMALL_RING_BYTES (16 * KIB)

static bool is_empty(struct stream_choice choice)
{
	return !choice.sampler && !choice.counter;
}

static void free_stream(struct sample_stream *stream)
{
	if (stream)
		sample_stream_close(stream);
	free(stream);
}

void stream_set_close(struct stream_set *set)
{
	struct sample_stream *stream;

	idmap_for_each(stream, &set->streams)
		free_stream(stream);
	idmap_free(&set->streams);
	timers_free(&set->timers);
}

static int add_stream(struct stream_set *set, const struct stream_options *options)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET, .data.u32 = WAKEUP_SAMPLES };
	struct sample_stream *stream = memory_noted(malloc(sizeof(*stream)));
	int id = options->target.cpu < 0 ? options->target.tid : options->target.cpu;
	int rc = stream ? sample_stream_open(stream, options) ?: sample_stream_enable(stream)
			: -ENOMEM;

	if (!rc && epoll_ctl(set->options.epoll_fd, EPOLL_CTL_ADD, stream->ring_fd, &wakeup))
		rc = -errno;
	rc = rc ?: idmap_put(&set->streams, (uint64_t)id, stream);
	if (rc < 0)
		free_stream(stream);
	return rc;
}

static int open_stream(struct stream_set *set, struct counter_target target, size_t ring_bytes)
{
	const struct machine *machine = set->options.machine;
	const struct counter_plan *counters = machine_plan_for(
		machine, target.cpu < 0 ? idset_next(&machine->topology.online, 0) : target.cpu);
	struct stream_options options = {
		.target = target,
		.with_chains = set->choice.with_chains,
		.with_data_mappings = set->choice.with_data_mappings,
		.ring_bytes = MAX(ring_bytes, (size_t)getpagesize()),
	};

	if (set->choice.sampler)
		machine_plan_sampler(machine, set->choice.sampler, target.cpu,
				     set->options.live->min_latency, &options.plan);
	if (options.plan.sampler)
		set->plan = options.plan;
	if (counters->counters & set->choice.counter)
		options.chain_event = &counters->codes[__builtin_ctz(set->choice.counter)];
	set->tunings[0].shortest = MAX(set->tunings[0].shortest, options.plan.shortest_period);
	for (int i = 0; i < STREAM_EVENTS; i++)
		options.periods[i] = set->tunings[i].period;
	return add_stream(set, &options);
}

static int open_on_cpus(struct stream_set *set, size_t ring_bytes)
{
	const struct topology *topology = &set->options.machine->topology;

	idset_for_each(cpu, &topology->online) {
		int rc = 0;

		if (set->options.live->with_isolated_cpus || !idset_has(&topology->isolated, cpu))
			rc = open_stream(set, (struct counter_target){ .tid = -1, .cpu = cpu },
					 ring_bytes);
		/* Samples from only some CPUs would give wrong shares. */
		if (rc < 0 && rc != -ENODEV) {
			stream_set_close(set);
			return rc;
		}
	}
	return 0;
}

static bool release_if_gone(void *value, void *context)
{
	struct sample_stream *stream = value;
	const struct stream_set *set = context;
	const struct thread *thread =
		idmap_get(&set->options.tasks->threads, (uint64_t)stream->target.tid);

	if (thread && thread->is_watched)
		return false;
	free_stream(stream);
	return true;
}

/* Without system-wide rights, the threads that have counters get a stream too. */
static void follow_threads(struct stream_set *set)
{
	const struct tasks *tasks = set->options.tasks;
	bool needs_little = set->choice.sampler == &timer_sampler && !set->choice.with_chains &&
			    set->pace.density != DENSITY_HIGH;
	const struct thread *thread;

	set->watched_version = tasks->watched_version;
	idmap_sweep(&set->streams, release_if_gone, set);
	set->refusal = 0;
	idmap_for_each(thread, &tasks->threads) {
		int rc;

		if (set->refusal || !thread->is_watched ||
		    idmap_get(&set->streams, (uint64_t)thread->key.id))
			continue;
		rc = descriptors_reserve(tasks->root, STREAM_DESCRIPTORS)
			     ?: open_stream(
					set,
					(struct counter_target){ .tid = thread->key.id, .cpu = -1 },
					needs_little ? SMALL_RING_BYTES : THREAD_RING_BYTES);
		set->refusal = rc == -ESRCH ? 0 : rc;
	}
}

/* A sampler that goes on keeps the periods that it has found. */
static void choose_tunings(struct stream_set *set, struct stream_choice choice)
{
	const struct sampler *sampler = choice.sampler;

	for (int i = 0; sampler && sampler != set->choice.sampler && i < SAMPLER_MAX_EVENTS; i++)
		set->tunings[i] = (struct tuning){ set->pace.memory_rate, sampler->shortest_period,
						   sampler->period_step, sampler->first_period,
						   .is_guess = true };
	set->timers = (struct timers){ &set->options.machine->root, &set->pace, choice.has_chosen };
	if (sampler == &timer_sampler)
		set->tunings[0].period = timers_first_period(&set->timers);
	if (choice.counter && choice.counter != set->choice.counter)
		set->tunings[CHAIN_EVENT] =
			pace_counter_tuning(&set->pace, __builtin_ctz(choice.counter));
	for (int i = 0; i < STREAM_EVENTS; i++)
		set->tunings[i].since_ns = monotonic_ns();
}

void stream_set_open(struct stream_set *set, struct stream_choice choice)
{
	const struct machine *machine = set->options.machine;
	size_t cpus = idset_size(&machine->topology.online), ring_bytes;

	stream_set_close(set);
	set->pace = pace_for(set->options.live->density, cpus);
	choose_tunings(set, choice);
	set->choice = choice;
	set->refusal = 0;
	if (is_empty(choice))
		return;
	if (machine->access != ACCESS_SYSTEM) {
		follow_threads(set);
		return;
	}
	descriptors_reserve(&machine->root, STREAM_DESCRIPTORS * cpus);
	for (ring_bytes = set->pace.ring_bytes;
	     (set->refusal = open_on_cpus(set, ring_bytes)) == -EPERM &&
	     ring_bytes > (size_t)getpagesize();)
		ring_bytes /= 2;
	log_write(LOG_EVENTS, "sampling on %zu CPUs, with rings of %zu KiB", set->streams.count,
		  (size_t)(ring_bytes / KIB));
}

/* One period for all CPUs, so that a sample stands for as much on one as on another. */
static uint64_t retune(struct stream_set *set, int event, const struct stream_sink *sink)
{
	struct tuning *tuning = &set->tunings[event];
	uint64_t busiest = 0, sum = 0, drained = 0, period = tuning->period;
	size_t cpus = idset_size(&set->options.machine->topology.online);
	struct sample_stream *stream;

	idmap_for_each(stream, &set->streams) {
		busiest = MAX(busiest, stream->events[event].samples);
		sum += stream->events[event].samples;
	}
	/* Threads take turns on a CPU, so the busiest of them may have only part of its samples. */
	if (!tuning_update(tuning, MAX(busiest, sum / MAX(cpus, 1)), monotonic_ns()))
		return 0;
	idmap_for_each(stream, &set->streams) {
		if (tuning->period != period)
			drained += sample_stream_set_period(stream, event, tuning->period, sink);
		stream->events[event].samples = 0;
	}
	return drained;
}

uint64_t stream_set_drain(struct stream_set *set, const struct stream_sink *sink)
{
	struct sample_stream *stream;
	uint64_t samples = 0;

	idmap_for_each(stream, &set->streams)
		samples += sample_stream_drain(stream, sink);
	/* A thread's timer runs only while the thread does. */
	if (set->choice.sampler == &timer_sampler && set->options.machine->access == ACCESS_SYSTEM)
		samples += timers_adapt(&set->timers, &set->streams, sink);
	for (int event = 0; set->choice.sampler && set->choice.sampler != &timer_sampler &&
			    event < SAMPLER_MAX_EVENTS;
	     event++)
		samples += retune(set, event, sink);
	if (set->choice.counter)
		samples += retune(set, CHAIN_EVENT, sink);
	if (stream_set_is_behind(set))
		follow_threads(set);
	return samples;
}

bool stream_set_is_behind(const struct stream_set *set)
{
	return !is_empty(set->choice) &&
	       set->watched_version != set->options.tasks->watched_version;
}
