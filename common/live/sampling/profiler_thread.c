#include "profiler_thread.h"

#include "base/clock.h"
#include "base/memory.h"
#include "frame/request.h"
#include "profiler.h"
#include <limits.h>

#define TIMEOUT_NS (300 * NS_PER_MS)
/* No later interval can take the samples of the last one. */
#define LAST_TIMEOUT_NS (5 * NS_PER_S)
#define RUSH_LOOK_NS (50 * NS_PER_MS)

enum {
	MAX_WAITING_BATCHES = 16
};

struct profiler_job {
	struct job job;
	struct batch batch;
	struct aggregator settings;
	struct task_key focus;
	struct profile *profile;
};

static void destroy_profiler(void *profiler)
{
	profiler_close(profiler);
	free(profiler);
}

static bool let_go(void *state)
{
	struct profiler *profiler = state;

	code_reader_close(&profiler->address_recovery.reader);
	return profiler->symbols && symbols_let_go(profiler->symbols, KEEP_NOTHING);
}

int profiler_thread_open(struct worker **out, struct symbolizer *symbolizer, struct error *err)
{
	struct profiler *profiler = emalloc(sizeof(*profiler));
	int rc = profiler_open(profiler, NULL, err);

	if (rc < 0) {
		destroy_profiler(profiler);
		return rc;
	}
	profiler->context = symbolizer;
	rc = worker_open(out, profiler, destroy_profiler, -1, err);
	if (!rc)
		worker_set_chore(*out, let_go);
	return rc;
}

static void destroy_job(struct job *job)
{
	struct profiler_job *own = (struct profiler_job *)job;

	batch_free(&own->batch);
	profile_free(own->profile);
	free(own);
}

static bool add_batch(struct job *job, void *state)
{
	struct profiler_job *own = (struct profiler_job *)job;
	struct profiler *profiler = state;

	own->settings.profile = profiler->aggregator.profile;
	own->settings.interval = profiler->aggregator.interval;
	own->settings.unwinder = profiler->aggregator.unwinder;
	profiler->aggregator = own->settings;
	profiler->on_code_mapping =
		own->settings.request.needs & NEED_CODE_NAMES ? symbolizer_retain : NULL;
	profiler_add(profiler, &own->batch);
	return false;
}

void profiler_thread_add(struct worker *worker, struct batch *batch,
			 const struct aggregator *settings)
{
	struct profiler_job *own = emalloc(sizeof(*own));
	uint64_t samples = batch->samples + batch->dropped;
	bool had_allocations = batch->has_allocations || batch->doubted_bytes;

	*own = (struct profiler_job){ { .run = add_batch, .destroy = destroy_job },
				      batch_take(batch),
				      *settings };
	if (!worker_post(worker, &own->job, MAX_WAITING_BATCHES)) {
		batch->dropped = samples;
		batch->has_gap = true;
		batch->doubted_bytes = had_allocations ? UINT64_MAX : 0;
	}
}

static bool rest(struct job *job, void *profiler)
{
	(void)job;
	profiler_rest(profiler);
	return false;
}

void profiler_thread_rest(struct worker *worker)
{
	struct profiler_job *own = ecalloc(1, sizeof(*own));

	own->job = (struct job){ .run = rest, .destroy = destroy_job };
	worker_post(worker, &own->job, UINT_MAX);
}

static bool take_profile(struct job *job, void *profiler)
{
	struct profiler_job *own = (struct profiler_job *)job;

	own->profile = profiler_take(profiler, own->focus);
	return true;
}

static bool wait_for_profile(struct worker *worker, const struct ending *ending)
{
	uint64_t deadline_ns = monotonic_ns() + LAST_TIMEOUT_NS;
	bool is_done = worker_wait(worker, TIMEOUT_NS);

	while (!is_done && ending && !ending->is_rushed && monotonic_ns() < deadline_ns)
		is_done = worker_wait(worker, RUSH_LOOK_NS);
	return is_done;
}

struct profile *profiler_thread_take(struct worker *worker, struct task_key focus,
				     const struct ending *ending)
{
	struct profiler_job *own = ecalloc(1, sizeof(*own));
	struct profile *profile = NULL;
	bool is_done;

	own->job = (struct job){ .run = take_profile, .destroy = destroy_job };
	own->focus = focus;
	is_done = worker_post(worker, &own->job, ending ? UINT_MAX : 2 * MAX_WAITING_BATCHES) &&
		  wait_for_profile(worker, ending);
	/* Earlier ones that came too late go with this one, so that a total lacks nothing. */
	for (struct job *job; is_done && (job = worker_take(worker)); destroy_job(job)) {
		const struct profile *late = ((struct profiler_job *)job)->profile;

		if (job == &own->job) {
			profile = own->profile;
			own->profile = NULL;
		} else if (late) {
			profile_merge(own->profile, late, NULL);
		}
	}
	return profile;
}
