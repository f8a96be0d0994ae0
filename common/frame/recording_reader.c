/* There is no index, which a killed recorder could not write. Seeking bisects the file instead. */
#include "recording_format.h"

#include "base/clock.h"
#include <string.h>
#include <unistd.h>

#define LEAST_GAP_NS (5 * NS_PER_MS)
#define READ_SIZE (64 * KIB)
enum {
	MOST_WARNINGS = 20
};

struct recording {
	int fd;
	const char *name;
	struct strings *warnings;
	bool is_file, is_joined;
	bool is_closed; /* the last head that was read was a closing one */
	int failure;	/* of a read, as -errno */
	uint64_t marker, start_ns;
	/* Of the frame before, unless we have sought since; 0 for none. */
	uint64_t last_end_ns, last_end_unix_ns;
	bool has_read, is_new_part;
	uint64_t shift_ns;     /* which puts this part of a joined file after the one before */
	uint64_t position;     /* in the file, of the next byte to look at */
	uint64_t window_start; /* likewise, of the bytes at hand */
	struct bytes window, plain;
	struct limit passed; /* by the last interval, until that is told */
};

struct head {
	uint64_t position, words[HEAD_WORDS];
};

bool recording_has_magic(const char magic[FILE_MAGIC_SIZE])
{
	return !memcmp(magic, RECORDING_MAGIC, FILE_MAGIC_SIZE);
}

static size_t at_hand(const struct recording *recording)
{
	uint64_t skipped = recording->position - recording->window_start;

	return skipped < recording->window.count ? recording->window.count - skipped : 0;
}

/* The next @size bytes, valid until the next call, or NULL if the file ends before that. */
static const uint8_t *peek(struct recording *recording, size_t size)
{
	struct bytes *window = &recording->window;
	size_t kept = at_hand(recording);

	if (kept >= size)
		return window->items + window->count - kept;
	if (kept)
		memmove(window->items, window->items + window->count - kept, kept);
	window->count = kept;
	recording->window_start = recording->position;
	/* It grows with what has really been read, not with what a head claims. */
	while (window->count < size && !recording->failure) {
		size_t wanted = MAX(READ_SIZE, MIN(size - window->count, window->count));
		ssize_t got;

		if (!array_reserve(window, window->count + wanted)) {
			recording->failure = -ENOMEM;
			break;
		}
		got = recording->is_file
			      ? pread(recording->fd, window->items + window->count, wanted,
				      (off_t)(recording->position + window->count))
			      : read(recording->fd, window->items + window->count, wanted);
		if (got <= 0) {
			recording->failure = got < 0 && errno != EINTR ? -errno : 0;
			break;
		}
		window->count += (size_t)got;
	}
	return window->count < size ? NULL : window->items;
}

static uint64_t word_at(const uint8_t *bytes, size_t index)
{
	return little_endian_get(bytes + index * WORD_SIZE, WORD_SIZE);
}

static bool parse_head(const struct recording *recording, const uint8_t *bytes, struct head *head)
{
	uint64_t check = 0;

	head->position = recording->position;
	for (size_t i = 0; i < HEAD_WORDS; i++)
		check ^= head->words[i] = word_at(bytes, i);
	return !check && head->words[HEAD_MARKER] == recording->marker &&
	       head->words[HEAD_SIZE] <= INT64_MAX;
}

/* A header is told from chance by the head that follows it. */
static bool is_at_header(struct recording *recording)
{
	const uint8_t *bytes = peek(recording, HEADER_SIZE + WORD_SIZE);

	return bytes && recording_has_magic((const char *)bytes) &&
	       word_at(bytes, HEADER_MARKER) == word_at(bytes, HEADER_WORDS);
}

static size_t distance_to(const uint8_t *bytes, size_t size, const void *word)
{
	const uint8_t *next = memmem(bytes + 1, size - 1, word, WORD_SIZE);

	return next ? (size_t)(next - bytes) : size - WORD_SIZE + 1;
}

/* Stops at the next head, if one starts before @limit, or fails at the next part's header. */
static bool find_head(struct recording *recording, uint64_t limit, struct head *head)
{
	uint8_t marker[WORD_SIZE];

	little_endian_put(marker, sizeof(marker), recording->marker);
	for (const uint8_t *bytes; recording->position < limit && !is_at_header(recording) &&
				   (bytes = peek(recording, HEAD_BYTES));) {
		size_t size = at_hand(recording);

		if (parse_head(recording, bytes, head))
			return true;
		recording->position += MIN(distance_to(bytes, size, marker),
					   distance_to(bytes, size, RECORDING_MAGIC));
	}
	return false;
}

static int take_header(struct recording *recording, const uint8_t *after_magic, struct error *err)
{
	uint64_t version = word_at(after_magic, HEADER_VERSION - 1);

	if (version != RECORDING_VERSION)
		return error_set(err, -ENOTSUP,
				 "%s has format version %llu, and this numatop reads version %d; "
				 "use a newer numatop",
				 recording->name, (unsigned long long)version, RECORDING_VERSION);
	recording->marker = word_at(after_magic, HEADER_MARKER - 1);
	recording->position += HEADER_SIZE - FILE_MAGIC_SIZE;
	recording->is_closed = false;
	recording->is_new_part = true;
	return 0;
}

/* The first head has a checked copy of the marker, so damage to the header's costs nothing. */
static void confirm_marker(struct recording *recording)
{
	const uint8_t *bytes = peek(recording, HEAD_BYTES);
	uint64_t marker = recording->marker;
	struct head head;

	if (!bytes || !word_at(bytes, HEAD_MARKER))
		return;
	recording->marker = word_at(bytes, HEAD_MARKER);
	if (!parse_head(recording, bytes, &head) || !head.words[HEAD_SIZE] ||
	    !head.words[HEAD_CHECK])
		recording->marker = marker;
}

/* Finds the last interval whose @word is at most @ns. */
static bool bisect(struct recording *recording, enum head_word word, uint64_t ns, struct head *last)
{
	uint64_t low = HEADER_SIZE, high = (uint64_t)MAX(lseek(recording->fd, 0, SEEK_END), 0);
	bool is_found = false;

	while (low < high) {
		uint64_t middle = recording->position = low + (high - low) / 2;
		struct head head;
		bool has_head;

		while ((has_head = find_head(recording, high, &head)) && !head.words[HEAD_SIZE])
			recording->position += HEAD_BYTES;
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
static bool has_other_parts(struct recording *recording)
{
	uint64_t position = recording->position;
	struct head head = { position };
	bool is_found;

	bisect(recording, HEAD_END_NS, UINT64_MAX, &head);
	for (recording->position = head.position; find_head(recording, UINT64_MAX, &head);)
		recording->position += HEAD_BYTES;
	is_found = is_at_header(recording);
	recording->position = position;
	return is_found;
}

int recording_open(struct recording **out, int fd, const char *name, struct strings *warnings,
		   struct error *err)
{
	struct recording *recording = malloc(sizeof(*recording));
	const uint8_t *header;
	int rc;

	if (!recording)
		return error_no_memory(err);
	*recording = (struct recording){ fd, name, warnings,
					 .is_file = lseek(fd, 0, SEEK_CUR) == FILE_MAGIC_SIZE,
					 .position = FILE_MAGIC_SIZE };
	header = peek(recording, HEADER_SIZE - FILE_MAGIC_SIZE);
	rc = header ? take_header(recording, header, err)
		    : error_set(err, -EBADMSG, "%s is cut off inside its header", name);
	if (!header || rc < 0) {
		recording_close(recording);
		return rc;
	}
	recording->start_ns = word_at(header, HEADER_START_NS - 1);
	confirm_marker(recording);
	recording->is_joined = recording->is_file && has_other_parts(recording);
	*out = recording;
	return 0;
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	array_free(&recording->window);
	array_free(&recording->plain);
	free(recording);
}

static int warn_of_damage(struct recording *recording, uint64_t position)
{
	struct limit passed = recording->passed;

	recording->passed.what = NULL;
	if (recording->warnings->count >= MOST_WARNINGS)
		return strings_add(recording->warnings, "%s is damaged in more places",
				   recording->name);
	if (passed.what)
		return strings_add(
			recording->warnings,
			"%s: the interval at byte %llu has " LIMIT_FORMAT ", and is left out",
			recording->name, (unsigned long long)position, passed.most, passed.what);
	return strings_add(recording->warnings,
			   "%s is damaged at byte %llu; what is there is left out", recording->name,
			   (unsigned long long)position);
}

static int warn_of_tail(struct recording *recording, uint64_t position)
{
	bool has_rest = recording->position + at_hand(recording) > position;

	if (recording->passed.what)
		return warn_of_damage(recording, position);
	if (recording->is_closed && !has_rest)
		return 0;
	return strings_add(recording->warnings,
			   has_rest ? "%s ends in a cut-off or damaged interval, which is left out"
				    : "%s has no proper end: its recorder was stopped, or is still "
				      "running, so the tail is missing",
			   recording->name);
}

/* Takes the head that is next, and its interval if that is whole. Returns 0 or -ENOMEM. */
static int take_interval(struct recording *recording, const struct head *head, struct frame **frame)
{
	size_t size = head->words[HEAD_SIZE];
	const uint8_t *bytes;
	int rc = 0;

	if (size > MOST_INTERVAL_BYTES)
		limit_passed(&recording->passed, MOST_INTERVAL_BYTES / MIB, "MiB");
	else if (size && (bytes = peek(recording, HEAD_BYTES + size)))
		rc = recording_unpack(&recording->plain, bytes + HEAD_BYTES, size, frame,
				      &recording->passed);
	recording->is_closed = !size;
	/* Bytes may be missing from a bad one, so the next head can be anywhere in it. */
	recording->position += HEAD_BYTES + (*frame ? size : 0);
	return rc == -ENOMEM ? rc : 0;
}

/* After a reboot the monotonic clock starts again, so the wall clock tells how long the gap was. */
static void begin_part(struct recording *recording, const struct frame *frame)
{
	uint64_t gap_ns =
		excess(excess(frame->end_unix_ns, frame->interval_ns), recording->last_end_unix_ns);

	recording->shift_ns = recording->last_end_ns + (recording->last_end_unix_ns ? gap_ns : 0) -
			      (frame->end_ns - frame->interval_ns);
}

/* Returns 0 or -ENOMEM. */
static int place_in_time(struct recording *recording, struct frame *frame)
{
	bool follows = recording->last_end_ns && !recording->is_new_part;
	uint64_t gap_ns;

	if (recording->last_end_ns && recording->is_new_part)
		begin_part(recording, frame);
	frame->end_ns += recording->shift_ns;
	array_for_each(process, &frame->processes)
		if (process->placement)
			process->placement->read_ns += recording->shift_ns;
	/* The header's word has no check, and so counts only where it is needed and plausible. */
	if (!recording->has_read && (!recording->warnings->count ||
				     recording->start_ns > frame->end_ns - frame->interval_ns))
		recording->start_ns = frame->end_ns - frame->interval_ns;
	gap_ns = excess(frame->end_ns - frame->interval_ns, recording->last_end_ns);
	recording->last_end_ns = frame->end_ns;
	recording->last_end_unix_ns = frame->end_unix_ns;
	recording->has_read = true;
	recording->is_new_part = false;
	/* What comes of perf.data has no frames for the times without samples. */
	if (!follows || gap_ns < LEAST_GAP_NS || frame->access == ACCESS_SAMPLES ||
	    recording->warnings->count >= MOST_WARNINGS)
		return 0;
	return strings_add(recording->warnings, "%s lacks the %.2f s before second %.2f",
			   recording->name, seconds_of(gap_ns),
			   seconds_of(frame->end_ns - frame->interval_ns - recording->start_ns));
}

int recording_read(struct recording *recording, struct frame **frame, struct error *err)
{
	uint64_t expected = recording->position;
	int rc = 0;

	for (*frame = NULL; !rc && !*frame;) {
		struct head head;
		bool has_head = find_head(recording, UINT64_MAX, &head);

		if (!has_head && !is_at_header(recording)) {
			rc = recording->failure ?: warn_of_tail(recording, expected);
			recording->position += at_hand(recording);
			break;
		}
		if (recording->position != expected)
			rc = warn_of_damage(recording, expected);
		if (has_head) {
			rc = rc ?: take_interval(recording, &head, frame);
			expected = recording->is_closed ? recording->position : head.position;
			continue;
		}
		recording->position += FILE_MAGIC_SIZE;
		if (take_header(recording, peek(recording, HEADER_SIZE - FILE_MAGIC_SIZE), err) < 0)
			return -ENOTSUP;
		expected = recording->position;
	}
	rc = rc ?: *frame ? place_in_time(recording, *frame) : 0;
	return rc ? error_errno(err, rc, "cannot read %s", recording->name) : 0;
}

uint64_t recording_start_ns(const struct recording *recording)
{
	return recording->start_ns;
}

bool recording_can_seek(const struct recording *recording)
{
	return recording->is_file && !recording->is_joined;
}

void recording_seek(struct recording *recording, uint64_t ns, bool is_wall_time)
{
	struct head last, next;

	recording->is_closed = false;
	recording->last_end_ns = 0;
	if (!bisect(recording, is_wall_time ? HEAD_END_UNIX_NS : HEAD_END_NS, ns, &last)) {
		recording->position = HEADER_SIZE;
		return;
	}
	/* Where it should end or, if it has lost bytes, at the head that is before that. */
	recording->position = last.position + HEAD_BYTES;
	find_head(recording, recording->position + last.words[HEAD_SIZE], &next);
	recording->position =
		MIN(recording->position, last.position + HEAD_BYTES + last.words[HEAD_SIZE]);
}

uint64_t recording_seek_back(struct recording *recording, uint64_t end_ns)
{
	uint64_t position = recording->position;
	struct head last;
	bool is_found = end_ns && bisect(recording, HEAD_END_NS, end_ns - 1, &last);

	recording->last_end_ns = 0;
	recording->position = is_found ? last.position : position;
	return is_found ? last.words[HEAD_END_NS] : 0;
}

static bool has_clock_jump(struct recording *recording)
{
	struct head first, last;

	recording->position = HEADER_SIZE;
	return find_head(recording, UINT64_MAX, &first) && first.words[HEAD_END_UNIX_NS] &&
	       bisect(recording, HEAD_END_NS, UINT64_MAX, &last) &&
	       wall_clock_jumped(last.words[HEAD_END_NS] - first.words[HEAD_END_NS],
				 last.words[HEAD_END_UNIX_NS] - first.words[HEAD_END_UNIX_NS]);
}

/* If the clock never comes up to @unix_ns, the span takes in all that may be meant. */
static struct moment pin(struct recording *recording, uint64_t unix_ns, uint64_t since_ns,
			 bool is_end)
{
	uint64_t start_ns = 0, found_ns = since_ns;
	bool was_earlier = false, was_ever_later = false;
	struct head head;

	for (recording->position = HEADER_SIZE;
	     find_head(recording, UINT64_MAX, &head) && head.words[HEAD_SIZE];
	     recording->position += HEAD_BYTES + head.words[HEAD_SIZE]) {
		uint64_t end_ns = excess(head.words[HEAD_END_NS], recording->start_ns);
		uint64_t ago_ns = excess(head.words[HEAD_END_UNIX_NS], unix_ns);

		if (end_ns > since_ns && ago_ns && (was_earlier || ago_ns <= end_ns - start_ns))
			return (struct moment){ MOMENT_ELAPSED,
						MAX(excess(end_ns, ago_ns), start_ns) };
		was_earlier = !ago_ns;
		was_ever_later |= ago_ns > 0;
		if (was_earlier && (is_end || !was_ever_later))
			found_ns = MAX(end_ns, since_ns);
		start_ns = end_ns;
	}
	return (struct moment){ MOMENT_ELAPSED, found_ns };
}

void recording_pin_span(struct recording *recording, struct span *span)
{
	uint64_t position = recording->position;

	if (span->from.kind == MOMENT_WALL && has_clock_jump(recording))
		span->from = pin(recording, span->from.ns, 0, false);
	if (span->to.kind == MOMENT_WALL && has_clock_jump(recording))
		span->to = pin(recording, span->to.ns, span->from.kind ? span->from.ns : 0, true);
	recording->position = position;
}
