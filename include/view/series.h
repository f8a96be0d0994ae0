/* Remote share and bandwidth through a whole run, in bounded memory. */
#ifndef NUMATOP_VIEW_SERIES_H
#define NUMATOP_VIEW_SERIES_H
#include "view/table.h"

/* When they are used up, neighbours are joined, and each then takes twice as many intervals. */
#define SERIES_STEPS 240
/* A further process takes the place of the least active one. */
#define SERIES_PROCESSES 64
/* Those that have had a finding keep their places, and do not count among the others. */
#define SERIES_KEPT_PROCESSES 200

enum series_kind {
	SERIES_PROCESS_REMOTE,
	SERIES_NODE_REMOTE,
	SERIES_SOCKET_RATE,
};

struct series_mean {
	double sum, weight;
	bool is_estimate;
};

struct series {
	enum series_kind kind;
	uint64_t key;
	char label[64]; /* untrusted */
	bool is_kept;
	double activity;
	double claim; /* to its place: its activity, and that of those it replaced */
	struct series_mean steps[SERIES_STEPS];
};

/* A zeroed one is empty. */
struct series_set {
	ARRAY_FIELDS(struct series);
	struct series_step {
		uint64_t start_ns, end_ns; /* from the start of the run */
	} steps[SERIES_STEPS];
	size_t step_count;
	unsigned int joins;
	uint64_t intervals, origin_ns;
	uint64_t origin_unix_ns; /* 0 if unknown, or if the wall clock jumped */
};

/* Adds the next interval. @findings are those that are known after it. */
void series_add(struct series_set *set, const struct model *model, const struct scope *scope,
		const struct findings *findings);
/* Puts the most active processes first. */
void series_rank(struct series_set *set);
struct value series_value(const struct series *series, size_t step);
void series_free(struct series_set *set);
#endif
