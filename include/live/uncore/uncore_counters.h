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
	uint64_t cut_ns; /* when this interval began */
	bool with_details;
	bool with_directions; /* among the details */
	bool only_bytes;      /* likewise */
	bool with_isolated_cpus;
	bool is_unpinned; /* the bytes take turns, since others left no counters for the details */
	bool is_stale; /* CPUs or free counters have changed, so it is opened again after the next
			  cut */
};

/* These return 0 or -ENOMEM. */
int uncore_counters_open(struct uncore_counters *watch);
int uncore_counters_set_details(struct uncore_counters *watch, bool are_wanted);
/* Adds the counts since the last cut, and notes on those that are missing. */
int uncore_counters_end_interval(struct uncore_counters *watch, struct frame *frame);
void uncore_counters_close(struct uncore_counters *watch);

/* Returns a descriptor or -errno. */
int uncore_item_open(const struct uncore_item *item, int leader_fd, bool is_pinned);
#endif
