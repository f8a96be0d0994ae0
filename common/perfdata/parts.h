/*
 * The files that hold the records. There is one, but for `perf record --threads`, whose directory
 * has a file data.N from each of perf's threads beside the file `data` with the header.
 */
#ifndef NUMATOP_PERFDATA_PARTS_H
#define NUMATOP_PERFDATA_PARTS_H
#include "base/array.h"
#include "base/error.h"
#include "input.h"

struct part {
	struct input *input;
	uint64_t latest_ns; /* of the records that it has given */
	int number;	    /* -1 for the file with the header, whose descriptor is borrowed */
};

/* A heap of those that have not ended, with the one that is furthest behind first. */
struct parts {
	ARRAY_FIELDS(struct part);
};

/* Adds the file with the header, as input_open() takes it. */
void parts_add_first(struct parts *parts, int fd, uint64_t size, bool is_big_endian);
/* Then adds the others. Returns 0 or -errno. */
int parts_add_directory(struct parts *parts, int directory_fd, const char *name, struct error *err);
void parts_free(struct parts *parts);

/* The input to read from next. */
static inline struct input *parts_input(const struct parts *parts)
{
	return parts->items->input;
}

/* That input has given a record with this time, so another may have its turn. */
void parts_advance(struct parts *parts, uint64_t time_ns);
/* That input has ended. */
void parts_drop(struct parts *parts);
#endif
