/* The kernel's counts of misplaced and migrated pages: since boot, or -1 where missing. */
#ifndef NUMATOP_HOST_BALANCING_H
#define NUMATOP_HOST_BALANCING_H
#include "base/sysroot.h"

enum page_event {
	PAGES_MISSED,	/* were allocated on this node, but meant for another */
	PAGES_FOREIGN,	/* the reverse */
	PAGES_PROMOTED, /* to this node from a slower tier */
	/* The kernel has these for the whole machine alone: */
	PAGES_HINT_FAULTED,
	PAGES_MIGRATED,
	PAGE_EVENTS
};

/* Of a cgroup and its descendants, from memory.stat. Linux has them from 6.12. */
enum cgroup_event {
	CGROUP_MIGRATED,
	CGROUP_HINT_FAULTED,
	CGROUP_PROMOTED,
	CGROUP_DEMOTED,
	CGROUP_EVENTS
};

/* The bits of kernel.numa_balancing. */
enum balancing_mode {
	BALANCES_NODES = 1 << 0,
	BALANCES_TIERS = 1 << 1,
};

struct thread_balancing {
	int64_t pages_migrated;
	int preferred_node; /* or -1 */
};

/* The enum balancing_mode, or -1. */
int balancing_read_mode(const struct sysroot *root);
/* Pages that were migrated for any reason: by balancing, on request, or to compact memory. */
int64_t balancing_read_all_migrations(const struct sysroot *root);
struct thread_balancing balancing_read_thread(const struct sysroot *root, pid_t pid, pid_t tid);
/* @path is that in the hierarchy of version 2. */
void balancing_read_cgroup(int64_t counts[CGROUP_EVENTS], const struct sysroot *root,
			   const char *path);
void balancing_read_machine(int64_t counts[PAGE_EVENTS], const struct sysroot *root);
void balancing_read_node(int64_t counts[PAGE_EVENTS], const struct sysroot *root, int node);
#endif
