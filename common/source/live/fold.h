/*
 * Bounds the task table in a long interval. Exited threads are summed into their process's row for
 * other threads, and exited processes into a row without a PID for each name, user and cgroup.
 */
#ifndef NUMATOP_SOURCE_FOLD_H
#define NUMATOP_SOURCE_FOLD_H
#include "details.h"
#include "system_watch.h"

#define FOLD_AFTER_BIRTHS 100000
/* Past so many rows, one takes all further processes. */
#define MOST_FOLDED_ROWS 10000

struct fold {
	struct tasks *tasks;
	const struct ids *pids;	     /* which keep their rows */
	struct system_watch *system; /* may be NULL */
	struct details *details;     /* likewise */
	bool keeps_zombies;	     /* a scan of /proc would count a forgotten one's time again */
	bool has_folded;	     /* in this interval */
};

/* Folds if it is time. No pointer into the table may be held, but by the ledgers. */
void fold_poll(struct fold *fold, uint64_t now_ns);
/* Says so in @frame, and begins the next interval. Returns 0 or -ENOMEM. */
int fold_cut(struct fold *fold, struct frame *frame);
#endif
