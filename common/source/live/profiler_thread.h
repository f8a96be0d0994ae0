/* A profiler on a worker of its own, so that the collector never waits for an mmap lock. */
#ifndef NUMATOP_SOURCE_PROFILER_THREAD_H
#define NUMATOP_SOURCE_PROFILER_THREAD_H
#include "batch.h"
#include "ending.h"
#include "inspector.h"
#include "worker.h"

int profiler_thread_open(struct worker **out, struct inspector *inspector, struct error *err);
/*
 * Hands @batch over and leaves it empty. If the thread is too far behind, its samples are counted
 * in the empty one as dropped. Of @settings, the profile and the interval are not used.
 */
void profiler_thread_add(struct worker *worker, struct batch *batch,
			 const struct aggregator *settings);
/* The interval's profile, which the caller frees, or NULL if the thread did not answer in time. */
struct profile *profiler_thread_take(struct worker *worker, struct task_key focus,
				     const struct ending *ending);
#endif
