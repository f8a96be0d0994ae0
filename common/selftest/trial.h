/* Walks a chase on the calling thread, the process's first, while a live session measures it. */
#ifndef NUMATOP_SELFTEST_TRIAL_H
#define NUMATOP_SELFTEST_TRIAL_H
#include "frame/request.h"
#include "host/chase.h"
#include "model/sampled.h"

struct trial {
	struct chase *chase;
	int cpu;
	const struct idset *allowed_cpus; /* for the session's own threads */
	enum precision precision;
	enum sampler_choice sampler;
	int socket; /* whose memory controllers to count, or NO_SOCKET */
};

struct socket_reads {
	double bytes;
	uint64_t ns;
	bool has_gaps;
};

struct observation {
	struct walk walk; /* the truth */
	struct usage usage;
	unsigned int counters; /* COUNTER_BITs */
	struct sampled sampled;
	char sampler_absence[400];
	struct socket_reads before, during;
	unsigned int line_bytes; /* what one load from memory reads */
};

int trial_run(const struct trial *trial, struct observation *seen, struct error *err);
#endif
