/* The user's command, held back until counting has begun. */
#ifndef NUMATOP_CLI_CHILD_H
#define NUMATOP_CLI_CHILD_H
#include "tracking.h"
#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one is no child. */
struct child {
	pid_t pid;
	const char *name;
	struct tracking tracking; /* open it first, if at all */
	int socket;		  /* a byte releases it; it sends errno back if it cannot exec */
};

/* Before there are threads or signal handlers, which the command must not inherit. */
int child_prepare(struct child *child, char **argv, bool stdout_to_stderr, struct error *err);
int child_release(struct child *child, struct error *err);
/* Leaves it a zombie, so that its totals can still be read. Reaps the orphans that it left us. */
bool child_has_exited(const struct child *child);
/* Its exit status as a shell gives it, once it has exited. */
int child_reap(struct child *child);
/* One that was never released exits without running anything. */
void child_close(struct child *child);
#endif
