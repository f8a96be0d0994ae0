/* The part of a file that the user asked for. */
#ifndef NUMATOP_FRAME_TIME_RANGE_H
#define NUMATOP_FRAME_TIME_RANGE_H
#include <stdbool.h>
#include <stdint.h>

enum moment_kind {
	MOMENT_NONE,	/* the file's start, or its end */
	MOMENT_ELAPSED, /* since the file's start */
	MOMENT_WALL,	/* since 1970 */
};

struct moment {
	enum moment_kind kind;
	uint64_t ns;
};

struct time_range {
	struct moment from, to;
};

/* Seconds from the start, or an RFC 3339 time; one without a zone is local. */
bool moment_parse(struct moment *moment, const char *text);
/* The first time from @since_unix_ns on at which the local clock reads HH:MM or HH:MM:SS. */
bool moment_parse_clock(struct moment *moment, const char *text, uint64_t since_unix_ns);
#endif
