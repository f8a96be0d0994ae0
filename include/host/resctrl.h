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

/* A zeroed one is closed. */
struct resctrl_group {
	const struct sysroot *root;
	char name[48];
	int lock_fd; /* held for as long as it is ours, whatever becomes of us */
};

bool resctrl_can_monitor(const struct sysroot *root);
/* Removes the groups of runs that were killed. */
void resctrl_sweep(const struct sysroot *root);

/* Returns 0 or -errno, which is -ENOSPC if the hardware has no id left. */
int resctrl_open(struct resctrl_group *group, const struct sysroot *root);
void resctrl_close(struct resctrl_group *group);
/* Makes the sorted @tids its tasks. Returns 0, -EBUSY if one is in another group, or -errno. */
int resctrl_set_tasks(const struct resctrl_group *group, const struct ids *tids);
/* In bytes, over all caches; -1 if any of them cannot say. */
int64_t resctrl_read(const struct resctrl_group *group, enum resctrl_figure figure);
#endif
