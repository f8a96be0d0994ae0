/* A file, or stdout, that results are written to. */
#ifndef NUMATOP_BASE_SINK_H
#define NUMATOP_BASE_SINK_H
#include "base/error.h"
#include "base/memory.h"
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* What becomes of a regular file's old content. */
enum old_content {
	OLD_STAYS,
	OLD_GOES_AT_FIRST_WRITE,
	OLD_GOES_ON_SUCCESS,
};

/* A zeroed one is closed. An open one must not move. */
struct sink {
	FILE *file;
	const char *name;
	int fd;
	bool is_stdout;
	int failure; /* errno of the first write that failed, which stdio does not keep */
	enum old_content old;
	bool is_new, has_begun, empties_on_failure;
	/* The paths of a new file, and of the old one that it is to replace. */
	char *draft, *target;
	struct cleanup cleanup;
};

/*
 * These take a NULL @path, or "-", for stdout, and refuse a recording in progress. The first is for
 * a stream, and the second for output that is written once.
 */
int sink_open(struct sink *sink, const char *path, struct error *err);
int sink_open_whole(struct sink *sink, const char *path, struct error *err);
/* It adds to what is there. @mode is that of a new file. */
int sink_open_to_append(struct sink *sink, const char *path, mode_t mode, struct error *err);
/* Returns any failure to write so far. -EPIPE, the reader's leaving, is not an error to report. */
int sink_flush(struct sink *sink, struct error *err);
/* Returns @rc if that is an error, else any failure of its own. */
int sink_close(struct sink *sink, int rc, struct error *err);

/* Until the sink is closed, the check fails for its file in every process. */
void sink_mark_as_recording(const struct sink *sink);
int check_not_being_recorded(const char *path, struct error *err);

/* The path that a new file can take from @path, without links; or NULL. The caller frees it. */
char *replaceable_path(const char *path);

/* One line on stderr, whatever the text holds. */
void complain(const char *untrusted);
#endif
