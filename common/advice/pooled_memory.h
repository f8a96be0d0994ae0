/* The memory of several processes, in which what they share counts once. */
#ifndef NUMATOP_ADVICE_POOLED_MEMORY_H
#define NUMATOP_ADVICE_POOLED_MEMORY_H
#include "frame/frame.h"

struct pooled_node {
	uint64_t bytes;
	uint64_t data_bytes; /* without programs and libraries, which the whole machine shares */
};

/* It borrows from the frame. Where pages may be shared or not, its sizes are upper bounds. */
struct pooled_memory {
	bool is_known;	 /* a process has a placement that is up to date */
	bool is_bounded; /* and the sizes of all the others are known */
	bool is_estimate;
	const char *policy;	   /* never NULL */
	struct pooled_node *nodes; /* by the frame's indexes */
	struct pooled_node total;
	/* Each once. What has not been located is on NO_NODE, and not in the sums above. */
	ARRAY(struct segment) segments;
};

/* @members are the frame's indexes. If @has_exited, a placement of any age counts. */
struct pooled_memory pooled_memory_of(const struct frame *frame, const struct ids *members,
				      bool has_exited, uint64_t max_age_ns);
/* With what has not been located. */
uint64_t pooled_memory_max_bytes(const struct pooled_memory *memory);
void pooled_memory_free(struct pooled_memory *memory);
#endif
