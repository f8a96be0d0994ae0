/* The part of a file that the user asked for. */
#ifndef NUMATOP_FRAME_SPAN_H
#define NUMATOP_FRAME_SPAN_H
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

struct span {
	struct moment from, to;
};
#endif
