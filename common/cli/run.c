#include "run.h"

#include "base/clock.h"
#include "base/sink.h"
#include "base/util.h"
#include <poll.h>
#include <signal.h>

#define SLIVER_NS (50 * NS_PER_MS)
/* How long a command gets to end after a signal, if we are to be gone within a second. */
#define COMMAND_GRACE_NS (400 * NS_PER_MS)

enum {
	SIGNALS,
	SESSION,
	INPUT,
	OUTPUT,
	WAITED
};

int run_prepare(struct run *run, const struct options *options, bool command_stdout_to_stderr,
		struct error *err)
{
	int rc = 0;

	*run = (struct run){ .options = options, .deadline_ns = UINT64_MAX };
	/* First touches are worth having without it. */
	if (options->argv && options->wants_objects && tracking_open(&run->child.tracking, err) < 0)
		complain(err->text);
	if (options->argv)
		rc = child_prepare(&run->child, options->argv, command_stdout_to_stderr, err);
	if (!rc)
		rc = run->signal_fd = signals_open(err);
	return MIN(rc, 0);
}

int run_start(struct run *run, struct live_options live, struct error *err)
{
	const struct options *options = run->options;
	const struct scope *scope = &options->scope;
	int rc;

	live.intervals = options->intervals;
	live.precision = options->precision;
	live.with_isolated_cpus = options->with_isolated_cpus;
	live.with_exact_placement = options->with_exact_placement;
	live.sampler = options->sampler;
	live.min_latency = (uint32_t)options->min_latency;
	live.hides_own_command = scope->filter;
	live.pids = &scope->pids;
	live.with_descendants = scope->with_descendants;
	live.command_pid = run->child.pid;
	live.tracker_ring = run->child.tracking.ring;
	live.request.needs |= (scope->pids.count ? NEED_IDLE_TASKS : 0) |
			      (scope->has_uid || scope->with_descendants ? NEED_OWNERS : 0) |
			      (scope->cgroup ? NEED_CGROUPS : 0) |
			      (scope->filter ? NEED_EARLY_COMMANDS : 0);
	run->request.coming = live.request;
	rc = session_open_live(&run->session, &live, err);
	if (options->duration_ns)
		run->deadline_ns = monotonic_ns() + options->duration_ns;
	return !rc && run->child.pid ? child_release(&run->child, err) : rc;
}

int run_start_file(struct run *run, struct file_options file, struct error *err)
{
	run->file = file;
	run->file.path = file.path ?: run->options->input_path;
	run->file.is_stopped = signals_have_stopped;
	run->file.range = run->options->range;
	if (run->options->duration_ns)
		run->deadline_ns = monotonic_ns() + run->options->duration_ns;
	return session_open_file(&run->session, &run->file, err);
}

void run_finish(struct run *run)
{
	run->is_finishing = true;
	run->deadline_ns = UINT64_MAX;
	session_finish(run->session);
}

void run_quit(struct run *run)
{
	session_rush(run->session);
	run_finish(run);
}

/* Returns whether the terminal was resized. */
static bool take_signals(struct run *run)
{
	struct signals_seen seen = signals_take(run->signal_fd);

	if (seen.stop) {
		run->stop = seen;
		if (run->child.pid && !seen.stop_was_typed)
			kill(run->child.pid, seen.stop);
	}
	if (seen.stop)
		run_quit(run);
	else if (seen.child_changed && run->child.pid && child_has_exited(&run->child))
		run_finish(run);
	return seen.resized;
}

bool run_is_told_to_stop(struct run *run)
{
	run->was_resized |= take_signals(run);
	return run->stop.stop;
}

/* A file, unlike this machine, cannot tell beforehand whether the scope makes sense. */
static int check_scope(struct run *run, const struct frame *frame, struct error *err)
{
	const struct scope *scope = &run->options->scope;

	if (!frame && scope->pids.count && !run->has_seen_pid && !run->is_finishing)
		return error_set(err, -ESRCH, "%s has no process with PID %d", run->file.path,
				 scope->pids.items[0]);
	if (!frame && scope->cgroup && !run->has_seen_cgroup && !run->is_finishing)
		complain("no process in the file is in that cgroup");
	if (!frame)
		return 0;
	if (frame->access == ACCESS_SAMPLES && (scope->has_uid || scope->cgroup))
		return error_set(
			err, -EINVAL,
			"-u and --cgroup need a recording; perf.data names no users or cgroups");
	for (size_t i = 0; scope->cgroup && !run->has_seen_cgroup && i < frame->processes.count;
	     i++)
		run->has_seen_cgroup = scope_has_cgroup(scope, frame->processes.items[i].cgroups);
	for (size_t i = 0; scope->pids.count && i < frame->processes.count; i++)
		run->has_seen_pid |= ids_contain(&scope->pids, frame->processes.items[i].key.id);
	return 0;
}

/* A last interval this short, after a whole one, is only the time it took to stop. */
static bool is_sliver(const struct run *run, const struct frame *frame)
{
	const struct options *options = run->options;

	return run->is_finishing && run->frames && !options->wants_total &&
	       frame->interval_ns <
		       MIN(SLIVER_NS, (options->interval_ns ?: DEFAULT_INTERVAL_NS) / 2);
}

/* Returns RUN_FRAME, RUN_END, RUN_RESULTS if there is neither, or -errno. */
static int take_frame(struct run *run, const struct frame **out, struct error *err)
{
	const struct frame *frame;
	int rc = session_next(run->session, &frame, err) ?: log_check(err);

	if (run->file.path && (rc == SOURCE_ENDED || (!rc && frame)))
		rc = check_scope(run, frame, err) ?: rc;
	if (!rc && !frame)
		return RUN_RESULTS;
	if (rc || is_sliver(run, frame)) {
		session_release(run->session, frame);
		return rc < 0 ? rc : RUN_END;
	}
	run->frames++;
	*out = frame;
	return RUN_FRAME;
}

int run_wait(struct run *run, int input_fd, int output_fd, const struct frame **frame,
	     struct error *err)
{
	int event;

	*frame = NULL;
	if (run->was_resized) {
		run->was_resized = false;
		return RUN_RESIZE;
	}
	if (run->options->intervals && run->frames == run->options->intervals)
		return RUN_END;
	do {
		struct pollfd waited[WAITED] = {
			[SIGNALS] = { run->signal_fd, POLLIN },
			[SESSION] = { session_fd(run->session), POLLIN },
			[INPUT] = { run->is_finishing ? NO_FD : input_fd, POLLIN },
			[OUTPUT] = { run->is_finishing ? NO_FD : output_fd, 0 },
		};

		poll(waited, WAITED,
		     run->session_has_news || run->has_chores ? 0 : ms_until(run->deadline_ns));
		run->session_has_news |= waited[SESSION].revents;
		if (waited[OUTPUT].revents)
			run_quit(run);
		if (monotonic_ns() >= run->deadline_ns)
			run_finish(run);
		if (waited[SIGNALS].revents && take_signals(run))
			return RUN_RESIZE;
		/* In turns, so that neither keys nor frames can shut the others out. */
		run->input_had_turn = waited[INPUT].revents && !run->is_finishing &&
				      !(run->session_has_news && run->input_had_turn);
		if (run->input_had_turn)
			return RUN_INPUT;
		if (run->has_chores && !run->session_has_news)
			return RUN_IDLE;
	} while (!run->session_has_news);
	event = take_frame(run, frame, err);
	/* One wake-up may stand for several frames. */
	run->session_has_news = event == RUN_FRAME;
	return event;
}

void run_drop_model(struct run *run, struct model *model)
{
	const struct frame *frame = model ? model->frame : NULL;

	model_free(model);
	session_release(run->session, frame);
}

int run_exit_status(struct run *run)
{
	uint64_t deadline_ns = UINT64_MAX;

	if (!run->child.pid)
		return 0;
	session_stop(run->session);
	while (!child_has_exited(&run->child)) {
		if (run->stop.stop)
			deadline_ns = MIN(deadline_ns, monotonic_ns() + COMMAND_GRACE_NS);
		if (monotonic_ns() >= deadline_ns)
			return 128 + run->stop.stop;
		poll(&(struct pollfd){ run->signal_fd, POLLIN }, 1, ms_until(deadline_ns));
		take_signals(run);
	}
	return child_reap(&run->child);
}

static void tell(struct run *run, const struct strings *sentences)
{
	array_for_each(sentence, sentences) {
		size_t told = run->told.count;

		strings_add(&run->told, "%s", *sentence);
		if (run->told.count > told)
			complain(*sentence);
	}
}

void run_tell_notes(struct run *run, const struct notes *notes)
{
	struct strings sentences = { 0 };

	notes_format(notes, &sentences);
	tell(run, &sentences);
	strings_free(&sentences);
}

void run_tell_warnings(struct run *run)
{
	tell(run, session_warnings(run->session));
}

void run_close(struct run *run)
{
	if (run->session)
		run_tell_warnings(run);
	strings_free(&run->told);
	session_close(run->session);
	child_close(&run->child);
}
