/* Arm SPE in a file: turns the trace of each buffer into samples. */
#ifndef NUMATOP_PERFDATA_TRACES_H
#define NUMATOP_PERFDATA_TRACES_H
#include "base/idmap.h"
#include "engine/queue.h"
#include "engine/spe_owner.h"
#include "format.h"
#include "platform/spe.h"

/* How a record of a trace is queued: as a sample without an event. */
struct traced_access {
	struct perf_event_header header;
	struct memory_access access;
	uint64_t ip;
	pid_t tid; /* NO_TASK if the trace does not say */
	int cpu;   /* -1 if the buffer is a thread's */
	bool has_time;
};

/* A zeroed one has no trace. */
struct traces {
	bool is_spe, have_cpus;
	struct {
		uint64_t shift, multiplier, zero_ns, first_ticks, mask;
		bool is_known, wraps;
	} clock;
	struct idmap decoders;	/* by buffer */
	struct idmap histories; /* of switches, by CPU */
	uint64_t damaged;	/* records */
	struct limit passed;
};

/* One part of a buffer's trace. */
struct trace_chunk {
	struct traces *traces;
	struct spe_decoder *decoder; /* NULL if it is to be skipped */
	struct queue *queue;
	uint64_t untimed_ns; /* where records without a time go */
	pid_t tid;
	int cpu;
};

/* These take the bodies of AUXTRACE_INFO and TIME_CONV records. */
void traces_take_info(struct traces *traces, struct scan body);
void traces_take_clock(struct traces *traces, struct scan body);
void traces_free(struct traces *traces);

/*
 * @body is that of an AUXTRACE record, after its size. The caller has set the chunk's traces, queue
 * and untimed_ns. The first returns 0, or -E2BIG with `passed` set.
 */
int trace_chunk_begin(struct trace_chunk *chunk, struct scan body, enum spe_sources sources);
void trace_chunk_decode(struct trace_chunk *chunk, struct scan part);

/* Takes any record that may say who runs on its CPU. */
void traces_take_switch(struct traces *traces, const struct record *record);
#endif
