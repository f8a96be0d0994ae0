/*
 * Whose an SPE record is. It never names its CPU, and names its thread only on kernels that keep
 * the id in a context register. Its time stamp and the context switches tell both.
 */
#ifndef NUMATOP_ENGINE_SPE_OWNER_H
#define NUMATOP_ENGINE_SPE_OWNER_H
#include "base/array.h"
#include "perf/record.h"

/* A task that was on a CPU at a time. */
struct presence {
	uint64_t time_ns;
	pid_t pid, tid;
	int cpu;
	bool is_arrival; /* it was switched in just then */
	bool is_leaving;
};

/* Of one CPU or one thread, oldest first. A zeroed one is empty. */
struct switch_history {
	ARRAY_FIELDS(struct presence);
};

/* Takes a sample, a switch or a loss, and ignores other records. */
void switch_history_add(struct switch_history *history, const struct record *record);
/* Keeps only the latest @count. */
void switch_history_trim(struct switch_history *history, size_t count);

/*
 * The record of a sample at @ip, as the kernel would have written it. @tid and @cpu are what the
 * trace or its buffer says, or -1. @history, which may be NULL, supplies the rest if @time_ns is
 * not 0. What stays unknown is -1.
 */
void spe_make_record(struct record *record, const struct switch_history *history, uint64_t time_ns,
		     uint64_t ip, pid_t tid, int cpu);
#endif
