/* Decodes the packets of Arm's Statistical Profiling Extension, as they come. */
#ifndef NUMATOP_PLATFORM_SPE_H
#define NUMATOP_PLATFORM_SPE_H
#include "perf/memory.h"
#include "platform/platform.h"

struct spe_record {
	struct memory_access access;
	uint64_t ip;
	uint64_t ticks; /* 0 without a time stamp */
	pid_t tid;	/* in the initial PID namespace; -1 without a context packet */
};

typedef void (*spe_record_fn)(const struct spe_record *record, void *context);

/* Zero it, and set the first three. */
struct spe_decoder {
	enum spe_sources sources;
	spe_record_fn deliver; /* gets the loads and stores */
	void *context;

	uint64_t damaged; /* records thrown away */
	uint64_t position;
	uint8_t packet[10];
	size_t packet_size, padding;
	struct {
		struct spe_record record;
		uint64_t events, source;
		bool has_packets, has_context, has_source, is_memory, is_damaged;
	} open;
};

/* The trace may be split anywhere. */
void spe_decode(struct spe_decoder *decoder, const uint8_t *bytes, size_t size);
/* The next byte is at @position in the buffer and starts a record. An unfinished one is lost. */
void spe_restart(struct spe_decoder *decoder, uint64_t position);
#endif
