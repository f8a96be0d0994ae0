/* Reads a file's header, takes in perf's own records, and queues those of the kernel. */
#ifndef NUMATOP_PERFDATA_READER_H
#define NUMATOP_PERFDATA_READER_H
#include "events.h"
#include "names.h"
#include "parts.h"
#include "perfdata/perf_data.h"
#include "traces.h"
#include <stdio.h>

struct reader {
	struct perf_data_options options;
	FILE *spool; /* NULL unless the input had to be copied */
	bool is_big_endian;
	bool has_parts; /* its header says that the records are in files beside it */
	struct parts parts;
	struct environment environment;
	struct events events;
	struct names names;
	struct traces traces;
	struct queue queue;
	uint64_t latest_ns, round_latest_ns; /* so far, and by the end of the last round */
	struct trace_chunk chunk;
	uint64_t chunk_left; /* the bytes of a payload that are still to be read */
	bool is_unfinished;  /* a warning has said why the end is missing */
	bool has_ended;
};

/* Set the options and the byte order first. Whatever it returns, reader_close() is due. */
int reader_open(struct reader *reader, int fd, struct error *err);
void reader_close(struct reader *reader);
/* Reads until the queue may have records to give, or to the end. Returns 0 or -errno. */
int reader_advance(struct reader *reader, struct error *err);

/* Adds a line to the warnings, once. */
void reader_warn(const struct reader *reader, const char *text);
/* Does nothing for a zeroed @passed. */
void reader_warn_of_limit(const struct reader *reader, struct limit passed, const char *result);
/* Returns -E2BIG. */
int reader_refuse(const struct reader *reader, struct limit passed, struct error *err);
bool reader_wants_feature(const struct reader *reader, uint64_t feature);
/* These return 0 or -errno. A damaged feature only gives a warning. */
int reader_take_feature(struct reader *reader, enum header_feature feature, struct scan bytes,
			struct error *err);
int reader_take_event(struct reader *reader, struct scan attr, struct scan ids, struct error *err);
#endif
