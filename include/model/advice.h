/* Findings: why memory is remote, and what to type. numatop never runs the commands. */
#ifndef NUMATOP_MODEL_ADVICE_H
#define NUMATOP_MODEL_ADVICE_H
#include "model/model.h"
#include "model/scope.h"

/* Its texts hold untrusted names. */
struct finding {
	const char *rule;
	const struct frame_process *process; /* NULL for the machine */
	char evidence[700], cost[160];
	char command[1000];   /* empty if there is none; names in it are quoted */
	double affected_cpus; /* the CPUs' worth of time that it slows, by which findings rank */
};

struct findings {
	ARRAY_FIELDS(struct finding);
};

/* Whether the process at @index is worth having its placement read for. */
bool advice_may_concern(const struct model *model, size_t index);
/* Fills an empty @findings, the costliest first. Returns 0 or -ENOMEM. */
int advice_find(struct findings *findings, const struct model *model, const struct scope *scope);
#endif
