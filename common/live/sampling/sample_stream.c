#include "live/sampling/sample_stream.h"

#include "base/clock.h"
#include "base/util.h"
#include "engine/unwind.h"

#define BASE_SAMPLE_TYPE                                                                           \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU)
/* How often a CPU whose trace has no thread ids says who runs, if nobody switches. */
#define OWNER_TIMER_NS (50 * NS_PER_MS)
#define MIN_DISPLACED_NS (10 * NS_PER_MS)
#define COUNTER_RANGE (1ULL << 48)
/* Some 1,500 samples. A period that has become far too short is retuned at this wake-up. */
#define MAX_WAKEUP_BYTES (128 * KIB)

static bool writes_trace(const struct sample_stream *stream)
{
	return stream->plan.sampler && stream->plan.sampler->writes_trace;
}

static struct perf_event_attr attr_for(const struct sample_stream *stream, struct event_code code)
{
	struct perf_event_attr attr = event_attr(code);

	attr.sample_type = stream->sample_type;
	attr.sample_max_stack = stream->sample_type & PERF_SAMPLE_CALLCHAIN ? MAX_CHAIN_FRAMES : 0;
	attr.exclude_kernel = attr.exclude_hv = attr.exclude_callchain_kernel =
		stream->target.cpu < 0;
	attr.sample_regs_user = stream->plan.register_mask;
	attr.sample_stack_user = stream->stack_bytes;
	attr.disabled = 1;
	/* A trace's time stamps can be converted only to perf's default clock. */
	if (writes_trace(stream))
		attr.use_clockid = attr.clockid = 0;
	return attr;
}

static int open_on_target(const struct sample_stream *stream, const struct perf_event_attr *attr,
			  int leader_fd, int *fd)
{
	int rc = event_open(attr, stream->target.tid, stream->target.cpu, leader_fd);

	/* kernel.perf_event_max_stack is below what we ask for. 0 means that limit. */
	if (rc == -EOVERFLOW) {
		struct perf_event_attr shallow = *attr;

		shallow.sample_max_stack = 0;
		rc = event_open(&shallow, stream->target.tid, stream->target.cpu, leader_fd);
	}
	*fd = rc < 0 ? NO_EVENT : rc;
	return MIN(rc, 0);
}

static int open_ring(struct sample_stream *stream, const struct stream_options *options)
{
	size_t ring_bytes = options->ring_bytes;
	struct perf_event_attr attr = attr_for(stream, SOFTWARE_EVENT(PERF_COUNT_SW_DUMMY));
	int rc;

	/* It slows down every mmap, which is why these records come only for a view of samples. */
	attr.mmap_data = options->with_data_mappings && !options->is_secondary;
	attr.mmap = attr.mmap2 = attr.task = attr.comm = attr.comm_exec = !options->is_secondary;
	attr.watermark = 1;
	attr.wakeup_watermark = (uint32_t)MIN(ring_bytes / 4, MAX_WAKEUP_BYTES);
	rc = open_on_target(stream, &attr, NO_EVENT, &stream->ring_fd);
	return rc ?: ring_open(&stream->ring, stream->ring_fd, ring_bytes);
}

static int open_event(struct sample_stream *stream, int index, const struct sampler_event *event,
		      uint64_t period)
{
	struct perf_event_attr attr = attr_for(stream, event->leader);
	int *fd = &stream->events[index].fd, *leader_fd = &stream->events[index].leader_fd;
	int rc = event->leader.config ? open_on_target(stream, &attr, NO_EVENT, leader_fd) : 0;

	/* From Linux 6.16, only a group's leader tells of a throttle. */
	if (!rc && *leader_fd != NO_EVENT)
		rc = event_share_ring(*leader_fd, stream->ring_fd);
	if (rc < 0)
		return rc;
	attr = attr_for(stream, event->code);
	attr.sample_period = stream->events[index].period = period;
	attr.disabled = *leader_fd == NO_EVENT;
	attr.precise_ip = (unsigned int)event->precise_ip & 3;
	attr.exclude_hv = 0;
	attr.exclude_kernel &= index == CHAIN_EVENT || !stream->plan.cannot_exclude_kernel;
	attr.exclude_kernel |= index != CHAIN_EVENT && stream->plan.sampler == &timer_sampler;
	while ((rc = open_on_target(stream, &attr, *leader_fd, fd)) == -EOPNOTSUPP &&
	       attr.precise_ip > 1)
		attr.precise_ip--;
	return rc ?: event_id(*fd, &stream->events[index].id);
}

static int open_trace(struct sample_stream *stream, size_t ring_bytes)
{
	struct perf_event_attr attr = attr_for(stream, SOFTWARE_EVENT(PERF_COUNT_SW_CPU_CLOCK));
	int rc = spe_trace_open(&stream->trace, stream->events[0].fd, stream->plan.spe_sources,
				ring_bytes, stream->target.cpu < 0);

	attr.context_switch = 1;
	attr.sample_period = OWNER_TIMER_NS;
	if (!rc)
		rc = open_on_target(stream, &attr, NO_EVENT, &stream->trace->owners_fd);
	return rc ?: event_share_ring(stream->trace->owners_fd, stream->ring_fd);
}

static int open_sampler(struct sample_stream *stream, const struct stream_options *options)
{
	int rc = 0;

	for (int i = 0; !rc && i < stream->plan.event_count; i++) {
		/* A counter's chains take the place of stores, which keeps to the CPU's budget. */
		if (options->chain_event && stream->plan.events[i].purpose == PURPOSE_STORES)
			continue;
		rc = open_event(stream, i, &stream->plan.events[i], options->periods[i]);
		if (rc < 0 && i > 0)
			rc = 0;
		else if (!rc && writes_trace(stream))
			rc = open_trace(stream, options->ring_bytes);
		else if (!rc)
			rc = event_share_ring(stream->events[i].fd, stream->ring_fd);
	}
	return rc;
}

/* The timer's own registers include those that unwinding needs, and their order matters to it. */
static void add_stack(struct sample_stream *stream, uint32_t stack_bytes)
{
	if (!host_arch() || !host_arch()->stack_registers.code_mask || writes_trace(stream))
		return;
	stream->plan.register_mask =
		stream->plan.register_mask ?: stack_registers_mask(&host_arch()->stack_registers);
	stream->stack_bytes = stack_bytes;
	stream->sample_type |= PERF_SAMPLE_REGS_USER | (stack_bytes ? PERF_SAMPLE_STACK_USER : 0);
}

int sample_stream_open(struct sample_stream *stream, const struct stream_options *options)
{
	const struct sampler *sampler = options->plan.sampler;
	int rc;

	*stream = (struct sample_stream){ options->plan, options->target, BASE_SAMPLE_TYPE,
					  .ring_fd = NO_EVENT };
	for (int i = 0; i < STREAM_EVENTS; i++)
		stream->events[i].fd = stream->events[i].leader_fd = NO_EVENT;
	if (options->with_chains)
		stream->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (options->with_stack_registers || options->stack_bytes)
		add_stack(stream, options->stack_bytes);
	/* Whoever may watch a whole CPU may know physical addresses. */
	if (sampler)
		stream->sample_type |=
			sampler->sample_type |
			(sampler->decode && sampler != &fault_sampler && options->target.cpu >= 0
				 ? PERF_SAMPLE_PHYS_ADDR
				 : 0);
	rc = open_ring(stream, options) ?: open_sampler(stream, options);
	if (rc < 0 || !options->chain_event)
		return rc;
	rc = open_event(stream, CHAIN_EVENT, &(struct sampler_event){ *options->chain_event },
			options->periods[CHAIN_EVENT]);
	return rc ?: event_share_ring(stream->events[CHAIN_EVENT].fd, stream->ring_fd);
}

int sample_stream_enable(struct sample_stream *stream)
{
	int rc = event_enable(stream->ring_fd);

	if (!rc && stream->trace)
		rc = event_enable(stream->trace->owners_fd);
	for (int i = 0; !rc && i < STREAM_EVENTS; i++)
		if (stream->events[i].fd != NO_EVENT &&
		    (i != 1 || !sample_stream_alternates(stream)))
			rc = event_enable(stream->events[i].leader_fd != NO_EVENT
						  ? stream->events[i].leader_fd
						  : stream->events[i].fd);
	return rc;
}

void sample_stream_close(struct sample_stream *stream)
{
	spe_trace_close(stream->trace);
	for (int i = 0; i < STREAM_EVENTS; i++) {
		event_close(&stream->events[i].fd);
		event_close(&stream->events[i].leader_fd);
	}
	ring_close(&stream->ring);
	event_close(&stream->ring_fd);
}

bool sample_stream_alternates(const struct sample_stream *stream)
{
	return stream->events[1].fd != NO_EVENT && stream->plan.events[1].purpose == PURPOSE_LINES;
}

void sample_stream_alternate(struct sample_stream *stream, int event)
{
	if (!sample_stream_alternates(stream))
		return;
	event_disable(stream->events[!event].fd);
	event_enable(stream->events[event].fd);
}

uint64_t sample_stream_take_count(struct sample_stream *stream, int event)
{
	struct group_values group;
	uint64_t events;

	if (stream->events[event].fd == NO_EVENT ||
	    event_read_group(stream->events[event].fd, &group) < 0 || !group.count)
		return 0;
	/* If it has a leader, that comes first. */
	events = excess(group.values[group.count - 1], stream->events[event].count);
	stream->events[event].count += events;
	/* A PEBS counter that reloads itself as the kernel stops it is taken to have wrapped. */
	events %= COUNTER_RANGE;
	return events < COUNTER_RANGE / 2 ? events : 0;
}

bool sample_stream_was_displaced(struct sample_stream *stream)
{
	bool was_displaced = false;

	/* Nothing displaces a timer, and a reading would wake its CPU. */
	for (int i = stream->plan.sampler == &timer_sampler; i < STREAM_EVENTS; i++) {
		struct counter_value now, span;
		struct group_values group;

		if (stream->events[i].fd == NO_EVENT ||
		    event_read_group(stream->events[i].fd, &group) < 0)
			continue;
		now = (struct counter_value){ 0, group.enabled_ns, group.running_ns };
		span = counter_between(stream->events[i].times, now);
		stream->events[i].times = now;
		was_displaced |= excess(span.enabled_ns, span.running_ns) >
				 MAX(span.enabled_ns / 10, MIN_DISPLACED_NS);
	}
	return was_displaced;
}

static void take_sample(struct sample_stream *stream, const struct record *record,
			const struct stream_sink *sink)
{
	struct memory_access access = { 0 };
	int event = record->event_id != stream->events[0].id;

	stream->events[event].samples++;
	/* Where the hardware cannot leave the kernel out for one's own tasks, we do. */
	if (stream->target.cpu < 0 && address_is_kernel(record->sample.ip))
		return;
	if (stream->plan.sampler == &timer_sampler)
		stream->chosen_samples +=
			sink->tick(sink->context, record, stream->events[0].period);
	else if (sampler_decode(&stream->plan, event, &record->sample, &access))
		sink->access(sink->context, record, &access, stream->events[event].period,
			     stream->plan.events[event].purpose);
}

uint64_t sample_stream_drain(struct sample_stream *stream, const struct stream_sink *sink)
{
	struct perf_event_attr attr = attr_for(stream, SOFTWARE_EVENT(PERF_COUNT_SW_DUMMY));
	struct record_format format = record_format_of(&attr);
	const struct perf_event_header *raw;
	uint64_t samples = 0, traced = 0;

	/* First, so that the ring has every switch and mapping from before the trace's end. */
	if (stream->trace)
		spe_trace_publish(stream->trace);
	for (ring_refresh(&stream->ring); (raw = ring_peek(&stream->ring));
	     ring_consume(&stream->ring, raw)) {
		struct record record;

		if (!record_decode_as(&record, raw, &format))
			continue;
		if (stream->trace)
			switch_history_add(&stream->trace->history, &record);
		else
			record.time_ns += (uint64_t)sink->clock_offset_ns;
		if (record.kind != RECORD_SAMPLE) {
			for (int i = 0; i < STREAM_EVENTS; i++)
				stream->events[i].is_short |= record.kind == RECORD_LOST ||
							      record.kind == RECORD_THROTTLE;
			sink->other(sink->context, &record);
		} else if (record.event_id == stream->events[CHAIN_EVENT].id) {
			stream->events[CHAIN_EVENT].samples++;
			sink->overflow(sink->context, &record, stream->events[CHAIN_EVENT].period);
			samples++;
		} else if (!stream->trace) {
			take_sample(stream, &record, sink);
			samples++;
		}
	}
	ring_release(&stream->ring);
	if (ring_take_untold_loss(&stream->ring)) {
		struct record loss = record_of_untold_loss(0);

		sink->other(sink->context, &loss);
	}
	if (stream->trace)
		traced = spe_trace_drain(stream, sink);
	stream->events[0].samples += traced;
	return samples + traced;
}

uint64_t sample_stream_set_period(struct sample_stream *stream, int event, uint64_t period,
				  const struct stream_sink *sink)
{
	bool is_of_core = event == CHAIN_EVENT ||
			  (stream->plan.sampler && stream->plan.sampler->uses_core_pmu);
	int fd = stream->events[event].fd;
	uint64_t samples;

	if (fd == NO_EVENT || (is_of_core ? counter_set_period : event_set_period)(fd, period) < 0)
		return 0;
	samples = sample_stream_drain(stream, sink);
	stream->events[event].period = period;
	return samples;
}
