/* The processes that advice treats as one thing. */
#ifndef NUMATOP_ADVICE_SERVICES_H
#define NUMATOP_ADVICE_SERVICES_H
#include "advice/advice.h"
#include "frame/cgroup_name.h"

/* A unit, container, VM or job; else a program and its forks; else one process. */
struct service {
	uint64_t key;
	struct ids members; /* the frame's indexes: the busiest first, and the idle ones last */
	double busy_cpus;
	double weight;	  /* in proportion to the most that it could cost */
	bool is_suspect;  /* nothing shows that it is well placed */
	bool is_narrowed; /* it has other processes, outside the scope */
};

struct services {
	ARRAY_FIELDS(struct service);
};

/* Some processes of one service, in the same order. */
struct cohorts {
	ARRAY_FIELDS(struct ids);
};

/* Fills an empty list with the busy ones, the costliest first. */
void services_find(struct services *services, const struct model *model,
		   const struct advice_query *query);
void services_free(struct services *services);
/* Its kind is NULL unless the process's cgroup is what makes the service. */
struct cgroup_name service_owner_of(const struct frame_process *process);

/* Splits a service by the nodes that its processes are bound to, as the ranks of an MPI job are. */
void cohorts_by_binding(struct cohorts *cohorts, const struct model *model,
			const struct service *service);
/* Appends @member to the cohort of @key. The caller frees @indexes. */
void cohorts_add(struct cohorts *cohorts, struct idmap *indexes, uint64_t key, int member);
void cohorts_free(struct cohorts *cohorts);

/* For perf.data, which has no CPU time, the share of the samples. */
double busy_cpus_of(const struct frame *frame, const struct usage *usage);
bool is_busy_enough(double busy_cpus);
/* It exists, as far as the frame knows, and has a PID. */
bool process_is_live(const struct frame_process *process);
#endif
