#include "trial.h"

#include "base/clock.h"
#include "base/util.h"
#include "host/allowance.h"
#include "model/model.h"
#include <poll.h>
#include <unistd.h>

#define INTERVAL_NS (250 * NS_PER_MS)
#define STRETCH_NS (50 * NS_PER_MS)
/* The walk lasts for the shortest CPU time, and on until there are enough samples. */
#define SHORTEST_NS (400 * NS_PER_MS)
#define LONGEST_NS (4 * NS_PER_S)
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
static int take_frames(struct source *source, const struct trial *trial, struct observation *seen,
		       struct error *err)
{
	struct frame *frame;
	int rc;

	while (!(rc = source_next(source, &frame, err)) && frame) {
		struct model *model = model_build(frame);

		if (!model)
			return error_no_memory(err);
		add_reads(seen->walk.loads ? &seen->during : &seen->before, model, trial->socket);
		if (seen->walk.loads)
			add_walker(seen, model);
		model_free(model);
	}
	return rc;
}

static int await_frames(struct source *source, const struct trial *trial, struct observation *seen,
			struct error *err)
{
	poll(&(struct pollfd){ source_fd(source), POLLIN }, 1, -1);
	return take_frames(source, trial, seen, err);
}

static bool has_enough(const struct trial *trial, const struct observation *seen)
{
	struct sample_sum located = seen->sampled.local;

	sample_sum_add(&located, &seen->sampled.remote);
	return seen->walk.cpu_ns >= SHORTEST_NS &&
	       (trial->sampler == SAMPLER_OFF || *seen->sampler_absence ||
		sample_sum_worth(&located) >= WANTED_SAMPLES);
}

static int walk_watched(struct source *source, const struct trial *trial, struct observation *seen,
			struct error *err)
{
	uint64_t end_ns;
	int rc = run_on_cpu(trial->cpu);

	if (rc < 0)
		return error_errno(err, rc, "cannot run on CPU %d", trial->cpu);
	/* An interval at rest shows what the rest of the machine reads. */
	while (!rc && trial->socket != NO_SOCKET && !seen->before.ns)
		rc = await_frames(source, trial, seen, err);
	end_ns = monotonic_ns() + LONGEST_NS;
	while (!rc && !has_enough(trial, seen) && monotonic_ns() < end_ns) {
		chase_walk(trial->chase, STRETCH_NS, &seen->walk);
		rc = take_frames(source, trial, seen, err);
	}
	source_finish(source);
	while (!rc)
		rc = await_frames(source, trial, seen, err);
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
	struct source *source = NULL;
	int rc = run_on_cpus(trial->allowed_cpus);

	*seen = (struct observation){ 0 };
	if (rc < 0)
		return error_errno(err, rc, "cannot set the CPU affinity");
	rc = source_open_live(&source, &options, err) ?: walk_watched(source, trial, seen, err);
	source_close(source);
	return rc;
}
