/* Reads the intervals of a recording in order or by time, and tells of what is damaged. */
#include "format.h"

#include "base/clock.h"
#include "heads.h"
#include <unistd.h>

#define MIN_GAP_NS (5 * NS_PER_MS)

enum {
	MAX_WARNINGS = 20
};

struct recording {
	struct heads heads;
	const char *name;
	struct strings *warnings;
	bool is_joined;
	bool is_closed; /* the last head that was read was a closing one */
	uint64_t start_ns;
	/* Of the frame before, unless we have sought since; 0 for none. */
	uint64_t last_end_ns, last_end_unix_ns;
	bool has_read, is_new_part;
	uint64_t shift_ns; /* which puts this part of a joined file after the one before */
	struct bytes plain;
	struct limit passed; /* by the last interval, until that is told */
};

static int take_header(struct recording *recording, const uint8_t *after_magic, struct error *err)
{
	uint64_t version = word_at(after_magic, HEADER_VERSION - 1);

	if (version != RECORDING_VERSION)
		return error_set(err, -ENOTSUP,
				 "%s has format version %llu, and this numatop reads version %d; "
				 "use a newer numatop",
				 recording->name, (unsigned long long)version, RECORDING_VERSION);
	recording->heads.marker = word_at(after_magic, HEADER_MARKER - 1);
	recording->heads.position += HEADER_SIZE - FILE_MAGIC_SIZE;
	recording->is_closed = false;
	recording->is_new_part = true;
	return 0;
}

int recording_open(struct recording **out, int fd, const char *name, struct strings *warnings,
		   struct error *err)
{
	struct recording *recording = emalloc(sizeof(*recording));
	const uint8_t *header;
	int rc;

	*recording = (struct recording){ { fd, .is_file = lseek(fd, 0, SEEK_CUR) == FILE_MAGIC_SIZE,
					   .position = FILE_MAGIC_SIZE },
					 name,
					 warnings };
	header = heads_peek(&recording->heads, HEADER_SIZE - FILE_MAGIC_SIZE);
	rc = header ? take_header(recording, header, err)
		    : error_set(err, -EBADMSG, "%s is cut off inside its header", name);
	if (!header || rc < 0) {
		recording_close(recording);
		return rc;
	}
	recording->start_ns = word_at(header, HEADER_START_NS - 1);
	heads_confirm_marker(&recording->heads);
	recording->is_joined = recording->heads.is_file && heads_has_other_parts(&recording->heads);
	*out = recording;
	return 0;
}

struct recording *recording_clone(const struct recording *recording, struct strings *warnings)
{
	struct recording *clone = emalloc(sizeof(*clone));

	*clone = (struct recording){ { recording->heads.fd, .is_file = true,
				       .marker = recording->heads.marker, .position = HEADER_SIZE },
				     recording->name,
				     warnings,
				     .start_ns = recording->start_ns };
	return clone;
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	array_free(&recording->heads.window);
	array_free(&recording->plain);
	free(recording);
}

static void warn_of_damage(struct recording *recording, uint64_t position)
{
	struct limit passed = recording->passed;

	recording->passed.what = NULL;
	if (recording->warnings->count >= MAX_WARNINGS)
		strings_add(recording->warnings, "%s is damaged in more places", recording->name);
	else if (passed.what)
		strings_add(recording->warnings,
			    "%s: the interval at byte %llu has " LIMIT_FORMAT ", and is left out",
			    recording->name, (unsigned long long)position, passed.max, passed.what);
	else
		strings_add(recording->warnings,
			    "%s is damaged at byte %llu; what is there is left out",
			    recording->name, (unsigned long long)position);
}

static void warn_of_tail(struct recording *recording, uint64_t position)
{
	bool has_rest = recording->heads.position + heads_at_hand(&recording->heads) > position;

	if (recording->passed.what)
		warn_of_damage(recording, position);
	else if (has_rest)
		strings_add(recording->warnings,
			    "%s ends in a cut-off or damaged interval, which is left out",
			    recording->name);
	else if (!recording->is_closed)
		strings_add(recording->warnings,
			    "%s has no proper end: its recorder was stopped, or is still "
			    "running, so the tail is missing",
			    recording->name);
}

/* Takes the head that is next, and its interval if that is whole. */
static void take_interval(struct recording *recording, const struct head *head,
			  struct frame **frame)
{
	size_t size = head->words[HEAD_SIZE];
	const uint8_t *bytes;

	if (size > MAX_INTERVAL_BYTES)
		limit_passed(&recording->passed, MAX_INTERVAL_BYTES / MIB, "MiB");
	else if (size && (bytes = heads_peek(&recording->heads, HEAD_BYTES + size)))
		recording_unpack(&recording->plain, bytes + HEAD_BYTES, size, frame,
				 &recording->passed);
	recording->is_closed = !size;
	/* Bytes may be missing from a bad one, so the next head can be anywhere in it. */
	recording->heads.position += HEAD_BYTES + (*frame ? size : 0);
}

/* After a reboot the monotonic clock starts again, so the wall clock tells how long the gap was. */
static void begin_part(struct recording *recording, const struct frame *frame)
{
	uint64_t gap_ns =
		excess(excess(frame->end_unix_ns, frame->interval_ns), recording->last_end_unix_ns);

	recording->shift_ns = recording->last_end_ns + (recording->last_end_unix_ns ? gap_ns : 0) -
			      (frame->end_ns - frame->interval_ns);
}

static void place_in_time(struct recording *recording, struct frame *frame)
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
	if (!follows || gap_ns < MIN_GAP_NS || frame->access == ACCESS_SAMPLES ||
	    recording->warnings->count >= MAX_WARNINGS)
		return;
	strings_add(recording->warnings, "%s lacks the %.2f s before second %.2f", recording->name,
		    seconds_of(gap_ns),
		    seconds_of(frame->end_ns - frame->interval_ns - recording->start_ns));
}

int recording_read(struct recording *recording, struct frame **frame, struct error *err)
{
	uint64_t expected = recording->heads.position;

	for (*frame = NULL; !*frame;) {
		struct head head;
		bool has_head = heads_find(&recording->heads, UINT64_MAX, &head);

		if (!has_head && !heads_is_at_header(&recording->heads)) {
			if (recording->heads.failure)
				return error_errno(err, recording->heads.failure, "cannot read %s",
						   recording->name);
			warn_of_tail(recording, expected);
			recording->heads.position += heads_at_hand(&recording->heads);
			return 0;
		}
		if (recording->heads.position != expected)
			warn_of_damage(recording, expected);
		if (has_head) {
			take_interval(recording, &head, frame);
			expected = recording->is_closed ? recording->heads.position : head.position;
			continue;
		}
		recording->heads.position += FILE_MAGIC_SIZE;
		if (take_header(recording,
				heads_peek(&recording->heads, HEADER_SIZE - FILE_MAGIC_SIZE),
				err) < 0)
			return -ENOTSUP;
		expected = recording->heads.position;
	}
	place_in_time(recording, *frame);
	return 0;
}

uint64_t recording_start_ns(const struct recording *recording)
{
	return recording->start_ns;
}

bool recording_can_seek(const struct recording *recording)
{
	return recording->heads.is_file && !recording->is_joined;
}

void recording_seek(struct recording *recording, uint64_t ns, bool is_wall_time)
{
	struct head last, next;

	recording->is_closed = false;
	recording->last_end_ns = 0;
	if (!heads_bisect(&recording->heads, is_wall_time ? HEAD_END_UNIX_NS : HEAD_END_NS, ns,
			  &last)) {
		recording->heads.position = HEADER_SIZE;
		return;
	}
	/* Where it should end or, if it has lost bytes, at the head that is before that. */
	recording->heads.position = last.position + HEAD_BYTES;
	heads_find(&recording->heads, recording->heads.position + last.words[HEAD_SIZE], &next);
	recording->heads.position =
		MIN(recording->heads.position, last.position + HEAD_BYTES + last.words[HEAD_SIZE]);
}

uint64_t recording_seek_back(struct recording *recording, uint64_t end_ns)
{
	uint64_t position = recording->heads.position;
	struct head last;
	bool is_found = end_ns && heads_bisect(&recording->heads, HEAD_END_NS, end_ns - 1, &last);

	recording->last_end_ns = 0;
	recording->heads.position = is_found ? last.position : position;
	return is_found ? last.words[HEAD_END_NS] : 0;
}

uint64_t recording_end_ns(struct recording *recording)
{
	uint64_t position = recording->heads.position;
	struct head last;
	bool is_found = heads_bisect(&recording->heads, HEAD_END_NS, UINT64_MAX, &last);

	recording->heads.position = position;
	return is_found ? last.words[HEAD_END_NS] : 0;
}

static bool has_clock_jump(struct recording *recording)
{
	struct head first, last;

	recording->heads.position = HEADER_SIZE;
	return heads_find(&recording->heads, UINT64_MAX, &first) && first.words[HEAD_END_UNIX_NS] &&
	       heads_bisect(&recording->heads, HEAD_END_NS, UINT64_MAX, &last) &&
	       wall_clock_jumped(last.words[HEAD_END_NS] - first.words[HEAD_END_NS],
				 last.words[HEAD_END_UNIX_NS] - first.words[HEAD_END_UNIX_NS]);
}

/* If the clock never comes up to @unix_ns, the range takes in all that may be meant. */
static struct moment pin(struct recording *recording, uint64_t unix_ns, uint64_t since_ns,
			 bool is_end)
{
	uint64_t start_ns = 0, found_ns = since_ns;
	bool was_earlier = false, was_ever_later = false;
	struct head head;

	for (recording->heads.position = HEADER_SIZE;
	     heads_find(&recording->heads, UINT64_MAX, &head) && head.words[HEAD_SIZE];
	     recording->heads.position += HEAD_BYTES + head.words[HEAD_SIZE]) {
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

void recording_pin_range(struct recording *recording, struct time_range *range)
{
	uint64_t position = recording->heads.position;

	if (range->from.kind == MOMENT_WALL && has_clock_jump(recording))
		range->from = pin(recording, range->from.ns, 0, false);
	if (range->to.kind == MOMENT_WALL && has_clock_jump(recording))
		range->to =
			pin(recording, range->to.ns, range->from.kind ? range->from.ns : 0, true);
	recording->heads.position = position;
}
