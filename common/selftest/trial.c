#include "trial.h"

#include "base/clock.h"
#include "base/util.h"
#include "host/allowance.h"
#include "model/model.h"
#include "session/session.h"
#include <poll.h>
#include <unistd.h>

#define INTERVAL_NS (250 * NS_PER_MS)
#define STRETCH_NS (50 * NS_PER_MS)
/* The walk lasts for the shortest CPU time, and on until there are enough samples. */
#define MIN_WALK_NS (400 * NS_PER_MS)
#define MAX_WALK_NS (4 * NS_PER_S)
#define WANTED_SAMPLES 100

/* Before Zen 4, reads are not told from writes. */
static void add_reads(struct socket_reads *reads, const struct model *model, int socket)
{
	static const enum medium media[] = { MEDIUM_DRAM, MEDIUM_HBM };
	bool is_counted = false;

	for (size_t i = 0; i < COUNT_OF(media); i++) {
		const struct traffic *traffic =
			traffics_find(&model->traffics, SCOPE_SOCKET, socket, media[i]);
		struct figure bytes = traffic_count(traffic, QUANTITY_READ_BYTES);

		if (bytes.state != FIGURE_KNOWN)
			bytes = traffic_bytes(traffic);
		reads->has_gaps |= traffic && bytes.state != FIGURE_KNOWN;
		reads->bytes += bytes.number;
		is_counted |= traffic != NULL;
	}
	reads->has_gaps |= !is_counted;
	reads->ns += model->frame->interval_ns;
}

static void add_walker(struct observation *seen, const struct model *model)
{
	const struct frame *frame = model->frame;
	pid_t walker = getpid();

	seen->counters |= frame->task_counters;
	if (frame->profile && frame->profile->absence && !frame->profile->is_estimated)
		snprintf(seen->sampler_absence, sizeof(seen->sampler_absence), "%s",
			 frame->profile->absence);
	for (size_t i = 0; i < frame->threads.count; i++) {
		if (frame->threads.items[i].key.id != walker || !model->threads[i])
			continue;
		usage_add(&seen->usage, &model->threads[i]->total);
		sampled_add(&seen->sampled, &model->threads[i]->sampled);
	}
}

/* Adds the frames that have come. Returns 0, SOURCE_ENDED or -errno. */
static int take_frames(struct session *session, const struct trial *trial, struct observation *seen,
		       struct error *err)
{
	const struct frame *frame;
	int rc;

	while (!(rc = session_next(session, &frame, err)) && frame) {
		struct model *model = model_build(frame);

		add_reads(seen->walk.loads ? &seen->during : &seen->before, model, trial->socket);
		if (seen->walk.loads)
			add_walker(seen, model);
		model_free(model);
		session_release(session, frame);
	}
	return rc;
}

static int await_frames(struct session *session, const struct trial *trial,
			struct observation *seen, struct error *err)
{
	poll(&(struct pollfd){ session_fd(session), POLLIN }, 1, -1);
	return take_frames(session, trial, seen, err);
}

static bool has_enough(const struct trial *trial, const struct observation *seen)
{
	struct sample_sum located = seen->sampled.local;

	sample_sum_add(&located, &seen->sampled.remote);
	return seen->walk.cpu_ns >= MIN_WALK_NS &&
	       (trial->sampler == SAMPLER_OFF || *seen->sampler_absence ||
		sample_sum_worth(&located) >= WANTED_SAMPLES);
}

static int walk_observed(struct session *session, const struct trial *trial,
			 struct observation *seen, struct error *err)
{
	uint64_t end_ns;
	int rc = run_on_cpu(trial->cpu);

	if (rc < 0)
		return error_errno(err, rc, "cannot run on CPU %d", trial->cpu);
	/* An interval at rest shows what the rest of the machine reads. */
	while (!rc && trial->socket != NO_SOCKET && !seen->before.ns)
		rc = await_frames(session, trial, seen, err);
	end_ns = monotonic_ns() + MAX_WALK_NS;
	while (!rc && !has_enough(trial, seen) && monotonic_ns() < end_ns) {
		chase_walk(trial->chase, STRETCH_NS, &seen->walk);
		rc = take_frames(session, trial, seen, err);
	}
	session_finish(session);
	while (!rc)
		rc = await_frames(session, trial, seen, err);
	return MIN(rc, 0);
}

int trial_run(const struct trial *trial, struct observation *seen, struct error *err)
{
	int self = getpid();
	struct ids pids = { &self, 1 };
	struct live_options options = {
		.precision = trial->precision,
		.first_interval_ns = INTERVAL_NS,
		.interval_ns = INTERVAL_NS,
		.sampler = trial->sampler,
		.request.needs = trial->sampler == SAMPLER_OFF ? 0 : NEED_ACCESSES,
		.pids = &pids,
	};
	struct session *session = NULL;
	int rc = run_on_cpus(trial->allowed_cpus);

	*seen = (struct observation){ 0 };
	if (rc < 0)
		return error_errno(err, rc, "cannot set the CPU affinity");
	rc = session_open_live(&session, &options, err) ?: walk_observed(session, trial, seen, err);
	session_close(session);
	return rc;
}
