/* One run, live or over a file: its source, and the limits, signals and command that end it. */
#ifndef NUMATOP_CLI_RUN_H
#define NUMATOP_CLI_RUN_H
#include "child.h"
#include "cli/options.h"
#include "signals.h"

#define DEFAULT_INTERVAL_NS (5 * NS_PER_S)
#define NO_FD (-1)

struct run {
	const struct options *options;
	struct source *source;
	struct child child;
	int signal_fd;
	struct signals_seen stop;
	uint64_t deadline_ns, frames;
	struct file_options file;
	struct strings told; /* on stderr */
	bool has_seen_pid;
	bool is_finishing, source_has_news, input_had_turn, was_resized;
};

enum run_event {
	RUN_FRAME,
	RUN_DETAILS, /* some that were asked for may have come */
	RUN_INPUT,
	RUN_RESIZE,
	RUN_END,
};

/* Sets up signals and the command. Whatever the result, @run is to be closed. */
int run_prepare(struct run *run, const struct options *options, bool command_stdout_to_stderr,
		struct error *err);
/* Starts counting, and then the command. @live needs only the intervals and any further needs. */
int run_start(struct run *run, struct live_options live, struct error *err);
/* The same for a file. @file needs no span, and no path if that is the options' input. */
int run_start_file(struct run *run, struct file_options file, struct error *err);
/*
 * Waits, and returns the next event or -errno. RUN_FRAME sets *@frame, which the caller frees.
 * The run finishes if the other end of @output_fd goes away. Either descriptor may be NO_FD.
 */
int run_wait(struct run *run, int input_fd, int output_fd, struct frame **frame, struct error *err);
/* What has been collected comes as a last frame, and then RUN_END. */
void run_finish(struct run *run);
/* The same, for a user who is waiting for us to be gone. */
void run_quit(struct run *run);
/* Stops counting, waits for the command, and returns the status for us to exit with. */
int run_exit_status(struct run *run);
/* Also tells of a file's faults. */
void run_close(struct run *run);
/* Puts those of the notes on stderr that are new. Returns 0 or -ENOMEM. */
int run_tell(struct run *run, const struct notes *notes);

/* Has the command lines of the frame's processes read, or only of those that ran. */
void run_ask_commands(const struct run *run, const struct model *model, bool with_idle);
/* As source_answer(). */
int run_answer(const struct run *run, struct frame *frame, uint64_t timeout_ns);
/* Waits for names and ranges for as long as they take, unless a signal asks us to end. */
int run_answer_fully(struct run *run, struct frame *frame);
#endif
