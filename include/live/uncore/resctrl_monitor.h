/* The cache use of the one task whose window is open, through resctrl. */
#ifndef NUMATOP_LIVE_UNCORE_RESCTRL_MONITOR_H
#define NUMATOP_LIVE_UNCORE_RESCTRL_MONITOR_H
#include "frame/frame.h"
#include "host/resctrl.h"

/* Zero it and set the root. */
struct resctrl_monitor {
	const struct sysroot *root;
	struct resctrl_group group;
	pid_t pid, tid;
	int failure;
	uint64_t read_ns;
	struct resctrl_domains last;
	bool was_untracked; /* ever, in any cache, as happens only on AMD */
};

/* A @pid of 0 ends it; a @tid of 0 is every thread. Returns whether that is a new task. */
bool resctrl_monitor_set(struct resctrl_monitor *monitor, pid_t pid, pid_t tid);
void resctrl_monitor_end_interval(struct resctrl_monitor *monitor, struct frame *frame);
#endif
