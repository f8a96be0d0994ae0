/* How much CPU time each node had to give in an interval, while CPUs come and go. */
#ifndef NUMATOP_LIVE_COUNTING_CAPACITY_H
#define NUMATOP_LIVE_COUNTING_CAPACITY_H
#include "frame/frame.h"

/* Zero it, and set the time at which the first interval begins. */
struct capacity {
	uint64_t since_ns;
	uint64_t machine_ns;
	ARRAY(uint64_t) node_ns; /* by id */
};

/* @topology has held since the last call. */
void capacity_add(struct capacity *capacity, const struct topology *topology, uint64_t now_ns);
/* Gives @frame the nodes of @topology, and adds their capacity since the last call. */
void capacity_end_interval(struct capacity *capacity, struct topology *topology,
			   const struct sysroot *root, struct frame *frame);
void capacity_free(struct capacity *capacity);
#endif
