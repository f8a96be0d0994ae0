#include "live/sampling/spe_trace.h"

#include "base/memory.h"
#include "base/util.h"
#include "live/sampling/sample_stream.h"
#include <string.h>
#include <unistd.h>

enum {
	SWITCHES_KEPT = 256,
	/* The driver leaves a page free, so with two it would stop after each. */
	MIN_AUX_PAGES = 4
};

struct drain {
	struct spe_trace *trace;
	const struct stream_sink *sink;
	const struct sample_stream *stream;
	uint64_t samples;
	bool saw_context;
};

int spe_trace_open(struct spe_trace **out, int fd, enum spe_sources sources, size_t aux_bytes,
		   bool is_per_thread)
{
	struct spe_trace *trace = *out = emalloc(sizeof(*trace));
	size_t page = (size_t)getpagesize();
	int rc;

	*trace = (struct spe_trace){ .fd = fd, .owners_fd = NO_EVENT, .decoder.sources = sources };
	/* A thread's event publishes a chunk, and so writes a record, at each switch. */
	rc = ring_open(&trace->ring, fd, is_per_thread ? MAX(aux_bytes / 2, page) : page);
	return rc ?: ring_open_aux(&trace->ring, fd, MAX(aux_bytes, MIN_AUX_PAGES * page));
}

void spe_trace_close(struct spe_trace *trace)
{
	if (!trace)
		return;
	event_close(&trace->owners_fd);
	ring_close(&trace->ring);
	array_free(&trace->history);
	free(trace);
}

void spe_trace_publish(struct spe_trace *trace)
{
	/* Enabling also revives an event that the kernel stopped because its buffer was full. */
	event_disable(trace->fd);
	event_enable(trace->fd);
}

static void take_record(const struct spe_record *spe, void *context)
{
	struct drain *drain = context;
	struct counter_target target = drain->stream->target;
	bool has_context = target.cpu >= 0 && spe->tid >= 0 && drain->sink->trusts_context_ids;
	struct record record;

	spe_make_record(&record, &drain->trace->history,
			spe->ticks ? ring_time_of(&drain->trace->ring, spe->ticks) : 0, spe->ip,
			has_context ? spe->tid : target.tid, target.cpu);
	/* Without a time, it is at least later than the records that came with it. */
	record.time_ns = record.time_ns ?: UINT64_MAX;
	drain->saw_context |= has_context;
	drain->samples++;
	drain->sink->access(drain->sink->context, &record, &spe->access,
			    drain->stream->events[0].period, PURPOSE_ACCESSES);
}

static void take_chunk(struct spe_trace *trace, const struct record *record)
{
	struct ring *ring = &trace->ring;
	uint64_t size = MIN(record->aux.size, ring->aux_size),
		 at = record->aux.offset % ring->aux_size;
	uint64_t before_end = MIN(size, ring->aux_size - at);

	if (record->aux.offset != trace->decoder.position)
		spe_restart(&trace->decoder, record->aux.offset);
	spe_decode(&trace->decoder, ring->aux + at, before_end);
	spe_decode(&trace->decoder, ring->aux, size - before_end);
	if (record->aux.flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL))
		spe_restart(&trace->decoder, trace->decoder.position);

	ring_release_aux(ring, record->aux.offset + record->aux.size);
}

uint64_t spe_trace_drain(const struct sample_stream *stream, const struct stream_sink *sink)
{
	struct spe_trace *trace = stream->trace;
	struct drain drain = { trace, sink, stream };
	const struct perf_event_header *raw;
	struct record record;

	trace->decoder.deliver = take_record;
	trace->decoder.context = &drain;
	for (ring_refresh(&trace->ring); (raw = ring_peek(&trace->ring));
	     ring_consume(&trace->ring, raw)) {
		if (!record_decode(&record, raw, stream->sample_type))
			continue;
		if (record.kind == RECORD_AUX)
			take_chunk(trace, &record);
		sink->other(sink->context, &record);
	}
	ring_release(&trace->ring);
	trace->decoder.damaged += ring_take_untold_loss(&trace->ring);
	trace->decoder.context = NULL;
	if (trace->decoder.damaged)
		sink->other(sink->context, &(struct record){ .kind = RECORD_LOST,
							     .lost = trace->decoder.damaged });
	trace->decoder.damaged = 0;

	/* Switch records cost every task on the CPU, so they stop once they prove needless. */
	if (drain.saw_context) {
		event_close(&trace->owners_fd);
		trace->history.count = 0;
	}
	/* Those since the trace was published belong with the next drain's records. */
	switch_history_trim(&trace->history, SWITCHES_KEPT);
	return drain.samples;
}
