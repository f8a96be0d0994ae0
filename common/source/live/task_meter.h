/* The CPU time and the counts of one task, in user mode, on whichever kind of core it runs. */
#ifndef NUMATOP_SOURCE_TASK_METER_H
#define NUMATOP_SOURCE_TASK_METER_H
#include "counter_set.h"

/* What its clock writes to a ring, unless it has descendants. */
#define THREAD_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct pmu_meter {
	struct counter_set counters;
	struct counter_reading at;
};

struct task_meter {
	int clock_fd;
	uint64_t clock_ns;
	ARRAY(struct pmu_meter) pmus; /* each counts only while the task is on its CPUs */
};

/* With a NULL @machine it measures only time. Whatever the result, @meter is to be closed. */
int task_meter_open(struct task_meter *meter, pid_t tid, const struct machine *machine,
		    bool with_descendants);
void task_meter_close(struct task_meter *meter);
/* What the task has used since the last call. */
struct usage task_meter_take(struct task_meter *meter);
#endif
