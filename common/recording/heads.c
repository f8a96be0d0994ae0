#include "heads.h"

#include <string.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)
/* Short, since the search for one word starts over wherever the other is found. */
#define SEARCH_SIZE 512

bool recording_has_magic(const char magic[FILE_MAGIC_SIZE])
{
	return !memcmp(magic, RECORDING_MAGIC, FILE_MAGIC_SIZE);
}

size_t heads_at_hand(const struct heads *heads)
{
	uint64_t skipped = heads->position - heads->window_start;

	return skipped < heads->window.count ? heads->window.count - skipped : 0;
}

const uint8_t *heads_peek(struct heads *heads, size_t size)
{
	struct bytes *window = &heads->window;
	size_t kept = heads_at_hand(heads), passed = window->count - kept;

	/* Heads that claim large bodies could have them moved for each step of a few bytes. */
	if (kept < size && passed >= kept) {
		if (kept)
			memmove(window->items, window->items + passed, kept);
		window->count = kept;
		heads->window_start = heads->position;
		passed = 0;
	}
	size += passed;
	/* It grows with what has really been read, not with what a head claims. */
	while (window->count < size && !heads->failure) {
		size_t wanted = MAX(READ_SIZE, MIN(size - window->count, window->count));
		ssize_t got;

		array_reserve(window, window->count + wanted);
		got = heads->is_file ? pread(heads->fd, window->items + window->count, wanted,
					     (off_t)(heads->window_start + window->count))
				     : read(heads->fd, window->items + window->count, wanted);
		if (got <= 0) {
			heads->failure = got < 0 && errno != EINTR ? -errno : 0;
			break;
		}
		window->count += (size_t)got;
	}
	return window->count < size ? NULL : window->items + passed;
}

static bool parse_head(const struct heads *heads, const uint8_t *bytes, struct head *head)
{
	uint64_t check = 0;

	head->position = heads->position;
	for (size_t i = 0; i < HEAD_WORDS; i++)
		check ^= head->words[i] = word_at(bytes, i);
	return !check && head->words[HEAD_MARKER] == heads->marker &&
	       head->words[HEAD_SIZE] <= INT64_MAX;
}

/* A header is told from chance by the head that follows it. */
bool heads_is_at_header(struct heads *heads)
{
	const uint8_t *bytes = heads_peek(heads, HEADER_SIZE + WORD_SIZE);

	return bytes && recording_has_magic((const char *)bytes) &&
	       word_at(bytes, HEADER_MARKER) == word_at(bytes, HEADER_WORDS);
}

static size_t distance_to(const uint8_t *bytes, size_t size, const void *word)
{
	const uint8_t *next = memmem(bytes + 1, size - 1, word, WORD_SIZE);

	return next ? (size_t)(next - bytes) : size - WORD_SIZE + 1;
}

bool heads_find(struct heads *heads, uint64_t limit, struct head *head)
{
	uint8_t marker[WORD_SIZE];

	little_endian_put(marker, sizeof(marker), heads->marker);
	for (const uint8_t *bytes; heads->position < limit && !heads_is_at_header(heads) &&
				   (bytes = heads_peek(heads, HEAD_BYTES));) {
		size_t size = MIN(heads_at_hand(heads), SEARCH_SIZE);

		if (parse_head(heads, bytes, head))
			return true;
		heads->position += MIN(distance_to(bytes, size, marker),
				       distance_to(bytes, size, RECORDING_MAGIC));
	}
	return false;
}

/* The first head has a checked copy of the marker, so damage to the header's costs nothing. */
void heads_confirm_marker(struct heads *heads)
{
	const uint8_t *bytes = heads_peek(heads, HEAD_BYTES);
	uint64_t marker = heads->marker;
	struct head head;

	if (!bytes || !word_at(bytes, HEAD_MARKER))
		return;
	heads->marker = word_at(bytes, HEAD_MARKER);
	if (!parse_head(heads, bytes, &head) || !head.words[HEAD_SIZE] || !head.words[HEAD_CHECK])
		heads->marker = marker;
}

bool heads_bisect(struct heads *heads, enum head_word word, uint64_t ns, struct head *last)
{
	uint64_t low = HEADER_SIZE, high = (uint64_t)MAX(lseek(heads->fd, 0, SEEK_END), 0);
	bool is_found = false;

	while (low < high) {
		uint64_t middle = heads->position = low + (high - low) / 2;
		struct head head;
		bool has_head;

		while ((has_head = heads_find(heads, high, &head)) && !head.words[HEAD_SIZE])
			heads->position += HEAD_BYTES;
		if (has_head && head.words[word] <= ns) {
			*last = head;
			is_found = true;
			low = head.position + HEAD_BYTES;
		} else {
			high = middle;
		}
	}
	return is_found;
}

/* Each part has a marker of its own, so another part comes after the first one's last head. */
bool heads_has_other_parts(struct heads *heads)
{
	uint64_t position = heads->position;
	struct head head = { position };
	bool is_found;

	heads_bisect(heads, HEAD_END_NS, UINT64_MAX, &head);
	for (heads->position = head.position; heads_find(heads, UINT64_MAX, &head);)
		heads->position += HEAD_BYTES;
	is_found = heads_is_at_header(heads);
	heads->position = position;
	return is_found;
}
