/* A profiler on a worker of its own, so that the collector never waits for an mmap lock. */
#ifndef NUMATOP_LIVE_SAMPLING_PROFILER_THREAD_H
#define NUMATOP_LIVE_SAMPLING_PROFILER_THREAD_H
#include "base/worker.h"
#include "batch.h"
#include "live/ending.h"
#include "live/lookup/symbolizer.h"

int profiler_thread_open(struct worker **out, struct symbolizer *symbolizer, struct error *err);
/*
 * Hands @batch over and leaves it empty. If the thread is too far behind, its samples are counted
 * in the empty one as dropped. Of @settings, the profile, the interval and the unwinder are not
 * used.
 */
void profiler_thread_add(struct worker *worker, struct batch *batch,
			 const struct aggregator *settings);
/* The interval's profile, which the caller frees, or NULL if the thread did not finish in time. */
struct profile *profiler_thread_take(struct worker *worker, struct task_key focus,
				     const struct ending *ending);
/* For when no more samples will come for a while. */
void profiler_thread_rest(struct worker *worker);
#endif
