#include "live/uncore/resctrl_monitor.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

/* So little of a cache is the trace of a task that does not run there. */
#define TRACE_BYTES (64 * 1024)
/* Several times what the link of one of AMD's caches can carry. */
#define MAX_BYTES_PER_NS 250

/* Figures for only some of its threads would be too low, so any failure gives up the group. */
static void follow_threads(struct resctrl_monitor *monitor)
{
	struct ids tids = { 0 };

	if (monitor->tid)
		array_append(&tids, monitor->tid);
	else
		monitor->failure =
			sysroot_list_ids(monitor->root, &tids, "", "proc/%d/task", monitor->pid);
	if (!monitor->failure)
		monitor->failure = resctrl_set_tasks(&monitor->group, &tids);
	if (monitor->failure)
		resctrl_close(&monitor->group);
	array_free(&tids);
}

static void read_figures(struct resctrl_monitor *monitor)
{
	if (!monitor->failure)
		resctrl_read(&monitor->group, &monitor->last);
	monitor->read_ns = monotonic_ns();
	array_for_each(domain, &monitor->last)
		monitor->was_untracked |= domain->bytes[RESCTRL_TOTAL] == RESCTRL_UNTRACKED;
}

bool resctrl_monitor_set(struct resctrl_monitor *monitor, pid_t pid, pid_t tid)
{
	if (pid == monitor->pid && tid == monitor->tid)
		return false;
	resctrl_close(&monitor->group);
	array_free(&monitor->last);
	monitor->pid = pid;
	monitor->tid = tid;
	if (!pid)
		return false;
	monitor->failure = resctrl_can_monitor(monitor->root)
				   ? resctrl_open(&monitor->group, monitor->root)
				   : -ENODEV;
	if (!monitor->failure)
		follow_threads(monitor);
	read_figures(monitor);
	return true;
}

static const char *explain(int failure)
{
	switch (failure) {
	case 0:
		return "resctrl does not give every figure for every cache";
	case -EAGAIN:
		return "resctrl had no counter, for all or part of the interval, in a cache that "
		       "the task uses";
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
static int64_t over_interval(int64_t bytes, uint64_t monitored_ns, uint64_t interval_ns)
{
	return bytes < 0 ? UNKNOWN_BYTES
			 : (int64_t)share_of((uint64_t)bytes, interval_ns, monitored_ns);
}

void resctrl_monitor_end_interval(struct resctrl_monitor *monitor, struct frame *frame)
{
	struct resctrl_domains before = monitor->last;
	struct monitor_readings readings = { &before, &monitor->last };
	struct cache_use *use = &frame->cache_use;
	uint64_t before_ns = monitor->read_ns, monitored_ns;
	int64_t total, local;

	if (!monitor->pid)
		return;
	if (!monitor->failure)
		follow_threads(monitor);
	monitor->last = (struct resctrl_domains){ 0 };
	read_figures(monitor);
	monitored_ns = monitor->read_ns - before_ns;
	readings.max_growth =
		monitor->was_untracked ? (int64_t)monitored_ns * MAX_BYTES_PER_NS : INT64_MAX;
	total = growth(&readings, RESCTRL_TOTAL);
	local = growth(&readings, RESCTRL_LOCAL);
	array_free(&before);
	*use = (struct cache_use){ monitor->pid, monitor->tid, sum_occupancy(&monitor->last),
				   over_interval(total, monitored_ns, frame->interval_ns),
				   over_interval(local, monitored_ns, frame->interval_ns) };
	if (use->occupancy < 0 || use->total < 0 || use->local < 0) {
		int gap = total == -EAGAIN || local == -EAGAIN ? -EAGAIN : 0;

		snprintf(use->absence, sizeof(use->absence), "%s",
			 explain(monitor->failure ?: gap));
	}
}
