#include "reel.h"

#include "base/clock.h"
#include "base/util.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Intervals end a little off the round times that people give, so a sliver of one is not enough. */
#define SLIVER_DIVISOR 10

enum standing {
	BEFORE_SPAN,
	IN_SPAN,
	AFTER_SPAN
};

/* By the clock of @frame's end_ns. */
static __int128 time_of(const struct reel *reel, const struct frame *frame, struct moment moment)
{
	if (moment.kind == MOMENT_WALL)
		return (__int128)moment.ns - frame->end_unix_ns + frame->end_ns;
	return (__int128)moment.ns + reel->origin_ns;
}

static enum standing standing_of(const struct reel *reel, const struct frame *frame)
{
	const struct span *span = &reel->span;
	__int128 from = time_of(reel, frame, span->from), to = time_of(reel, frame, span->to);
	__int128 length = frame->interval_ns;

	if (span->from.kind && span->to.kind)
		length = MIN(length, to - from);
	if (span->from.kind && frame->end_ns <= from + length / SLIVER_DIVISOR)
		return BEFORE_SPAN;
	if (span->to.kind && frame->end_ns - frame->interval_ns >= to - length / SLIVER_DIVISOR)
		return AFTER_SPAN;
	return IN_SPAN;
}

/* A span has no holes, even if the wall clock is set back inside it. */
static void begin_span(struct reel *reel, const struct frame *frame)
{
	__int128 elapsed_ns = time_of(reel, frame, reel->span.from) - reel->origin_ns;

	if (reel->span.from.kind == MOMENT_WALL)
		reel->span.from = (struct moment){ MOMENT_ELAPSED, (uint64_t)MAX(elapsed_ns, 0) };
}

static int read_any(struct reel *reel, struct frame **frame, struct error *err)
{
	int rc;

	*frame = reel->first;
	reel->first = NULL;
	if (*frame)
		return 0;
	if (reel->recording)
		return recording_read(reel->recording, frame, err);
	rc = perf_data_next(reel->perf_data, frame, err);
	return MIN(rc, 0);
}

int reel_read(struct reel *reel, struct frame **frame, struct error *err)
{
	int rc;

	while (!(rc = read_any(reel, frame, err)) && *frame) {
		enum standing standing = standing_of(reel, *frame);

		if (standing == IN_SPAN) {
			begin_span(reel, *frame);
			break;
		}
		frame_free(*frame);
		*frame = NULL;
		if (standing == AFTER_SPAN)
			break;
	}
	return rc;
}

void reel_seek(struct reel *reel, struct moment moment)
{
	struct span rest = { moment };
	bool is_wall_time;

	recording_pin_span(reel->recording, &rest);
	is_wall_time = rest.from.kind == MOMENT_WALL;
	frame_free(reel->first);
	reel->first = NULL;
	recording_seek(reel->recording, rest.from.ns + (is_wall_time ? 0 : reel->origin_ns),
		       is_wall_time);
}

int reel_read_back(struct reel *reel, uint64_t end_ns, struct frame **frame, struct error *err)
{
	*frame = NULL;
	/* Reading passes over a damaged interval, and then gives one that is not early enough. */
	for (uint64_t before_ns = end_ns;
	     (before_ns = recording_seek_back(reel->recording, before_ns));) {
		int rc = recording_read(reel->recording, frame, err);
		enum standing standing = *frame && (*frame)->end_ns < end_ns
						 ? standing_of(reel, *frame)
						 : AFTER_SPAN;

		if (rc < 0 || standing == IN_SPAN)
			return rc;
		frame_free(*frame);
		*frame = NULL;
		if (standing == BEFORE_SPAN)
			break;
	}
	return 0;
}

static int read_magic(const struct reel *reel, char magic[FILE_MAGIC_SIZE], struct error *err)
{
	size_t size = 0;

	for (ssize_t got;
	     size < FILE_MAGIC_SIZE && (got = read(reel->fd, magic + size, FILE_MAGIC_SIZE - size));
	     size += (size_t)got)
		if (got < 0)
			return error_errno(err, -errno, "cannot read %s", reel->name);
	return size ? 0 : error_set(err, -ENODATA, "%s is empty", reel->name);
}

static int open_format(struct reel *reel, const struct file_options *options, struct error *err)
{
	char magic[FILE_MAGIC_SIZE] = "";
	int rc = read_magic(reel, magic, err);

	if (rc < 0)
		return rc;
	if (recording_has_magic(magic)) {
		reel->span = options->span;
		return recording_open(&reel->recording, reel->fd, reel->name, reel->warnings, err);
	}
	if (!perf_data_has_magic(magic))
		return error_set(err, -EINVAL,
				 "%s is neither a numatop recording nor a perf.data file",
				 reel->name);
	reel->perf_options =
		(struct perf_data_options){ reel->name, options->interval_ns, options->span,
					    options->sample_needs, reel->warnings };
	return perf_data_open(&reel->perf_data, reel->fd, magic, &reel->perf_options, err);
}

static int find_first_frame(struct reel *reel, bool has_span, struct error *err)
{
	struct frame *first;
	int rc = read_any(reel, &first, err);

	if (rc < 0)
		return rc;
	if (first) {
		reel->origin_ns = reel->recording ? recording_start_ns(reel->recording)
						  : first->end_ns - first->interval_ns;
		reel->first = first;
		if (reel->recording && recording_can_seek(reel->recording))
			recording_pin_span(reel->recording, &reel->span);
		if (reel->span.from.kind && recording_can_seek(reel->recording))
			reel_seek(reel, reel->span.from);
		rc = reel_read(reel, &first, err);
	} else if (reel->recording || !has_span) {
		return error_set(err, -ENODATA, "%s holds no finished interval%s%s", reel->name,
				 reel->warnings->count ? "; " : "",
				 reel->warnings->count ? *reel->warnings->items : "");
	}
	reel->first = first;
	return rc
		       ?: first ? 0
				: error_set(err, -ENODATA,
					    "%s holds nothing between --from and --to", reel->name);
}

int reel_open(struct reel *reel, const struct file_options *options, struct strings *warnings,
	      struct error *err)
{
	bool is_stdin = !strcmp(options->path, "-");

	*reel = (struct reel){
		.name = is_stdin ? "standard input" : options->path,
		.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(options->path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
		.warnings = warnings,
	};
	if (reel->fd < 0)
		return error_errno(err, -errno, "cannot read %s", reel->name);
	if (isatty(reel->fd))
		return error_set(err, -EINVAL, "%s is a terminal, not a recording", reel->name);
	return open_format(reel, options, err)
		       ?: find_first_frame(reel, options->span.from.kind || options->span.to.kind,
					   err);
}

void reel_close(struct reel *reel)
{
	frame_free(reel->first);
	recording_close(reel->recording);
	perf_data_close(reel->perf_data);
	if (reel->fd >= 0)
		close(reel->fd);
}

static int copy_frames(struct reel *reel, FILE *copy, struct error *err)
{
	struct recording_writer writer = { 0 };
	struct frame *frame;
	int rc;

	while (!(rc = reel_read(reel, &frame, err)) && frame) {
		rc = recording_pack(&writer, frame, err);
		frame_free(frame);
		if (rc < 0)
			break;
		recording_write(&writer, copy);
	}
	recording_write_end(&writer, copy);
	recording_writer_free(&writer);
	return rc ?: fflush(copy) || ferror(copy) ? error_no_memory(err) : 0;
}

int reel_make_seekable(struct reel *reel, struct error *err)
{
	struct reel copy = { reel->name, .warnings = reel->warnings, .origin_ns = reel->origin_ns };
	FILE *stream;
	int rc;

	if (reel->recording && recording_can_seek(reel->recording))
		return 0;
	copy.fd = memfd_create("replay", MFD_CLOEXEC);
	stream = copy.fd < 0 ? NULL : fdopen(dup(copy.fd), "w");
	rc = stream ? copy_frames(reel, stream, err)
		    : error_errno(err, -errno, "cannot make a copy of %s", reel->name);
	if (stream)
		fclose(stream);
	reel_close(reel);
	*reel = copy;
	lseek(reel->fd, FILE_MAGIC_SIZE, SEEK_SET);
	return rc ?: recording_open(&reel->recording, reel->fd, reel->name, reel->warnings, err);
}
