/*
 * A resctrl monitor group for one task: the one change that numatop makes to the system. It never
 * mounts resctrl, and takes no task out of somebody else's group.
 */
#ifndef NUMATOP_HOST_RESCTRL_H
#define NUMATOP_HOST_RESCTRL_H
#include "base/sysroot.h"

enum resctrl_figure {
	RESCTRL_OCCUPANCY,
	RESCTRL_TOTAL, /* these two only grow */
	RESCTRL_LOCAL,
	RESCTRL_FIGURES
};

/* A figure that reads "Unavailable": the hardware is not counting for this group in that cache. */
#define RESCTRL_UNTRACKED (-2)
/* One that is missing, or reads "Error" or "Unassigned". */
#define RESCTRL_UNREADABLE (-1)

/* One L3 cache. */
struct resctrl_domain {
	int id;
	int64_t bytes[RESCTRL_FIGURES]; /* or one of the above */
	/* What growth is to be measured from. It differs where the reading began the tracking. */
	int64_t baseline[RESCTRL_FIGURES];
};

struct resctrl_domains {
	ARRAY_FIELDS(struct resctrl_domain);
};

/* A zeroed one is closed. An open one must stay in its place. */
struct resctrl_group {
	const struct sysroot *root;
	char name[48];
	int lock_fd;		/* held for as long as it is ours, whatever becomes of us */
	struct cleanup cleanup; /* removes it if memory runs out */
};

bool resctrl_can_monitor(const struct sysroot *root);
/* Removes the groups of runs that were killed. */
void resctrl_sweep(const struct sysroot *root);

/* Returns 0 or -errno, which is -ENOSPC if the hardware has no id left. */
int resctrl_open(struct resctrl_group *group, const struct sysroot *root);
void resctrl_close(struct resctrl_group *group);
/* Makes the sorted @tids its tasks. Returns 0, -EBUSY if one is in another group, or -errno. */
int resctrl_set_tasks(const struct resctrl_group *group, const struct ids *tids);
/* Replaces @domains, and leaves none on a failure. */
void resctrl_read(const struct resctrl_group *group, struct resctrl_domains *domains);
#endif
