/*
 * The AUX area of one CPU's or thread's SPE event. A record never names its CPU, and names its
 * thread only on kernels that keep the id in a context register. Its time stamp and the switches
 * tell both.
 */
#ifndef NUMATOP_LIVE_SAMPLING_SPE_TRACE_H
#define NUMATOP_LIVE_SAMPLING_SPE_TRACE_H
#include "base/array.h"
#include "perf/ring.h"
#include "platform/spe.h"

struct sample_stream;
struct stream_sink;

/* A task that was on the CPU at a time. */
struct sighting {
	uint64_t time_ns;
	pid_t pid, tid;
	bool is_arrival; /* it was switched in just then */
	bool is_leaving;
	int cpu;
};

struct spe_trace {
	int fd;	       /* borrowed */
	int owners_fd; /* its opener sets it: an event that brings switches and timer samples */
	struct ring ring;
	struct spe_decoder decoder;
	ARRAY(struct sighting) sightings;
};

/* Whatever the result, *@out is to be closed. */
int spe_trace_open(struct spe_trace **out, int fd, enum spe_sources sources, size_t aux_bytes,
		   bool is_per_thread);
void spe_trace_close(struct spe_trace *trace); /* accepts NULL */

/* The driver hands its data over only when its buffer is half full or the event stops. */
void spe_trace_publish(struct spe_trace *trace);
void spe_trace_note_owner(struct spe_trace *trace, const struct record *record);
/* Returns the number of loads and stores. Those that were lost come as a LOST record. */
uint64_t spe_trace_drain(const struct sample_stream *stream, const struct stream_sink *sink);
#endif
