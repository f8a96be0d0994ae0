/* Findings: why memory is remote, and what to type. numatop never runs the commands. */
#ifndef NUMATOP_ADVICE_ADVICE_H
#define NUMATOP_ADVICE_ADVICE_H
#include "model/model.h"
#include "model/scope.h"

/* Its texts hold untrusted names. */
struct finding {
	const char *rule;
	const struct frame_process *process; /* NULL for the machine */
	char evidence[700], cost[160];
	char command[1000]; /* whole, or else empty; names in it are quoted */
	bool is_command_too_long;
	double affected_cpus; /* the CPUs' worth of time that it slows, by which findings rank */
};

struct findings {
	ARRAY_FIELDS(struct finding);
};

/* What is refreshed all day looks no further down, whatever the size of the machine. */
#define FEW_CANDIDATES 100

struct candidate {
	size_t process;	       /* index */
	double weight;	       /* in proportion to the most that it could cost */
	bool may_be_misplaced; /* so its placement is worth reading */
};

struct candidates {
	ARRAY_FIELDS(struct candidate);
};

/*
 * These fill an empty list, and return 0 or -ENOMEM. They consider the @most processes whose remote
 * accesses could cost most, or all for 0. The costliest come first.
 */
int advice_candidates(struct candidates *candidates, const struct model *model,
		      const struct scope *scope, size_t most);
int advice_find(struct findings *findings, const struct model *model, const struct scope *scope,
		size_t most);
#endif
