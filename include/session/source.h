/*
 * Where frames come from: this machine, or a file. The live source runs threads of its own; these
 * functions are for the one thread of the front end. What a source cannot do, it ignores.
 */
#ifndef NUMATOP_SESSION_SOURCE_H
#define NUMATOP_SESSION_SOURCE_H
#include "frame/frame.h"
#include "frame/request.h"

/* Of a file that is played. Times are by the clock of the frames' end_ns. */
struct timeline {
	uint64_t origin_ns;	   /* the file's start, from which people count */
	uint64_t start_ns, end_ns; /* of what may be shown */
	bool is_playing;
};

struct source;

/* Counting has begun when this returns. Borrows what @options points to. */
int source_open_live(struct source **out, const struct live_options *options, struct error *err);
/* A recording or perf.data. Borrows what @options points to. */
int source_open_file(struct source **out, const struct file_options *options, struct error *err);
void source_close(struct source *source); /* accepts NULL */

/* Readable when a frame, or a detail that was asked for, has arrived. */
int source_fd(const struct source *source);
/*
 * Does not block. Sets *@frame to the next one, which the caller frees, or to NULL. Returns 0,
 * SOURCE_ENDED after the last frame, or -errno.
 */
int source_next(struct source *source, struct frame **frame, struct error *err);

/* The faults that a file has survived so far, a line each. */
const struct strings *source_warnings(const struct source *source);

/* NULL unless it is a file that is played. */
const struct timeline *source_timeline(const struct source *source);
void source_play(struct source *source, bool is_playing);
/* These have the frame that they lead to come at once. A step is -1 or 1, and pauses. */
void source_step(struct source *source, int step);
void source_seek(struct source *source, struct moment moment);

/* Ends the current interval early, once it has lasted a second. */
void source_hurry(struct source *source);
/* Ends it now, as the last one. */
void source_finish(struct source *source);
/* The last frame may wait some seconds for late samples. After this it does not. */
void source_rush(struct source *source);

/* If it wants more than before, a frame with that follows within a second. */
void source_request(struct source *source, struct frame_request wanted);

/* Has @details of a process read, unless recent ones are at hand. */
void source_ask(struct source *source, const struct frame_process *process, bool may_have_changed,
		unsigned int details);
/* Has the code and variables of some of the profile's processes named. Returns 0 or -ENOMEM. */
int source_ask_names(struct source *source, struct frame *frame, const bool *processes);
/* Has the pages of one mapping located, for the profile's ranges. Returns 0 or -ENOMEM. */
int source_ask_ranges(struct source *source, struct frame *frame, pid_t pid, uint64_t start,
		      uint64_t end);
/*
 * Waits up to @timeout_ns for what was asked, then adds what is at hand to @frame. Returns 0,
 * SOURCE_PENDING while names or ranges are still to come, or -ENOMEM.
 */
int source_answer(struct source *source, struct frame *frame, uint64_t timeout_ns);
#define SOURCE_PENDING 1
#endif
