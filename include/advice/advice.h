/* Findings: why memory is remote, and what to type. numatop never runs the commands. */
#ifndef NUMATOP_ADVICE_ADVICE_H
#define NUMATOP_ADVICE_ADVICE_H
#include "advice/action.h"
#include "model/model.h"
#include "model/scope.h"

/* It borrows from the frame. Its texts hold untrusted names. */
struct finding {
	const char *rule;
	const struct frame_process *process; /* NULL for the machine */
	char headline[200];		     /* one sentence */
	char evidence[700];		     /* the headline, and the sentences that follow it */
	char cost[160];
	struct actions actions;
	bool is_command_too_long; /* so it has no actions */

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
 * These fill an empty list. They consider the @limit processes whose remote accesses could cost
 * most, or all for 0. The costliest come first.
 */
void advice_candidates(struct candidates *candidates, const struct model *model,
		       const struct scope *scope, size_t limit);
void advice_find(struct findings *findings, const struct model *model, const struct scope *scope,
		 size_t limit);
#endif
