/* Counts the events of the uncore PMUs. */
#ifndef NUMATOP_LIVE_UNCORE_UNCORE_COUNTERS_H
#define NUMATOP_LIVE_UNCORE_UNCORE_COUNTERS_H
#include "live/probe/machine.h"

/* Some items of the plan, read at once. */
struct uncore_group {
	size_t count, items[GROUP_MAX_EVENTS];
	int fds[GROUP_MAX_EVENTS];
	int failure; /* why its one item is not open, as -errno */
	bool is_detail;
	bool is_shut_out;   /* by the pinned events of others */
	uint64_t read_ns;   /* just after it was last read, or enabled */
	uint64_t missed_ns; /* of this interval, before it was enabled */
	struct group_values last;
};

/* Zero it and set the machine, which must allow system-wide events. */
struct uncore_counters {
	const struct machine *machine;
	struct uncore_plan plan;
	ARRAY(struct uncore_group) groups;
	uint64_t began_ns; /* this interval; 0 unless it was opened */
	bool with_details;
	bool with_directions; /* among the details */
	bool only_bytes;      /* likewise */
	bool with_isolated_cpus;
	bool is_unpinned; /* the bytes take turns, since others left no counters for the details */
	bool is_stale;	  /* CPUs or free counters have changed, so the next interval reopens it */
};

void uncore_counters_open(struct uncore_counters *uncore);
void uncore_counters_set_details(struct uncore_counters *uncore, bool are_wanted);
/* After CPUs have come or gone. */
void uncore_counters_follow_cpus(struct uncore_counters *uncore);
/* Adds the counts of the interval, and notes on those that are missing. */
void uncore_counters_end_interval(struct uncore_counters *uncore, struct frame *frame);
void uncore_counters_close(struct uncore_counters *uncore);

/* Returns a descriptor or -errno. */
int uncore_item_open(const struct uncore_item *item, int leader_fd, bool is_pinned);
#endif
