/* One run, live or over a file: its session, and the limits, signals and command that end it. */
#ifndef NUMATOP_CLI_RUN_H
#define NUMATOP_CLI_RUN_H
#include "child.h"
#include "cli/options.h"
#include "session/session.h"
#include "signals.h"

#define DEFAULT_INTERVAL_NS (5 * NS_PER_S)
#define NO_FD (-1)

struct run {
	const struct options *options;
	struct session *session;
	struct request request; /* which is being filled in; see lookups.h */
	struct child child;
	int signal_fd;
	struct signals_seen stop;
	uint64_t deadline_ns, frames;
	struct file_options file;
	struct strings told; /* on stderr */
	bool has_seen_pid, has_seen_cgroup;
	bool is_finishing, session_has_news, input_had_turn, was_resized;
	bool has_chores; /* so that run_wait() gives RUN_IDLE where it would block */
};

enum run_event {
	RUN_FRAME,
	RUN_RESULTS, /* of lookups may have come */
	RUN_INPUT,
	RUN_RESIZE,
	RUN_IDLE,
	RUN_END,
};

/* Sets up signals and the command. Whatever the result, @run is to be closed. */
int run_prepare(struct run *run, const struct options *options, bool command_stdout_to_stderr,
		struct error *err);
/* Starts counting, and then the command. @live needs only the intervals and any further needs. */
int run_start(struct run *run, struct live_options live, struct error *err);
/* The same for a file. @file needs no range, and no path if that is the options' input. */
int run_start_file(struct run *run, struct file_options file, struct error *err);
/*
 * Returns the next event or -errno. *@frame is NULL but for RUN_FRAME, which lends one.
 * The run finishes if the other end of @output_fd goes away. Either descriptor may be NO_FD.
 */
int run_wait(struct run *run, int input_fd, int output_fd, const struct frame **frame,
	     struct error *err);
/* Frees @model, which may be NULL, and gives its frame back. */
void run_drop_model(struct run *run, struct model *model);
/* What has been collected comes as a last frame, and then RUN_END. */
void run_finish(struct run *run);
/* The same, for a user who is waiting for us to be gone. */
void run_quit(struct run *run);
/* Whether a signal has told us to end. For long waits outside run_wait(). */
bool run_is_told_to_stop(struct run *run);
/* Stops counting, waits for the command, and returns the status for us to exit with. */
int run_exit_status(struct run *run);
/* These put on stderr what they have not put there before. */
void run_tell_notes(struct run *run, const struct notes *notes);
void run_tell_warnings(struct run *run);
/* Also tells a file's warnings. Frames that are still lent go too. */
void run_close(struct run *run);
#endif
