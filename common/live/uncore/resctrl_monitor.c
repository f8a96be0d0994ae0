#include "live/uncore/resctrl_monitor.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

/* So little of a cache is the trace of a task that does not run there. */
#define TRACE_BYTES (64 * 1024)
/* Several times what the link of one of AMD's caches can carry. */
#define MAX_BYTES_PER_NS 250

/* Figures for only some of its threads would be too low, so any failure gives up the group. */
static void follow_threads(struct resctrl_monitor *watch)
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

static void read_figures(struct resctrl_monitor *watch)
{
	if (!watch->failure)
		resctrl_read(&watch->group, &watch->last);
	watch->read_ns = monotonic_ns();
	array_for_each(domain, &watch->last)
		watch->was_untracked |= domain->bytes[RESCTRL_TOTAL] == RESCTRL_UNTRACKED;
}

bool resctrl_monitor_set(struct resctrl_monitor *watch, pid_t pid, pid_t tid)
{
	if (pid == watch->pid && tid == watch->tid)
		return false;
	resctrl_close(&watch->group);
	array_free(&watch->last);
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
	case -EAGAIN:
		return "resctrl had no counter, for all or part of the interval, in a cache that "
		       "the "
		       "task uses";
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

/* What one interval began and ended with. */
struct monitor_readings {
	const struct resctrl_domains *before, *now;
	int64_t max_growth; /* in one cache */
};

static int64_t sum_occupancy(const struct resctrl_domains *domains)
{
	int64_t sum = 0;

	array_for_each(domain, domains)
		if (domain->bytes[RESCTRL_OCCUPANCY] < 0 ||
		    __builtin_add_overflow(sum, domain->bytes[RESCTRL_OCCUPANCY], &sum))
			return UNKNOWN_BYTES;
	return domains->count ? sum : UNKNOWN_BYTES;
}

/* Occupancy needs no counter, and changes wherever the task brings lines in. */
static bool is_unused(const struct resctrl_domain *before, const struct resctrl_domain *now)
{
	int64_t first = before->bytes[RESCTRL_OCCUPANCY], last = now->bytes[RESCTRL_OCCUPANCY];

	return first >= 0 && last >= 0 && (first == last || MAX(first, last) <= TRACE_BYTES);
}

/* Returns bytes, -EAGAIN if the cache was not tracked all along, or -ENODATA. */
static int64_t domain_growth(const struct monitor_readings *readings, size_t index,
			     enum resctrl_figure figure)
{
	const struct resctrl_domain *before = &readings->before->items[index],
				    *now = &readings->now->items[index];
	int64_t first = before->baseline[figure], last = now->bytes[figure];

	if (before->id != now->id || first == RESCTRL_UNREADABLE || last == RESCTRL_UNREADABLE)
		return -ENODATA;
	/* A second reading that has a number means that the task is running there. */
	if (last == RESCTRL_UNTRACKED)
		return now->baseline[figure] < 0 && is_unused(before, now) ? 0 : -EAGAIN;
	/* Older kernels take a counter that was lost and began again for one that wrapped. */
	if (first == RESCTRL_UNTRACKED || last < first || last - first > readings->max_growth)
		return -EAGAIN;
	return last - first;
}

/* The same for all caches. Without a counter in any, nothing was measured. */
static int64_t growth(const struct monitor_readings *readings, enum resctrl_figure figure)
{
	bool is_tracked = false;
	int64_t sum = 0;

	if (!readings->now->count || readings->now->count != readings->before->count)
		return -ENODATA;
	for (size_t i = 0; i < readings->now->count; i++) {
		int64_t bytes = domain_growth(readings, i, figure);

		if (bytes < 0)
			return bytes;
		if (__builtin_add_overflow(sum, bytes, &sum))
			return -ENODATA;
		is_tracked |= readings->now->items[i].bytes[figure] >= 0;
	}
	return is_tracked ? sum : -EAGAIN;
}

/* The first reading began inside the interval. */
static int64_t over_interval(int64_t bytes, uint64_t watched_ns, uint64_t interval_ns)
{
	return bytes < 0 ? UNKNOWN_BYTES
			 : (int64_t)share_of((uint64_t)bytes, interval_ns, watched_ns);
}

void resctrl_monitor_end_interval(struct resctrl_monitor *watch, struct frame *frame)
{
	struct resctrl_domains before = watch->last;
	struct monitor_readings readings = { &before, &watch->last };
	struct cache_use *use = &frame->cache_use;
	uint64_t before_ns = watch->read_ns, watched_ns;
	int64_t total, local;

	if (!watch->pid)
		return;
	if (!watch->failure)
		follow_threads(watch);
	watch->last = (struct resctrl_domains){ 0 };
	read_figures(watch);
	watched_ns = watch->read_ns - before_ns;
	readings.max_growth =
		watch->was_untracked ? (int64_t)watched_ns * MAX_BYTES_PER_NS : INT64_MAX;
	total = growth(&readings, RESCTRL_TOTAL);
	local = growth(&readings, RESCTRL_LOCAL);
	array_free(&before);
	*use = (struct cache_use){ watch->pid, watch->tid, sum_occupancy(&watch->last),
				   over_interval(total, watched_ns, frame->interval_ns),
				   over_interval(local, watched_ns, frame->interval_ns) };
	if (use->occupancy < 0 || use->total < 0 || use->local < 0) {
		int gap = total == -EAGAIN || local == -EAGAIN ? -EAGAIN : 0;

		snprintf(use->absence, sizeof(use->absence), "%s", explain(watch->failure ?: gap));
	}
}
