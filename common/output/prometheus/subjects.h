/* The nodes, groups or the like of one family, each with its labels and its values so far. */
#ifndef NUMATOP_OUTPUT_PROMETHEUS_SUBJECTS_H
#define NUMATOP_OUTPUT_PROMETHEUS_SUBJECTS_H
#include "metrics.h"

struct metric_series {
	double value;
	bool is_known; /* in the last interval */
	bool has_begun;
};

struct metric_subject {
	char *labels; /* as they are written between the braces */
	const char *method;
	uint64_t seen_ns; /* when it last had a row, or was found to be alive */
	double recent_work;
	unsigned int rows; /* in this interval */
	bool has_exited, is_shown, was_ever_shown;
	struct metric_series series[]; /* one for each of the family's metrics */
};

/* Zero it and set the first three. */
struct subjects {
	const struct family *family;
	size_t max_kept;  /* rows of further ones are left out */
	size_t max_shown; /* those that did the most work lately */
	ARRAY(struct metric_subject *) all;
	struct idmap by_labels;
	size_t omitted; /* rows of this interval */
};

/* Times are the sum of the intervals so far. */
void subjects_begin_interval(struct subjects *subjects, uint64_t interval_ns);
void subjects_add(struct subjects *subjects, const struct row *row, uint64_t now_ns);
/* Whether any was last seen before @oldest_ns. */
bool subjects_would_expire(const struct subjects *subjects, uint64_t oldest_ns);
/* @row has used nothing, but is still there. */
void subjects_keep(struct subjects *subjects, const struct row *row, uint64_t now_ns);
/* Forgets those last seen before @oldest_ns, and chooses which to show. */
void subjects_end_interval(struct subjects *subjects, uint64_t oldest_ns);
void subjects_free(struct subjects *subjects);
#endif
