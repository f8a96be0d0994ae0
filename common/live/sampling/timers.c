#include "live/sampling/timers.h"

#include "base/clock.h"

/* A timer slows down or stops after this long without a sample that needs it. */
#define TIMEOUT_NS (400 * NS_PER_MS)
/* How soon a stopped one notices work. */
#define LOOK_NS NS_PER_S
/* The same with chosen processes, whose pages are also located this soon after their samples. */
#define CHOSEN_NS (50 * NS_PER_MS)
/* Timers sample user mode. A CPU that was in it for one part in this many gets its timer back. */
#define BUSY_DIVISOR 30
/* /proc/stat is long on a large machine, and may take one part in this many of the time. */
#define COST_DIVISOR 500

uint64_t timers_first_period(const struct timers *timers)
{
	return NS_PER_S / (timers->has_chosen ? timers->rate_limits->chosen_stall_rate
					      : timers->rate_limits->stall_rate);
}

static uint64_t period_for(const struct timers *timers, const struct sample_stream *stream,
			   bool may_slow)
{
	if (stream->chosen_samples)
		return NS_PER_S / timers->rate_limits->chosen_stall_rate;
	if (!may_slow)
		return stream->events[0].period;
	return stream->events[0].samples ? NS_PER_S / timers->rate_limits->stall_rate
					 : PERIOD_NEVER;
}

static uint64_t start_on_busy_cpus(struct timers *timers, const struct idmap *streams,
				   const struct stream_sink *sink, uint64_t now_ns)
{
	uint64_t every_ns = timers->has_chosen ? CHOSEN_NS : LOOK_NS, samples = 0;
	uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct cpu_times times = { 0 };
	struct sample_stream *stream;

	cpu_times_read(&times, timers->root);
	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	timers->next_look_ns = next_multiple_ns(now_ns + cpu_ns * COST_DIVISOR, every_ns);
	idmap_for_each(stream, streams) {
		struct cpu_time time = cpu_time_between(&timers->times, &times, stream->target.cpu);

		if (stream->events[0].period != PERIOD_NEVER ||
		    (time.is_known && time.user_ns <= every_ns / BUSY_DIVISOR))
			continue;
		samples += sample_stream_set_period(stream, 0, timers_first_period(timers), sink);
		/* So that it is not stopped again before it has had a chance. */
		stream->events[0].samples = 1;
	}
	array_free(&timers->times);
	timers->times = times;
	return samples;
}

uint64_t timers_adapt(struct timers *timers, const struct idmap *streams,
		      const struct stream_sink *sink)
{
	uint64_t now_ns = monotonic_ns(), samples = 0;
	bool may_slow = timers->slowed_ns && now_ns >= timers->slowed_ns + TIMEOUT_NS;
	struct sample_stream *stream;

	if (may_slow || !timers->slowed_ns)
		timers->slowed_ns = now_ns;
	idmap_for_each(stream, streams) {
		uint64_t period = period_for(timers, stream, may_slow);

		if (period != stream->events[0].period)
			samples += sample_stream_set_period(stream, 0, period, sink);
		if (may_slow)
			stream->events[0].samples = stream->chosen_samples = 0;
	}
	if (now_ns >= timers->next_look_ns)
		samples += start_on_busy_cpus(timers, streams, sink, now_ns);
	timers->all_stopped = true;
	idmap_for_each(stream, streams)
		timers->all_stopped &= stream->events[0].period == PERIOD_NEVER;
	return samples;
}

uint64_t timers_next_drain_ns(const struct timers *timers, uint64_t drained_ns, uint64_t beat_ns)
{
	return timers->all_stopped
		       ? timers->next_look_ns
		       : next_multiple_ns(drained_ns, timers->has_chosen ? CHOSEN_NS : beat_ns);
}

void timers_free(struct timers *timers)
{
	array_free(&timers->times);
}
