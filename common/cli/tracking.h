/* Has the user's command tell us of its allocations, by preloading the tracker into it. */
#ifndef NUMATOP_CLI_TRACKING_H
#define NUMATOP_CLI_TRACKING_H
#include "base/error.h"
#include "tracker/protocol.h"

/* A zeroed one tracks nothing. */
struct tracking {
	struct tracker_ring *ring;
	int fd;
	char *preload, *variable; /* the values for the command's environment */
};

int tracking_open(struct tracking *tracking, struct error *err);
/* In the child, before its exec. */
void tracking_enter(const struct tracking *tracking);
/* The ring stays mapped, because a thread that is stuck may still read it. */
void tracking_close(struct tracking *tracking);
#endif
