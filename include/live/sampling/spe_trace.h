/* The AUX area of one CPU's or thread's SPE event. */
#ifndef NUMATOP_LIVE_SAMPLING_SPE_TRACE_H
#define NUMATOP_LIVE_SAMPLING_SPE_TRACE_H
#include "base/array.h"
#include "engine/spe_owner.h"
#include "perf/ring.h"
#include "platform/spe.h"

struct sample_stream;
struct stream_sink;

struct spe_trace {
	int fd;	       /* borrowed */
	int owners_fd; /* its opener sets it: an event that brings switches and timer samples */
	struct ring ring;
	struct spe_decoder decoder;
	struct switch_history history;
};

/* Whatever the result, *@out is to be closed. */
int spe_trace_open(struct spe_trace **out, int fd, enum spe_sources sources, size_t aux_bytes,
		   bool is_per_thread);
void spe_trace_close(struct spe_trace *trace); /* accepts NULL */

/* The driver hands its data over only when its buffer is half full or the event stops. */
void spe_trace_publish(struct spe_trace *trace);

/* Returns the number of loads and stores. Those that were lost come as a LOST record. */
uint64_t spe_trace_drain(const struct sample_stream *stream, const struct stream_sink *sink);
#endif
