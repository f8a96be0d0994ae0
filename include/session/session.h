/*
 * Joins a source of frames, which is this machine or a file, to one front end. These functions are
 * for the front end's thread. What the source cannot do is ignored.
 *
 * The session owns its frames and lends them out, and a frame does not change while it is lent. To
 * see the results of lookups, the holder drops all that points into its frame, gives the frame
 * back, and gets its successor. That reuses the storage, since a frame can take megabytes.
 */
#ifndef NUMATOP_SESSION_SESSION_H
#define NUMATOP_SESSION_SESSION_H
#include "frame/frame.h"
#include "frame/request.h"

struct session;
struct player;

/* Counting has begun when this returns. Borrows what @options points to. */
int session_open_live(struct session **out, const struct live_options *options, struct error *err);
/* A recording or perf.data. Borrows what @options points to. */
int session_open_file(struct session **out, const struct file_options *options, struct error *err);
/* Closes only the source. The frames that are lent, the total and the warnings stay. */
void session_stop(struct session *session);
/* Accepts NULL. Also frees the frames that are still lent. */
void session_close(struct session *session);

/* Readable when a frame, or the result of a lookup, has arrived. */
int session_fd(const struct session *session);
/*
 * Does not block. Sets *@frame to the next one, or to NULL. Returns 0, SOURCE_ENDED after the last
 * frame, or -errno.
 */
int session_next(struct session *session, const struct frame **frame, struct error *err);
/* Gives a frame back for good. Accepts NULL. */
void session_release(struct session *session, const struct frame *frame);

/* The faults that a file has survived so far, a line each. */
const struct strings *session_warnings(const struct session *session);
/* NULL unless the source is a file. */
struct player *session_player(const struct session *session);

/* Ends the current interval early, once it has lasted a second. */
void session_hurry(struct session *session);
/* Ends it now, as the last one. */
void session_finish(struct session *session);
/* The last frame may wait some seconds for late samples. After this it does not. */
void session_rush(struct session *session);

/*
 * Starts the lookups for @frame that have no recent result. If the coming frames are to hold more
 * than before, such a frame follows within a second.
 */
void session_request(struct session *session, const struct frame *frame,
		     const struct request *request);
/* Waits up to @timeout_ns for each kind of lookup. False while names or pages are still to come. */
bool session_wait(struct session *session, uint64_t timeout_ns);
/* Has the successor of @frame note that names are missing, in a recording or a total too. */
void session_give_up(struct session *session, const struct frame *frame);
/* Whether the successor of @frame would differ from it. */
bool session_has_results(struct session *session, const struct frame *frame);
/* Takes @frame back, and lends its successor, which has the results that have arrived. */
const struct frame *session_update(struct session *session, const struct frame *frame);

/*
 * Takes @frame back, and lends one with only the processes that are in the total or that @kept
 * marks, by @frame's indexes. If @kept is NULL, only the threads of idle processes go. No lookups
 * can be requested for the new frame.
 */
const struct frame *session_narrow(struct session *session, const struct frame *frame,
				   const bool *kept);
/* Totals then cannot tell the threads of a process apart. Call it before the first is begun. */
void session_merge_threads(struct session *session);
/* Takes @frame back into the total, and returns the length of that so far. */
uint64_t session_add_to_total(struct session *session, const struct frame *frame);
/* Our CPU time since the last frame ended, which went into looking up its names. */
void session_add_last_cost_to_total(struct session *session);
/* Lends the total, or NULL if it is empty, and starts anew. The last notes all the warnings. */
const struct frame *session_take_total(struct session *session, bool is_last);
#endif
