/* The machine that a file was recorded on, as the features of its header describe it. */
#ifndef NUMATOP_PERFDATA_ENVIRONMENT_H
#define NUMATOP_PERFDATA_ENVIRONMENT_H
#include "format.h"
#include "host/physical.h"
#include "platform/platform.h"

struct environment {
	struct cpu_identity cpu;
	char arch[16];		   /* as uname gives it; empty if unknown */
	char host[65], kernel[65]; /* untrusted; likewise */
	uint32_t cpu_count;	   /* 0 if unknown */
	struct topology topology;  /* without nodes if unknown */
	struct ids socket_of_cpu;
	struct physical_map physical;
	int64_t ibs_type; /* of the PMU ibs_op, or -1 */
	bool has_wall_clock;
	bool is_this_host;
	uint64_t wall_offset_ns; /* from a record's time, modulo 2^64 */
	uint64_t features_taken; /* a bit for each */
	struct limit passed;
	const struct platform *platform; /* NULL until it is settled */
};

void environment_init(struct environment *environment);
void environment_free(struct environment *environment);

bool environment_wants(const struct environment *environment, uint64_t feature);
/* For a feature that it wants. Returns 0, -EBADMSG, or -E2BIG with `passed` set. */
int environment_take(struct environment *environment, enum header_feature feature,
		     struct scan *bytes);
/* Combines the features. It wants no more after that. */
void environment_settle(struct environment *environment);

/* In printable ASCII. */
void environment_title(const struct environment *environment, char *title, size_t size);
#endif
