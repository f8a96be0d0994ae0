/* Gives the frames of a file: as fast as they are taken, or played along a timeline. */
#ifndef NUMATOP_SESSION_PLAYER_H
#define NUMATOP_SESSION_PLAYER_H
#include "frame/frame.h"
#include "frame/request.h"
#include "frame/timeline.h"

struct player;

/* For the front end's thread. The timeline is NULL unless the file is played, as the rest needs. */
const struct timeline *player_timeline(const struct player *player);
void player_play(struct player *player, bool is_playing);
/* These have the frame that they lead to come at once. A step is -1 or 1, and pauses. */
void player_step(struct player *player, int direction);
void player_seek(struct player *player, struct moment moment);
/*
 * Reads the file once more, beside the replay. Returns the next frame, which lasts until the next
 * call, or NULL at the timeline's end.
 */
const struct frame *player_scan(struct player *player);

/* For the session, whose functions of the same names describe them. Borrows @warnings. */
int player_open(struct player **out, const struct file_options *options, struct strings *warnings,
		struct error *err);
void player_close(struct player *player); /* accepts NULL */
int player_fd(const struct player *player);
/* The caller frees the frame. */
int player_next(struct player *player, struct frame **frame, struct error *err);
void player_finish(struct player *player);
#endif
