/* A file, or stdout, that results are written to. */
#ifndef NUMATOP_BASE_SINK_H
#define NUMATOP_BASE_SINK_H
#include "base/error.h"
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* A zeroed one is closed. An open one must not move. */
struct sink {
	FILE *file;
	const char *name;
	int fd;
	bool is_stdout;
	int failure; /* errno of the first write that failed, which stdio does not keep */
};

/* A NULL @path, or "-", is stdout. */
int sink_open(struct sink *sink, const char *path, struct error *err);
/* With further flags for open(), and the mode of a new file. It truncates only if they say so. */
int sink_open_as(struct sink *sink, const char *path, int flags, mode_t mode, struct error *err);
/* Returns any failure to write so far. -EPIPE, the reader's leaving, is not an error to report. */
int sink_flush(struct sink *sink, struct error *err);
/* Returns @rc if that is an error, else any failure of its own. */
int sink_close(struct sink *sink, int rc, struct error *err);

/* One line on stderr, whatever the text holds. */
void complain(const char *untrusted);
#endif
