#include "live/sampling/stream_set.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/util.h"
#include "live/wakeups.h"
#include <sys/epoll.h>
#include <unistd.h>

#define THREAD_RING_BYTES (64 * KIB)
/* Enough for a timer's samples without chains, so that more threads fit the mlock limit. */
#define SMALL_RING_BYTES (16 * KIB)
#define STACK_RING_BYTES (256 * KIB)
#define MAX_STACK_RINGS 4
#define MAX_TOUCH_RATE 1000
/* Of two events that alternate. */
#define ACCESSES_TURN_NS (300 * NS_PER_MS)
#define LINES_TURN_NS (100 * NS_PER_MS)
/* Of an event whose samples are mostly no loads, as interrupts a second. */
#define MAX_DILUTED_RATE 6000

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

static int add_stream(struct stream_set *set, const struct stream_options *options, uint64_t key)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET, .data.u32 = WAKEUP_SAMPLES };
	struct sample_stream *stream = emalloc(sizeof(*stream));
	int rc = sample_stream_open(stream, options) ?: sample_stream_enable(stream);

	if (!rc && epoll_ctl(set->options.epoll_fd, EPOLL_CTL_ADD, stream->ring_fd, &wakeup))
		rc = -errno;
	if (rc < 0)
		free_stream(stream);
	else
		idmap_put(&set->streams, key, stream);
	return rc;
}

static void plan_sampler(const struct stream_set *set, const struct pmu *core_pmu,
			 struct sampler_plan *plan)
{
	const struct machine *machine = set->options.machine;

	machine_plan_sampler(
		machine, set->choice.sampler,
		(struct sampler_context){ .core_pmu = core_pmu,
					  .min_latency = set->options.live->min_latency,
					  .is_user_only = machine->access != ACCESS_SYSTEM,
					  .wants_lines = set->choice.with_lines },
		plan);
}

/*
 * The CPU's own count may hold the only counter for its event, as it does for invariant cycles
 * before Sapphire Rapids and for both on POWER. The generic events fit on others.
 */
static struct event_code chain_code(const struct counter_plan *counters, enum counter counter)
{
	struct event_code code = counters->codes[counter];

	if (counter == COUNTER_CYCLES || counter == COUNTER_INSTRUCTIONS) {
		code.type = PERF_TYPE_HARDWARE;
		code.config = counters->generic_config |
			      (counter == COUNTER_CYCLES ? PERF_COUNT_HW_CPU_CYCLES
							 : PERF_COUNT_HW_INSTRUCTIONS);
	}
	return code;
}

/* The timer is slow, so it can afford more. Of a first touch, only the innermost calls are kept. */
static uint32_t stack_bytes_for(struct stream_choice choice, size_t ring_bytes)
{
	uint32_t bytes = choice.sampler == &timer_sampler   ? 16 * KIB
			 : choice.sampler == &fault_sampler ? 4 * KIB
							    : 8 * KIB;

	return choice.with_stacks ? (uint32_t)MIN(bytes, ring_bytes / 8) : 0;
}

static uint64_t stream_key(struct counter_target target, size_t pmu_index)
{
	return target.cpu < 0 ? (uint64_t)pmu_index << 32 | (uint32_t)target.tid
			      : (uint64_t)target.cpu;
}

/* A thread has a stream for each kind of core, and all but the first have only its events. */
static int open_stream(struct stream_set *set, struct counter_target target,
		       const struct pmu *core_pmu, size_t ring_bytes)
{
	const struct machine *machine = set->options.machine;
	const struct sampler *sampler = set->choice.sampler;
	size_t pmu_index = core_pmu ? (size_t)(core_pmu - machine->pmus.items) : 0;
	struct event_code chain_event;
	struct stream_options options = {
		.target = target,
		.with_chains = set->choice.with_chains,
		.with_data_mappings = set->choice.with_data_mappings,
		.with_stack_registers = set->choice.with_stack_registers,
		.stack_bytes = stack_bytes_for(set->choice, ring_bytes),
		.is_secondary = target.cpu < 0 && pmu_index,
		.ring_bytes = MAX(ring_bytes, (size_t)getpagesize()),
	};

	if (sampler && (!options.is_secondary || sampler->uses_core_pmu))
		plan_sampler(set, core_pmu, &options.plan);
	if (core_pmu && machine->plans.items[pmu_index].counters & set->choice.counter) {
		chain_event = chain_code(&machine->plans.items[pmu_index],
					 __builtin_ctz(set->choice.counter));
		options.chain_event = &chain_event;
	}
	if (options.is_secondary && !options.plan.sampler && !options.chain_event)
		return 0;
	options.is_secondary |= sampler == &fault_sampler;
	for (int i = 0; i < STREAM_EVENTS; i++)
		options.periods[i] = set->tunings[i].period;
	return add_stream(set, &options, stream_key(target, pmu_index));
}

static int open_on_thread(struct stream_set *set, pid_t tid, size_t ring_bytes)
{
	const struct pmus *pmus = &set->options.machine->pmus;
	struct counter_target target = { .tid = tid, .cpu = -1 };
	int rc = 0;

	for (size_t i = 0; !rc && i < MAX(pmus->count, 1); i++) {
		rc = descriptors_reserve(set->options.tasks->root, STREAM_DESCRIPTORS);
		if (!rc)
			rc = open_stream(set, target, pmus->count ? &pmus->items[i] : NULL,
					 ring_bytes);
	}
	/* Samples from only one kind of core would give wrong shares. */
	for (size_t i = 0; rc < 0 && i < pmus->count; i++)
		free_stream(idmap_remove(&set->streams, stream_key(target, i)));
	return rc;
}

static int open_on_cpus(struct stream_set *set, size_t ring_bytes)
{
	const struct topology *topology = &set->options.machine->topology;

	idset_for_each(cpu, &topology->online) {
		int rc = 0;

		if (set->options.live->with_isolated_cpus || !idset_has(&topology->isolated, cpu))
			rc = open_stream(set, (struct counter_target){ .tid = -1, .cpu = cpu },
					 pmus_for_cpu(&set->options.machine->pmus, cpu),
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

	if (thread && thread->has_events)
		return false;
	free_stream(stream);
	return true;
}

/* Without system-wide rights, the threads that have counters get a stream too. */
static void follow_threads(struct stream_set *set)
{
	const struct tasks *tasks = set->options.tasks;
	bool needs_little = set->choice.sampler == &timer_sampler && !set->choice.with_chains &&
			    set->rate_limits.precision != PRECISION_HIGH;
	const struct thread *thread;

	set->events_version = tasks->events_version;
	idmap_sweep(&set->streams, release_if_gone, set);
	set->refusal = 0;
	idmap_for_each(thread, &tasks->threads) {
		int rc;

		if (set->refusal || !thread->has_events ||
		    idmap_get(&set->streams, (uint64_t)thread->key.id))
			continue;
		/* Large rings only while they leave locked memory for many more threads. */
		if (!set->choice.with_stacks || set->streams.count >= MAX_STACK_RINGS ||
		    (rc = open_on_thread(set, thread->key.id, STACK_RING_BYTES)) == -EPERM)
			rc = open_on_thread(set, thread->key.id,
					    needs_little ? SMALL_RING_BYTES : THREAD_RING_BYTES);
		set->refusal = rc == -ESRCH ? 0 : rc;
	}
}

static struct tuning tuning_for(const struct stream_set *set, const struct sampler_event *event)
{
	uint64_t rate = set->rate_limits.memory_rate;

	return (struct tuning){ .rate = event->is_diluted ? MIN(2 * rate, MAX_DILUTED_RATE) : rate,
				.shortest = event->shortest_period,
				.step = set->choice.sampler->period_step,
				.period = event->first_period,
				.is_guess = true };
}

/* A sampler that goes on keeps the periods that it has found. */
static void choose_tunings(struct stream_set *set, struct stream_choice old)
{
	const struct machine *machine = set->options.machine;
	struct stream_choice choice = set->choice;
	bool goes_on = choice.sampler == old.sampler && choice.with_lines == old.with_lines &&
		       (choice.with_stacks == old.with_stacks ||
			set->rate_limits.memory_rate < set->rate_limits.stack_rate);
	uint64_t now_ns = monotonic_ns();

	if (choice.sampler)
		plan_sampler(set, machine->pmus.items, &set->plan);
	for (int i = 0; choice.sampler && !goes_on && i < set->plan.event_count; i++)
		set->tunings[i] = tuning_for(set, &set->plan.events[i]);
	set->timers = (struct timers){ &machine->root, &set->rate_limits, choice.has_chosen };
	if (choice.sampler == &timer_sampler)
		set->tunings[0].period = timers_first_period(&set->timers);
	if (choice.sampler == &fault_sampler)
		set->tunings[0].period = choice.shortest_fault_period;
	if (choice.counter && choice.counter != old.counter)
		set->tunings[CHAIN_EVENT] = rate_limits_counter_tuning(
			__builtin_ctz(choice.counter), set->rate_limits.memory_rate, now_ns);
	for (int i = 0; i < STREAM_EVENTS; i++)
		set->tunings[i].since_ns = now_ns;
	set->turn = 0;
	set->turn_ends_ns = now_ns + ACCESSES_TURN_NS;
}

/* The software samplers are slow, and a trace has no stacks. */
static bool has_many_stacks(struct stream_choice choice)
{
	if (choice.sampler == &timer_sampler || choice.sampler == &fault_sampler)
		return false;
	return choice.with_stacks && !(choice.sampler && choice.sampler->writes_trace);
}

void stream_set_open(struct stream_set *set, struct stream_choice choice)
{
	const struct machine *machine = set->options.machine;
	size_t cpus = idset_size(&machine->topology.online), ring_bytes;
	struct stream_choice old = set->choice;

	stream_set_close(set);
	set->rate_limits = rate_limits_for(set->options.live->precision, cpus);
	if (choice.with_stacks)
		rate_limits_allow_for_stacks(&set->rate_limits);
	set->choice = choice;
	choose_tunings(set, old);
	set->refusal = 0;
	if (is_empty(choice))
		return;
	if (machine->access != ACCESS_SYSTEM) {
		follow_threads(set);
		return;
	}
	descriptors_reserve(&machine->root, STREAM_DESCRIPTORS * cpus);
	for (ring_bytes = has_many_stacks(choice) ? set->rate_limits.stack_ring_bytes
						  : set->rate_limits.ring_bytes;
	     (set->refusal = open_on_cpus(set, ring_bytes)) == -EPERM &&
	     ring_bytes > (size_t)getpagesize();)
		ring_bytes /= 2;
	log_write(LOG_EVENTS, "sampling on %zu CPUs, with rings of %zu KiB", set->streams.count,
		  (size_t)(ring_bytes / KIB));
}

struct busiest {
	uint64_t max, sum;
};

static void busiest_add(struct busiest *busiest, uint64_t amount)
{
	busiest->max = MAX(busiest->max, amount);
	busiest->sum += amount;
}

/* Threads take turns on a CPU, so the busiest of them may have only part of its events. */
static uint64_t busiest_cpu(const struct stream_set *set, struct busiest busiest)
{
	return MAX(busiest.max,
		   busiest.sum / MAX(idset_size(&set->options.machine->topology.online), 1));
}

/* Samples fall short of the traffic when the period is long, or are lost or throttled. */
static uint64_t count_events(struct stream_set *set, int event, uint64_t samples)
{
	const struct tuning *tuning = &set->tunings[event];
	struct busiest events = { 0 };
	struct sample_stream *stream;

	if (event != CHAIN_EVENT && !set->choice.sampler->uses_core_pmu)
		return tuning_events_behind(tuning, samples);
	idmap_for_each(stream, &set->streams)
		if (tuning_needs_count(tuning, stream->events[event].samples))
			busiest_add(&events, sample_stream_take_count(stream, event));
	return MAX(busiest_cpu(set, events), samples * tuning->period);
}

/* One period for all CPUs, so that a sample stands for as much on one as on another. */
static uint64_t retune(struct stream_set *set, int event, const struct stream_sink *sink)
{
	struct tuning *tuning = &set->tunings[event];
	uint64_t drained = 0, period = tuning->period, now_ns = monotonic_ns();
	struct busiest samples = { 0 };
	struct sample_stream *stream;
	bool is_short = false;

	idmap_for_each(stream, &set->streams) {
		busiest_add(&samples, stream->events[event].samples);
		is_short |= stream->events[event].is_short;
	}
	if (!is_short && !tuning_is_due(tuning, busiest_cpu(set, samples), now_ns))
		return 0;
	tuning_update(tuning, count_events(set, event, busiest_cpu(set, samples)), now_ns);
	idmap_for_each(stream, &set->streams) {
		/* Linux 6.12 ends the throttle of a group's member only when its period is set. */
		bool may_be_throttled = stream->events[event].is_short;

		stream->events[event].is_short = false;
		if (tuning->period != period || may_be_throttled)
			drained += sample_stream_set_period(stream, event, tuning->period, sink);
		stream->events[event].samples = 0;
	}
	return drained;
}

/* Each stream has its own period, because one thread often makes all the faults. */
static void spend_on_faults(struct stream_set *set, const struct stream_sink *sink)
{
	uint64_t now_ns = monotonic_ns(), rate = MIN(set->rate_limits.stack_rate, MAX_TOUCH_RATE);
	struct sample_stream *stream;

	idmap_for_each(stream, &set->streams) {
		uint64_t period =
			fault_budget_spend(&stream->fault_budget, stream->events[0].samples,
					   stream->events[0].period, rate, now_ns);

		period = MAX(period, set->choice.shortest_fault_period);
		if (period != stream->events[0].period)
			stream->fault_budget.debt +=
				(double)sample_stream_set_period(stream, 0, period, sink);
		stream->events[0].samples = 0;
	}
}

static void alternate(struct stream_set *set)
{
	uint64_t now_ns = monotonic_ns();
	struct sample_stream *stream;

	if (now_ns < set->turn_ends_ns)
		return;
	set->turn = !set->turn;
	set->turn_ends_ns = now_ns + (set->turn ? LINES_TURN_NS : ACCESSES_TURN_NS);
	idmap_for_each(stream, &set->streams)
		sample_stream_alternate(stream, set->turn);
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
	if (set->choice.sampler == &fault_sampler)
		spend_on_faults(set, sink);
	else if (set->choice.sampler && set->choice.sampler != &timer_sampler)
		for (int event = 0; event < set->plan.event_count; event++)
			samples += retune(set, event, sink);
	if (set->choice.counter)
		samples += retune(set, CHAIN_EVENT, sink);
	alternate(set);
	if (stream_set_is_behind(set))
		follow_threads(set);
	return samples;
}

bool stream_set_is_behind(const struct stream_set *set)
{
	return !is_empty(set->choice) && set->events_version != set->options.tasks->events_version;
}
