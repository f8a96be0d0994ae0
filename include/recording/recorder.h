/* The files of a recording: one, or the newest few of a flight recorder. */
#ifndef NUMATOP_RECORDING_RECORDER_H
#define NUMATOP_RECORDING_RECORDER_H
#include "base/sink.h"
#include "recording/recording.h"

#include <pthread.h>

/* Of the name under which the file that a recording replaces is kept. */
#define OLD_RECORDING_SUFFIX ".old"

/* A zeroed one is closed. An open one must not move. */
struct recorder {
	const char *path;
	uint64_t keep_bytes; /* 0: no limit */
	struct sink sink;
	struct recording_writer writer;
	uint64_t file_bytes; /* 0 until the first interval */
	struct idmap contended_lines;
	bool is_regular, is_new_and_empty;
	struct cleanup cleanup;
	pthread_mutex_t lock; /* keeps the cleanup from ending the file inside an interval */
};

/* Whether @file is among the files that a flight recorder on @recording renames or deletes. */
bool recorder_rotates(const char *recording, const struct stat *file);
/* What the file holds stays until the first interval comes. Whatever the result, close it. */
int recorder_open(struct recorder *recorder, const char *path, uint64_t keep_bytes,
		  struct error *err);
int recorder_add(struct recorder *recorder, const struct frame *frame, struct error *err);
/* Returns @rc if that is an error, else any failure of its own. */
int recorder_close(struct recorder *recorder, int rc, struct error *err);
#endif
