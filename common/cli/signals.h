/* Signals, as bytes on a pipe that the front end can poll. */
#ifndef NUMATOP_CLI_SIGNALS_H
#define NUMATOP_CLI_SIGNALS_H
#include "base/error.h"
#include <stdbool.h>

struct signals_seen {
	int stop;	     /* the signal that tells us to end, or 0 */
	bool stop_was_typed; /* so the terminal has sent it to our children too */
	bool resized, child_changed;
};

/*
 * Returns the descriptor to poll, or -errno. Once a signal has told us to end, a write that
 * stays blocked is interrupted, so that a stalled reader cannot keep us.
 */
int signals_open(struct error *err);
struct signals_seen signals_take(int fd);
/* Whether one has told us to end. For long work that cannot poll. */
bool signals_have_stopped(void);
#endif
