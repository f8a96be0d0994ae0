/* Learns of tasks from /proc and, where perf events cannot tell it, of their CPU time. */
#ifndef NUMATOP_LIVE_COUNTING_PROC_SCAN_H
#define NUMATOP_LIVE_COUNTING_PROC_SCAN_H
#include "engine/tasks.h"

struct proc_scan {
	struct tasks *tasks;
	const struct topology *topology;
	bool has_cpu_clocks; /* the ids in /proc are ours */
	/* If set, only threads that last ran on these CPUs are credited. */
	const struct idset *only_cpus;
};

enum scan_purpose {
	SCAN_LIST,     /* only which tasks there are */
	SCAN_BASELINE, /* and how much CPU time each has used so far */
	SCAN_CREDIT,   /* and give each what it has used since, beyond what it has been given */
};

/* Returns 0 or -errno. */
int proc_scan(const struct proc_scan *scan, enum scan_purpose purpose);
/* SCAN_LIST leaves out the names of threads. This reads some, until @deadline_ns; true if all. */
bool proc_scan_names(struct tasks *tasks, uint64_t deadline_ns);
#endif
