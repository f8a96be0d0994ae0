/*
 * The totals of the user's command where we may not count on whole CPUs. Its tasks can come and
 * go before we see them, so one group that they all inherit counts for them together.
 */
#ifndef NUMATOP_LIVE_COUNTING_COMMAND_TOTALS_H
#define NUMATOP_LIVE_COUNTING_COMMAND_TOTALS_H
#include "engine/tasks.h"
#include "live/counting/task_counters.h"

struct command_totals {
	pid_t pid;
	struct task_counters counters; /* closed without perf events */
	uint64_t used_ns;	       /* by all its tasks, ever */
	uint64_t credited_ns;
	uint64_t uncounted_ns; /* credited beyond what the counters saw */
};

void command_totals_open(struct command_totals *totals, const struct machine *machine, pid_t pid);
void command_totals_close(struct command_totals *totals);
/* Credits what the command's tasks have not been given singly. It is the last reading. */
void command_totals_end_interval(struct command_totals *totals, const struct machine *machine,
				 struct tasks *tasks);
#endif
