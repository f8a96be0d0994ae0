/* The remote traffic and the findings of a whole replay, for its timeline. Its size is bounded. */
#ifndef NUMATOP_VIEW_REPLAY_SUMMARY_H
#define NUMATOP_VIEW_REPLAY_SUMMARY_H
#include "advice/advice.h"
#include "frame/timeline.h"

#define SUMMARY_SLOTS 4096
#define MAX_SUMMARY_FINDINGS 10000

struct summary_slot {
	float traffic; /* the most of any interval, in a unit that depends on the machine */
	bool has_traffic, has_finding, begins_finding;
};

/* A zeroed one is empty. */
struct replay_summary {
	struct summary_slot *slots;
	uint64_t start_ns, length_ns; /* of what they cover, in equal parts */
	ARRAY(uint64_t) beginnings;   /* the ends of the intervals in which findings began */
	bool is_whole;
	struct advice_history advice;
};

/* Adds the next interval. */
void replay_summary_add(struct replay_summary *summary, const struct timeline *timeline,
			const struct model *model, const struct scope *scope);
/* What the time from @from_ns up to @to_ns holds. */
struct summary_slot replay_summary_of(const struct replay_summary *summary, uint64_t from_ns,
				      uint64_t to_ns);
/* The first beginning after @ns, or once it is whole the very first; else 0. */
uint64_t replay_summary_next_finding(const struct replay_summary *summary, uint64_t ns);
void replay_summary_free(struct replay_summary *summary);
#endif
