/* The parts of a recording that are outside its zstd frames. Each is a run of 64-bit words. */
#ifndef NUMATOP_RECORDING_FORMAT_H
#define NUMATOP_RECORDING_FORMAT_H
#include "base/limits.h"
#include "recording/recording.h"

#define RECORDING_MAGIC "\x89NUMATOP"
#define RECORDING_VERSION 1
#define WORD_SIZE sizeof(uint64_t)
/* Of an interval, compressed or not. */
#define MAX_INTERVAL_BYTES (256 * MIB)

enum header_word {
	HEADER_MAGIC,
	HEADER_VERSION,
	HEADER_MARKER,	 /* random, so that no process can put a false head into its command line */
	HEADER_START_NS, /* where times count from, even if the first interval is damaged */
	HEADER_WORDS
};

/* Before each interval, and with a size of 0 at the end of the file. */
enum head_word {
	HEAD_MARKER,
	HEAD_SIZE,
	HEAD_END_NS,
	HEAD_END_UNIX_NS,
	HEAD_CHECK, /* the exclusive or of the others */
	HEAD_WORDS
};

#define HEADER_SIZE (HEADER_WORDS * WORD_SIZE)
#define HEAD_BYTES (HEAD_WORDS * WORD_SIZE)
_Static_assert(HEADER_SIZE + HEAD_BYTES == RECORDING_OVERHEAD, "a file has one of each");

/* @plain is room to work in. Returns as frame_decode() does. */
int recording_unpack(struct bytes *plain, const uint8_t *packed, size_t size, struct frame **frame,
		     struct limit *passed);
#endif
