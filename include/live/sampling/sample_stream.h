/* The memory sampler's events on one CPU or one thread, and the records that go with them. */
#ifndef NUMATOP_LIVE_SAMPLING_SAMPLE_STREAM_H
#define NUMATOP_LIVE_SAMPLING_SAMPLE_STREAM_H
#include "live/counting/counter_set.h"
#include "live/sampling/fault_budget.h"
#include "live/sampling/spe_trace.h"
#include "perf/ring.h"
#include "platform/sampler.h"

#define MAX_CHAIN_FRAMES 64
/* After the sampler's events comes a counter that is sampled for its call chains. */
#define CHAIN_EVENT SAMPLER_MAX_EVENTS
#define STREAM_EVENTS (CHAIN_EVENT + 1)
#define STREAM_DESCRIPTORS (STREAM_EVENTS + 2)

struct stream_options {
	struct sampler_plan plan; /* it may be without a sampler */
	struct counter_target target;
	bool with_chains, with_data_mappings;
	bool with_stack_registers;
	uint32_t stack_bytes; /* to copy with each sample, which takes those registers */
	bool is_secondary;    /* another stream brings the records about this task's mappings */
	const struct event_code *chain_event; /* or NULL */
	uint64_t periods[STREAM_EVENTS];
	size_t ring_bytes;
};

struct sample_stream {
	struct sampler_plan plan;
	struct counter_target target;
	uint64_t sample_type;
	uint32_t stack_bytes;
	struct fault_budget fault_budget;
	uint64_t chosen_samples; /* of the timer's, since somebody last zeroed it */
	int ring_fd;		 /* brings the records about mappings */
	struct ring ring;
	struct {
		int fd, leader_fd;
		uint64_t id, period;
		uint64_t samples; /* since somebody last zeroed it */
		uint64_t count;	  /* when it was last taken */
		bool is_short; /* of samples, by a loss or a throttle, since somebody cleared it */
		struct counter_value times; /* when they were last looked at */
	} events[STREAM_EVENTS];
	struct spe_trace *trace; /* for a sampler that writes one */
};

/* Where a drain delivers. */
struct stream_sink {
	void (*access)(void *context, const struct record *sample,
		       const struct memory_access *access, uint64_t period,
		       enum sampler_purpose purpose);
	void (*overflow)(void *context, const struct record *sample, uint64_t period);
	/* Returns whether the task is one that the user chose. */
	bool (*tick)(void *context, const struct record *sample, uint64_t period);
	void (*other)(void *context, const struct record *record);
	void *context;
	bool trusts_context_ids; /* the thread ids that hardware writes are of our namespace */
	int64_t clock_offset_ns; /* from the times of records to our monotonic clock */
};

/* Opens it disabled. Whatever the result, @stream is to be closed. */
int sample_stream_open(struct sample_stream *stream, const struct stream_options *options);
int sample_stream_enable(struct sample_stream *stream);
void sample_stream_close(struct sample_stream *stream);

/* Whether its first two events take turns, since the hardware runs only one. */
bool sample_stream_alternates(const struct sample_stream *stream);
/* Gives the turn to @event. */
void sample_stream_alternate(struct sample_stream *stream, int event);
/* The events that a core PMU's @event has counted since the last call. */
uint64_t sample_stream_take_count(struct sample_stream *stream, int event);
/* Whether its hardware was somebody else's for a good part of the time since the last call. */
bool sample_stream_was_displaced(struct sample_stream *stream);

/* Returns how many samples were read, memory accesses or not. */
uint64_t sample_stream_drain(struct sample_stream *stream, const struct stream_sink *sink);
/* Drains too, so that what came at the old period is not weighed by the new one. */
uint64_t sample_stream_set_period(struct sample_stream *stream, int event, uint64_t period,
				  const struct stream_sink *sink);
#endif
