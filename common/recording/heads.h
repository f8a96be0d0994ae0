/*
 * Finds the heads of intervals in a recording, past any damage. There is no index, which a killed
 * recorder could not write, so seeking bisects the file.
 */
#ifndef NUMATOP_RECORDING_HEADS_H
#define NUMATOP_RECORDING_HEADS_H
#include "format.h"

struct heads {
	int fd;
	bool is_file;	       /* in a pipe, the position can only go forward */
	int failure;	       /* of a read, as -errno */
	uint64_t marker;       /* of the part that the position is in */
	uint64_t position;     /* in the file, of the next byte to look at */
	uint64_t window_start; /* likewise, of the bytes at hand */
	struct bytes window;
};

struct head {
	uint64_t position, words[HEAD_WORDS];
};

/* The next @size bytes, valid until the next call, or NULL if the file ends before that. */
const uint8_t *heads_peek(struct heads *heads, size_t size);
/* How many bytes have been read beyond the position. */
size_t heads_at_hand(const struct heads *heads);
bool heads_is_at_header(struct heads *heads);
/* Is due right after the file's header. */
void heads_confirm_marker(struct heads *heads);
/* Stops at the next head, if one starts before @limit, or fails at the next part's header. */
bool heads_find(struct heads *heads, uint64_t limit, struct head *head);

/* The rest is for a file. */
bool heads_has_other_parts(struct heads *heads);
/* Finds the last interval whose @word is at most @ns, and leaves the position anywhere. */
bool heads_bisect(struct heads *heads, enum head_word word, uint64_t ns, struct head *last);

static inline uint64_t word_at(const uint8_t *bytes, size_t index)
{
	return little_endian_get(bytes + index * WORD_SIZE, WORD_SIZE);
}
#endif
