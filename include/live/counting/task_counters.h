/* The CPU time and the counts of one task, in user mode, on whichever kind of core it runs. */
#ifndef NUMATOP_LIVE_COUNTING_TASK_COUNTERS_H
#define NUMATOP_LIVE_COUNTING_TASK_COUNTERS_H
#include "live/counting/counter_set.h"

/* What its clock writes to a ring, unless it has descendants. */
#define THREAD_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct pmu_counters {
	struct counter_set counters;
	struct counter_reading at;
};

struct task_counters {
	int clock_fd;
	uint64_t clock_ns;
	ARRAY(struct pmu_counters) pmus; /* each counts only while the task is on its CPUs */
};

/* With a NULL @machine it measures only time. Whatever the result, @counters is to be closed. */
int task_counters_open(struct task_counters *counters, pid_t tid, const struct machine *machine,
		       bool with_descendants);
void task_counters_close(struct task_counters *counters);
/* What the task has used since the last call. */
struct usage task_counters_take(struct task_counters *counters);
#endif
