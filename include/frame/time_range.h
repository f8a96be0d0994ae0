/* Times as people type them, and the part of a file that they ask for. */
#ifndef NUMATOP_FRAME_TIME_RANGE_H
#define NUMATOP_FRAME_TIME_RANGE_H
#include <stdbool.h>
#include <stdint.h>

enum moment_kind {
	MOMENT_NONE,	/* the file's start, or its end */
	MOMENT_ELAPSED, /* since the file's start */
	MOMENT_WALL,	/* since 1970 */
	MOMENT_CLOCK,	/* since the midnight of a day that the file decides */
};

struct moment {
	enum moment_kind kind;
	uint64_t ns;
	bool is_utc; /* whether that midnight is UTC's, and not the local one */
};

struct time_range {
	struct moment from, to;
};

/* What a file covers. Each is 0 if it is unknown. */
struct file_span {
	uint64_t start_unix_ns, length_ns;
};

/* Seconds, or a number with a unit, such as 500ms or 2h. It may be negative, or not finite. */
bool duration_parse(const char *text, double *seconds);
/* A duration from the start, a time of day, or a date and time. Without a zone, they are local. */
bool moment_parse(struct moment *moment, const char *text);
/* Gives a time of day its day: the first on which it lies in @span, or else the nearest. */
struct moment moment_resolve(struct moment moment, struct file_span span);
/* The same for both ends. An end is the first such time after the start. */
void time_range_resolve(struct time_range *range, struct file_span span);

static inline bool time_range_needs_clock(const struct time_range *range)
{
	return range->from.kind >= MOMENT_WALL || range->to.kind >= MOMENT_WALL;
}
#endif
