#include "run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sink.h"
#include "base/util.h"
#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* A last interval this short, after a whole one, is only the time it took to stop. */
#define SLIVER_NS (50 * NS_PER_MS)
/* How long a command gets to end after a signal, if we are to be gone within a second. */
#define COMMAND_GRACE_NS (400 * NS_PER_MS)
/* Large programs take seconds to read. Signals are looked at between the slices. */
#define NAMES_TIMEOUT_NS (20 * NS_PER_S)
#define NAMES_SLICE_NS (200 * NS_PER_MS)

enum {
	SIGNALS,
	SOURCE,
	INPUT,
	OUTPUT,
	WAITED
};

int run_prepare(struct run *run, const struct options *options, bool command_stdout_to_stderr,
		struct error *err)
{
	int rc = 0;

	*run = (struct run){ .options = options, .deadline_ns = UINT64_MAX };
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
	live.sampler = options->sampler;
	live.min_latency = (uint32_t)options->min_latency;
	live.pids = &scope->pids;
	live.command_pid = run->child.pid;
	live.request.needs |=
		(scope->pids.count ? NEED_IDLE_TASKS : 0) | (scope->has_uid ? NEED_OWNERS : 0) |
		(scope->cgroup ? NEED_CGROUPS : 0) | (scope->filter ? NEED_EARLY_COMMANDS : 0);
	rc = source_open_live(&run->source, &live, err);
	if (options->duration_ns)
		run->deadline_ns = monotonic_ns() + options->duration_ns;
	return rc ?: run->child.pid ? child_release(&run->child, err) : 0;
}

int run_start_file(struct run *run, struct file_options file, struct error *err)
{
	run->file = file;
	run->file.path = file.path ?: run->options->input_path;
	run->file.range = run->options->span;
	if (run->options->duration_ns)
		run->deadline_ns = monotonic_ns() + run->options->duration_ns;
	return source_open_file(&run->source, &run->file, err);
}

void run_finish(struct run *run)
{
	run->is_finishing = true;
	run->deadline_ns = UINT64_MAX;
	source_finish(run->source);
}

void run_quit(struct run *run)
{
	source_rush(run->source);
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
	if (run->source && seen.stop)
		run_quit(run);
	else if (run->source && seen.child_changed && run->child.pid &&
		 child_has_exited(&run->child))
		run_finish(run);
	return seen.resized;
}

/* A file, unlike this machine, cannot be asked beforehand whether the scope makes sense. */
static int check_scope(struct run *run, const struct frame *frame, struct error *err)
{
	const struct scope *scope = &run->options->scope;

	if (!frame)
		return scope->pids.count && !run->has_seen_pid && !run->is_finishing
			       ? error_set(err, -ESRCH, "%s has no process with PID %d",
					   run->file.path, scope->pids.items[0])
			       : 0;
	if (frame->access == ACCESS_SAMPLES && (scope->has_uid || scope->cgroup))
		return error_set(
			err, -EINVAL,
			"-u and --cgroup need a recording; perf.data names no users or cgroups");
	for (size_t i = 0; scope->pids.count && i < frame->processes.count; i++)
		run->has_seen_pid |= ids_contain(&scope->pids, frame->processes.items[i].key.id);
	return 0;
}

/* Returns RUN_FRAME, RUN_END, RUN_DETAILS if there is neither, or -errno. */
static int take_frame(struct run *run, struct frame **frame, struct error *err)
{
	const struct options *options = run->options;
	int rc;

	rc = source_next(run->source, frame, err) ?: log_check(err);
	if (run->file.path && (rc == SOURCE_ENDED || (!rc && *frame)))
		rc = check_scope(run, *frame, err) ?: rc;
	if (rc) {
		frame_free(*frame);
		return rc == SOURCE_ENDED ? RUN_END : rc;
	}
	if (!*frame)
		return RUN_DETAILS;
	if (run->is_finishing && run->frames && !options->wants_total &&
	    (*frame)->interval_ns <
		    MIN(SLIVER_NS, (options->interval_ns ?: DEFAULT_INTERVAL_NS) / 2)) {
		frame_free(*frame);
		return RUN_END;
	}
	run->frames++;
	return RUN_FRAME;
}

int run_wait(struct run *run, int input_fd, int output_fd, struct frame **frame, struct error *err)
{
	int event;

	if (memory_has_run_out())
		return error_no_memory(err);
	if (run->was_resized) {
		run->was_resized = false;
		return RUN_RESIZE;
	}
	if (run->options->intervals && run->frames == run->options->intervals)
		return RUN_END;
	do {
		struct pollfd waited[WAITED] = {
			[SIGNALS] = { run->signal_fd, POLLIN },
			[SOURCE] = { source_fd(run->source), POLLIN },
			[INPUT] = { run->is_finishing ? NO_FD : input_fd, POLLIN },
			[OUTPUT] = { run->is_finishing ? NO_FD : output_fd, 0 },
		};

		poll(waited, WAITED, run->source_has_news ? 0 : ms_until(run->deadline_ns));
		run->source_has_news |= waited[SOURCE].revents;
		if (waited[OUTPUT].revents)
			run_quit(run);
		if (monotonic_ns() >= run->deadline_ns)
			run_finish(run);
		if (waited[SIGNALS].revents && take_signals(run))
			return RUN_RESIZE;
		/* In turns, so that neither keys nor frames can shut the others out. */
		run->input_had_turn = waited[INPUT].revents && !run->is_finishing &&
				      !(run->source_has_news && run->input_had_turn);
		if (run->input_had_turn)
			return RUN_INPUT;
	} while (!run->source_has_news);
	event = take_frame(run, frame, err);
	/* One wake-up may stand for several frames. */
	run->source_has_news = event == RUN_FRAME;
	return event;
}

int run_exit_status(struct run *run)
{
	uint64_t deadline_ns = UINT64_MAX;

	if (!run->child.pid)
		return 0;
	source_close(run->source);
	run->source = NULL;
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

static int tell(struct run *run, const struct strings *notes)
{
	array_for_each(note, notes) {
		size_t told = run->told.count;

		if (strings_add(&run->told, "%s", *note) < 0)
			return -ENOMEM;
		if (run->told.count > told)
			complain(*note);
	}
	return 0;
}

int run_tell(struct run *run, const struct notes *notes)
{
	struct strings sentences = { 0 };

	notes_format(notes, &sentences);
	tell(run, &sentences);
	strings_free(&sentences);
	return 0;
}

void run_close(struct run *run)
{
	if (run->source)
		tell(run, source_warnings(run->source));
	strings_free(&run->told);
	source_close(run->source);
	child_close(&run->child);
}

void run_ask_commands(const struct run *run, const struct model *model, bool with_idle)
{
	for (size_t i = 0; i < model->frame->processes.count; i++)
		if (with_idle || model->processes[i])
			source_ask(run->source, &model->frame->processes.items[i],
				   model->processes[i], NEED_COMMAND);
}

int run_answer(const struct run *run, struct frame *frame, uint64_t timeout_ns)
{
	int rc = source_answer(run->source, frame, timeout_ns);
	pid_t self = getpid();

	if (rc < 0 || !run->options->scope.filter || run->file.path)
		return rc;
	/* Our own command line holds the text of --filter, and must not match for that. */
	array_for_each(process, &frame->processes)
		if (process->key.id == self)
			frame_set_text(&process->command, NULL);
	return rc;
}

int run_answer_fully(struct run *run, struct frame *frame)
{
	uint64_t deadline_ns = monotonic_ns() + NAMES_TIMEOUT_NS;
	int rc;

	while ((rc = run_answer(run, frame, NAMES_SLICE_NS)) == SOURCE_PENDING) {
		run->was_resized |= take_signals(run);
		if (run->stop.stop || monotonic_ns() > deadline_ns)
			return notes_add(&frame->notes, NOTE_NAMES_LATE), 0;
	}
	return rc;
}
