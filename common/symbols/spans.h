/* Named ranges of addresses: functions, variables or source lines. A zeroed table is empty. */
#ifndef NUMATOP_SYMBOLS_SPANS_H
#define NUMATOP_SYMBOLS_SPANS_H
#include "base/array.h"
#include <stdint.h>

struct span {
	uint64_t start, end;
	uint32_t name; /* an offset in the table's names */
	union {
		uint32_t rank; /* among aliases, the lowest wins */
		uint32_t line;
	};
};

struct spans {
	ARRAY_FIELDS(struct span);
	ARRAY(char) names;
};

/* These return 0, -EFBIG or -ENOMEM. */
int spans_add_name(struct spans *spans, const char *name, uint32_t *offset);
int spans_add(struct spans *spans, struct span span);

/* Lower for the name that a programmer would know: write, not __libc_write. */
uint32_t spans_rank(const char *name, bool is_global);
/* Sorts, and keeps the outermost of those that overlap. spans_find() needs that. */
void spans_order(struct spans *spans);
const struct span *spans_find(const struct spans *spans, uint64_t address);
const char *spans_name(const struct spans *spans, const struct span *span);

size_t spans_bytes(const struct spans *spans);
void spans_free(struct spans *spans);
#endif
