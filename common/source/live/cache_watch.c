#include "cache_watch.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

/* Figures for only some of its threads would be too low, so any failure gives up the group. */
static void follow_threads(struct cache_watch *watch)
{
	struct ids tids = { 0 };

	if (watch->tid)
		watch->failure = array_append(&tids, watch->tid) ? 0 : -ENOMEM;
	else
		watch->failure =
			sysroot_list_ids(watch->root, &tids, "", "proc/%d/task", watch->pid);
	watch->failure = watch->failure ?: resctrl_set_tasks(&watch->group, &tids);
	if (watch->failure)
		resctrl_close(&watch->group);
	array_free(&tids);
}

static void read_figures(struct cache_watch *watch)
{
	for (int figure = 0; figure < RESCTRL_FIGURES; figure++)
		watch->last[figure] =
			watch->failure ? UNKNOWN_BYTES : resctrl_read(&watch->group, figure);
	watch->read_ns = monotonic_ns();
}

bool cache_watch_set(struct cache_watch *watch, pid_t pid, pid_t tid)
{
	if (pid == watch->pid && tid == watch->tid)
		return false;
	resctrl_close(&watch->group);
	watch->pid = pid;
	watch->tid = tid;
	if (!pid)
		return false;
	watch->failure = resctrl_can_monitor(watch->root) ? resctrl_open(&watch->group, watch->root)
							  : -ENODEV;
	if (!watch->failure)
		follow_threads(watch);
	read_figures(watch);
	return true;
}

static const char *explain(int failure)
{
	switch (failure) {
	case 0:
		return "resctrl does not give every figure for every cache";
	case -ENODEV:
		return "resctrl is not mounted, or cannot monitor; run mount -t resctrl resctrl "
		       "/sys/fs/resctrl";
	case -EBUSY:
		return "The task is in somebody else's resctrl group, and is left there";
	case -ENOSPC:
		return "resctrl has no monitoring id left";
	case -EACCES:
	case -EPERM:
		return "Only root can make a resctrl group";
	default:
		return strerror(-failure);
	}
}

/* The first reading began inside the interval. */
static int64_t growth(int64_t before, int64_t now, uint64_t interval_ns, uint64_t watched_ns)
{
	return before < 0 || now < before
		       ? UNKNOWN_BYTES
		       : (int64_t)share_of((uint64_t)(now - before), interval_ns, watched_ns);
}

void cache_watch_cut(struct cache_watch *watch, struct frame *frame)
{
	struct cache_watch before = *watch;
	struct cache_use *use = &frame->cache_use;

	if (!watch->pid)
		return;
	if (!watch->failure)
		follow_threads(watch);
	read_figures(watch);
	*use = (struct cache_use){ watch->pid, watch->tid, watch->last[RESCTRL_OCCUPANCY] };
	use->total = growth(before.last[RESCTRL_TOTAL], watch->last[RESCTRL_TOTAL],
			    frame->interval_ns, watch->read_ns - before.read_ns);
	use->local = growth(before.last[RESCTRL_LOCAL], watch->last[RESCTRL_LOCAL],
			    frame->interval_ns, watch->read_ns - before.read_ns);
	if (use->occupancy < 0 || use->total < 0 || use->local < 0)
		snprintf(use->absence, sizeof(use->absence), "%s", explain(watch->failure));
}
