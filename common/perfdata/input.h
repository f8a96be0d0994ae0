/* Cuts a file or a pipe into records, and unpacks the compressed ones. Knows no contents. */
#ifndef NUMATOP_PERFDATA_INPUT_H
#define NUMATOP_PERFDATA_INPUT_H
#include "format.h"
#include "perf/record.h"
#include <zstd.h>

#define UNTIL_THE_END UINT64_MAX

enum input_end {
	INPUT_OPEN,
	INPUT_COMPLETE,
	INPUT_CUT_SHORT,
	INPUT_DAMAGED,
	INPUT_TOO_WIDE, /* its zstd window */
	INPUT_FAILED,
};

struct input_buffer {
	uint8_t *bytes;
	size_t at, end;
};

/* A zeroed one is closed. */
struct input {
	int fd;
	uint64_t unread; /* or UNTIL_THE_END */
	struct input_buffer plain, unpacked;
	ZSTD_DStream *unpacker;
	ZSTD_inBuffer packed; /* in the plain buffer, which stays still until this is used up */
	bool is_unpacking, is_big_endian;
	enum input_end end;
	int failure; /* for INPUT_FAILED, as -errno */
};

/* Reads @size bytes from where @fd stands. Borrows @fd.  */
void input_open(struct input *input, int fd, uint64_t size, bool is_big_endian);
void input_close(struct input *input);

/*
 * A whole record, valid until the next call and perhaps unaligned; or NULL, and `end` says why. It
 * is little-endian, but for the body of one of perf's own.
 */
const uint8_t *input_next(struct input *input);
/* The body of such a record. */
struct scan input_body(const struct input *input, const uint8_t *record);
/* The next part, perhaps empty, of the *@size bytes that follow a record. Subtracts its size. */
struct scan input_payload(struct input *input, uint64_t *size);

#endif
