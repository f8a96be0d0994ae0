#include "frame_file.h"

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
static __int128 time_of(const struct frame_file *frame_file, const struct frame *frame,
			struct moment moment)
{
	if (moment.kind == MOMENT_WALL)
		return (__int128)moment.ns - frame->end_unix_ns + frame->end_ns;
	return (__int128)moment.ns + frame_file->origin_ns;
}

static enum standing standing_of(const struct frame_file *frame_file, const struct frame *frame)
{
	const struct time_range *span = &frame_file->span;
	__int128 from = time_of(frame_file, frame, span->from),
		 to = time_of(frame_file, frame, span->to);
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
static void begin_span(struct frame_file *frame_file, const struct frame *frame)
{
	__int128 elapsed_ns =
		time_of(frame_file, frame, frame_file->span.from) - frame_file->origin_ns;

	if (frame_file->span.from.kind == MOMENT_WALL)
		frame_file->span.from =
			(struct moment){ MOMENT_ELAPSED, (uint64_t)MAX(elapsed_ns, 0) };
}

static int read_any(struct frame_file *frame_file, struct frame **frame, struct error *err)
{
	int rc;

	*frame = frame_file->first;
	frame_file->first = NULL;
	if (*frame)
		return 0;
	if (frame_file->recording)
		return recording_read(frame_file->recording, frame, err);
	rc = perf_data_next(frame_file->perf_data, frame, err);
	return MIN(rc, 0);
}

int frame_file_read(struct frame_file *frame_file, struct frame **frame, struct error *err)
{
	int rc;

	while (!(rc = read_any(frame_file, frame, err)) && *frame) {
		enum standing standing = standing_of(frame_file, *frame);

		if (standing == IN_SPAN) {
			begin_span(frame_file, *frame);
			break;
		}
		frame_free(*frame);
		*frame = NULL;
		if (standing == AFTER_SPAN)
			break;
	}
	return rc;
}

void frame_file_seek(struct frame_file *frame_file, struct moment moment)
{
	struct time_range rest = { moment };
	bool is_wall_time;

	recording_pin_span(frame_file->recording, &rest);
	is_wall_time = rest.from.kind == MOMENT_WALL;
	frame_free(frame_file->first);
	frame_file->first = NULL;
	recording_seek(frame_file->recording,
		       rest.from.ns + (is_wall_time ? 0 : frame_file->origin_ns), is_wall_time);
}

int frame_file_read_back(struct frame_file *frame_file, uint64_t end_ns, struct frame **frame,
			 struct error *err)
{
	*frame = NULL;
	/* Reading passes over a damaged interval, and then gives one that is not early enough. */
	for (uint64_t before_ns = end_ns;
	     (before_ns = recording_seek_back(frame_file->recording, before_ns));) {
		int rc = recording_read(frame_file->recording, frame, err);
		enum standing standing = *frame && (*frame)->end_ns < end_ns
						 ? standing_of(frame_file, *frame)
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

static int read_magic(const struct frame_file *frame_file, char magic[FILE_MAGIC_SIZE],
		      struct error *err)
{
	size_t size = 0;

	for (ssize_t got; size < FILE_MAGIC_SIZE &&
			  (got = read(frame_file->fd, magic + size, FILE_MAGIC_SIZE - size));
	     size += (size_t)got)
		if (got < 0)
			return error_errno(err, -errno, "cannot read %s", frame_file->name);
	return size ? 0 : error_set(err, -ENODATA, "%s is empty", frame_file->name);
}

static int open_format(struct frame_file *frame_file, const struct file_options *options,
		       struct error *err)
{
	char magic[FILE_MAGIC_SIZE] = "";
	int rc = read_magic(frame_file, magic, err);

	if (rc < 0)
		return rc;
	if (recording_has_magic(magic)) {
		frame_file->span = options->range;
		return recording_open(&frame_file->recording, frame_file->fd, frame_file->name,
				      frame_file->warnings, err);
	}
	if (!perf_data_has_magic(magic))
		return error_set(err, -EINVAL,
				 "%s is neither a numatop recording nor a perf.data file",
				 frame_file->name);
	frame_file->perf_options =
		(struct perf_data_options){ frame_file->name, options->interval_ns, options->range,
					    options->needs, frame_file->warnings };
	return perf_data_open(&frame_file->perf_data, frame_file->fd, magic,
			      &frame_file->perf_options, err);
}

static int find_first_frame(struct frame_file *frame_file, bool has_span, struct error *err)
{
	struct frame *first;
	int rc = read_any(frame_file, &first, err);

	if (rc < 0)
		return rc;
	if (first) {
		frame_file->origin_ns = frame_file->recording
						? recording_start_ns(frame_file->recording)
						: first->end_ns - first->interval_ns;
		frame_file->first = first;
		if (frame_file->recording && recording_can_seek(frame_file->recording))
			recording_pin_span(frame_file->recording, &frame_file->span);
		if (frame_file->span.from.kind && recording_can_seek(frame_file->recording))
			frame_file_seek(frame_file, frame_file->span.from);
		rc = frame_file_read(frame_file, &first, err);
	} else if (frame_file->recording || !has_span) {
		return error_set(err, -ENODATA, "%s holds no finished interval%s%s",
				 frame_file->name, frame_file->warnings->count ? "; " : "",
				 frame_file->warnings->count ? *frame_file->warnings->items : "");
	}
	frame_file->first = first;
	return rc
		       ?: first
			  ? 0
			  : error_set(err, -ENODATA, "%s holds nothing between --from and --to",
				      frame_file->name);
}

int frame_file_open(struct frame_file *frame_file, const struct file_options *options,
		    struct strings *warnings, struct error *err)
{
	bool is_stdin = !strcmp(options->path, "-");

	*frame_file = (struct frame_file){
		.name = is_stdin ? "standard input" : options->path,
		.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(options->path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
		.warnings = warnings,
	};
	if (frame_file->fd < 0)
		return error_errno(err, -errno, "cannot read %s", frame_file->name);
	if (isatty(frame_file->fd))
		return error_set(err, -EINVAL, "%s is a terminal, not a recording",
				 frame_file->name);
	return open_format(frame_file, options, err)
		       ?: find_first_frame(frame_file,
					   options->range.from.kind || options->range.to.kind, err);
}

void frame_file_close(struct frame_file *frame_file)
{
	frame_free(frame_file->first);
	recording_close(frame_file->recording);
	perf_data_close(frame_file->perf_data);
	if (frame_file->fd >= 0)
		close(frame_file->fd);
}

static int copy_frames(struct frame_file *frame_file, FILE *copy, struct error *err)
{
	struct recording_writer writer = { 0 };
	struct frame *frame;
	int rc;

	while (!(rc = frame_file_read(frame_file, &frame, err)) && frame) {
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

int frame_file_make_seekable(struct frame_file *frame_file, struct error *err)
{
	struct frame_file copy = { frame_file->name, .warnings = frame_file->warnings,
				   .origin_ns = frame_file->origin_ns };
	FILE *stream;
	int rc;

	if (frame_file->recording && recording_can_seek(frame_file->recording))
		return 0;
	copy.fd = memfd_create("replay", MFD_CLOEXEC);
	stream = copy.fd < 0 ? NULL : fdopen(dup(copy.fd), "w");
	rc = stream ? copy_frames(frame_file, stream, err)
		    : error_errno(err, -errno, "cannot make a copy of %s", frame_file->name);
	if (stream)
		fclose(stream);
	frame_file_close(frame_file);
	*frame_file = copy;
	lseek(frame_file->fd, FILE_MAGIC_SIZE, SEEK_SET);
	return rc
		       ?: recording_open(&frame_file->recording, frame_file->fd, frame_file->name,
					 frame_file->warnings, err);
}
