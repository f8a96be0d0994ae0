/* The pages that NUMA balancing or tiering moved for each process and cgroup in an interval. */
#ifndef NUMATOP_LIVE_COUNTING_MIGRATIONS_H
#define NUMATOP_LIVE_COUNTING_MIGRATIONS_H
#include "engine/tasks.h"

/* Zero it and set the first. */
struct migrations {
	const struct tasks *tasks;
	struct idmap threads; /* by TID: the count when it was last read */
	struct idmap cgroups; /* by the hash of the path: likewise */
	unsigned int needs;   /* those that have had their first reading */
};

/* Takes the first readings for what is new among @needs, so that the next interval is known. */
void migrations_request(struct migrations *migrations, unsigned int needs);
/* @frame must have its tasks and its nodes' page events. */
void migrations_end_interval(struct migrations *migrations, struct frame *frame,
			     unsigned int needs);
void migrations_free(struct migrations *migrations);
#endif
