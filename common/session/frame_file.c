#include "frame_file.h"

#include "base/clock.h"
#include "base/util.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Intervals end a little off the round times that people give, so a sliver of one is not enough. */
#define SLIVER_DIVISOR 10

enum standing {
	BEFORE_RANGE,
	IN_RANGE,
	AFTER_RANGE
};

/* By the clock of @frame's end_ns. */
static __int128 time_of(const struct frame_file *file, const struct frame *frame,
			struct moment moment)
{
	if (moment.kind == MOMENT_WALL)
		return (__int128)moment.ns - frame->end_unix_ns + frame->end_ns;
	return (__int128)moment.ns + file->origin_ns;
}

static enum standing standing_of(const struct frame_file *file, const struct frame *frame)
{
	const struct time_range *range = &file->range;
	__int128 from = time_of(file, frame, range->from), to = time_of(file, frame, range->to);
	__int128 length = frame->interval_ns;

	if (range->from.kind && range->to.kind)
		length = MIN(length, to - from);
	if (range->from.kind && frame->end_ns <= from + length / SLIVER_DIVISOR)
		return BEFORE_RANGE;
	if (range->to.kind && frame->end_ns - frame->interval_ns >= to - length / SLIVER_DIVISOR)
		return AFTER_RANGE;
	return IN_RANGE;
}

/* A range has no holes, even if the wall clock is set back inside it. */
static void begin_range(struct frame_file *file, const struct frame *frame)
{
	__int128 elapsed_ns = time_of(file, frame, file->range.from) - file->origin_ns;

	if (file->range.from.kind == MOMENT_WALL)
		file->range.from = (struct moment){ MOMENT_ELAPSED, (uint64_t)MAX(elapsed_ns, 0) };
}

static int read_any(struct frame_file *file, struct frame **frame, struct error *err)
{
	int rc;

	*frame = file->first;
	file->first = NULL;
	if (*frame)
		return 0;
	if (file->recording)
		return recording_read(file->recording, frame, err);
	rc = perf_data_next(file->perf_data, frame, err);
	return MIN(rc, 0);
}

int frame_file_read(struct frame_file *file, struct frame **frame, struct error *err)
{
	int rc;

	while (!(rc = read_any(file, frame, err)) && *frame) {
		enum standing standing = standing_of(file, *frame);

		file->read_ns = (*frame)->end_ns;
		if (standing == IN_RANGE) {
			begin_range(file, *frame);
			break;
		}
		frame_free(*frame);
		*frame = NULL;
		if (standing == AFTER_RANGE)
			return 0;
	}
	file->has_read_all = !*frame;
	return rc;
}

void frame_file_seek(struct frame_file *file, struct moment moment)
{
	struct time_range rest = { moment };
	bool is_wall_time;

	recording_pin_range(file->recording, &rest);
	is_wall_time = rest.from.kind == MOMENT_WALL;
	frame_free(file->first);
	file->first = NULL;
	recording_seek(file->recording, rest.from.ns + (is_wall_time ? 0 : file->origin_ns),
		       is_wall_time);
}

int frame_file_read_back(struct frame_file *file, uint64_t end_ns, struct frame **frame,
			 struct error *err)
{
	*frame = NULL;
	/* Reading passes over a damaged interval, and then gives one that is not early enough. */
	for (uint64_t before_ns = end_ns;
	     (before_ns = recording_seek_back(file->recording, before_ns));) {
		int rc = recording_read(file->recording, frame, err);
		enum standing standing = *frame && (*frame)->end_ns < end_ns
						 ? standing_of(file, *frame)
						 : AFTER_RANGE;

		if (rc < 0 || standing == IN_RANGE)
			return rc;
		frame_free(*frame);
		*frame = NULL;
		if (standing == BEFORE_RANGE)
			break;
	}
	return 0;
}

static int read_magic(const struct frame_file *file, char magic[FILE_MAGIC_SIZE], struct error *err)
{
	size_t size = 0;

	for (ssize_t got;
	     size < FILE_MAGIC_SIZE && (got = read(file->fd, magic + size, FILE_MAGIC_SIZE - size));
	     size += (size_t)got)
		if (got < 0)
			return error_errno(err, -errno, "cannot read %s", file->name);
	return size ? 0 : error_set(err, -ENODATA, "%s is empty", file->name);
}

static int open_format(struct frame_file *file, const struct file_options *options,
		       struct error *err)
{
	char magic[FILE_MAGIC_SIZE] = "";
	int rc = read_magic(file, magic, err);

	if (rc < 0)
		return rc;
	if (recording_has_magic(magic)) {
		file->range = options->range;
		return recording_open(&file->recording, file->fd, file->name, file->warnings, err);
	}
	if (!perf_data_has_magic(magic))
		return error_set(err, -EINVAL,
				 "%s is neither a numatop recording nor a perf.data file",
				 file->name);
	file->perf_options = (struct perf_data_options){ file->name,	      options->interval_ns,
							 options->range,      options->needs,
							 file->warnings,      !options->is_played,
							 options->is_stopped, file->is_directory,
							 file->directory_fd };
	return perf_data_open(&file->perf_data, file->fd, magic, &file->perf_options, err);
}

static uint64_t length_of(struct frame_file *file)
{
	if (recording_can_seek(file->recording))
		return excess(recording_end_ns(file->recording), file->origin_ns);
	return file->has_read_all ? excess(file->read_ns, file->origin_ns) : 0;
}

static int refuse_empty_range(const char *name, struct file_span span, struct error *err)
{
	char start[TIME_TEXT_SIZE], end[TIME_TEXT_SIZE], covers[3 * TIME_TEXT_SIZE] = "";

	format_local_time(start, "%F %T %Z", span.start_unix_ns);
	format_local_time(end, "%F %T %Z", span.start_unix_ns + span.length_ns);
	if (*start && span.length_ns)
		snprintf(covers, sizeof(covers), "; it covers %.1f s, from %s to %s",
			 seconds_of(span.length_ns), start, end);
	else if (*start)
		snprintf(covers, sizeof(covers), "; it begins at %s", start);
	else if (span.length_ns)
		snprintf(covers, sizeof(covers), "; it covers %.1f s", seconds_of(span.length_ns));
	return error_set(err, -ENODATA, "%s holds nothing between --from and --to%s", name, covers);
}

/* A recording's first frame is at hand, and may be before the range. */
static int enter_range(struct frame_file *file, struct error *err)
{
	struct frame *first = file->first;
	struct file_span span = { excess(first->end_unix_ns, first->end_ns - file->origin_ns) };
	int rc;

	if (!first->end_unix_ns && time_range_needs_clock(&file->range))
		return error_set(err, -EINVAL,
				 "%s has no time of day; give the time since its start",
				 file->name);
	if (time_range_needs_clock(&file->range))
		span.length_ns = length_of(file);
	time_range_resolve(&file->range, span);
	if (recording_can_seek(file->recording))
		recording_pin_range(file->recording, &file->range);
	if (file->range.from.kind && recording_can_seek(file->recording))
		frame_file_seek(file, file->range.from);
	rc = frame_file_read(file, &first, err);
	file->first = first;
	if (rc || first)
		return rc;
	span.length_ns = length_of(file);
	return refuse_empty_range(file->name, span, err);
}

static int find_first_frame(struct frame_file *file, bool has_range, struct error *err)
{
	const struct strings *warnings = file->warnings;
	struct frame *first;
	int rc = read_any(file, &first, err);

	if (rc < 0)
		return rc;
	if (!first && file->perf_data && has_range)
		return refuse_empty_range(file->name, perf_data_span(file->perf_data), err);
	if (!first)
		return error_set(err, -ENODATA, "%s holds no finished interval%s%s", file->name,
				 warnings->count ? "; " : "",
				 warnings->count ? *warnings->items : "");
	file->first = first;
	file->origin_ns = file->recording ? recording_start_ns(file->recording)
					  : first->end_ns - first->interval_ns;
	return file->recording ? enter_range(file, err) : 0;
}

static int enter_if_directory(struct frame_file *file, struct error *err)
{
	struct stat status;

	if (fstat(file->fd, &status) || !S_ISDIR(status.st_mode))
		return 0;
	file->is_directory = true;
	file->directory_fd = file->fd;
	file->fd = openat(file->directory_fd, "data", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (file->fd >= 0)
		return 0;
	if (errno == ENOENT)
		return error_set(err, -EISDIR,
				 "%s is a directory, and not one of `perf record --threads`",
				 file->name);
	return error_errno(err, -errno, "cannot read %s/data", file->name);
}

int frame_file_open(struct frame_file *file, const struct file_options *options,
		    struct strings *warnings, struct error *err)
{
	bool is_stdin = !strcmp(options->path, "-");
	bool has_range = options->range.from.kind || options->range.to.kind;

	*file = (struct frame_file){
		.name = is_stdin ? "standard input" : options->path,
		.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(options->path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
		.warnings = warnings,
	};
	if (file->fd < 0)
		return error_errno(err, -errno, "cannot read %s", file->name);
	if (isatty(file->fd))
		return error_set(err, -EINVAL, "%s is a terminal, not a recording", file->name);
	return enter_if_directory(file, err) ?: open_format(file, options, err) ?: find_first_frame(file, has_range, err);
}

void frame_file_clone(struct frame_file *clone, const struct frame_file *file,
		      struct strings *warnings)
{
	*clone = (struct frame_file){ file->name,
				      .fd = -1,
				      .range = file->range,
				      .warnings = warnings,
				      .recording = recording_clone(file->recording, warnings),
				      .origin_ns = file->origin_ns };
	if (clone->range.from.kind)
		frame_file_seek(clone, clone->range.from);
}

void frame_file_close(struct frame_file *file)
{
	frame_free(file->first);
	recording_close(file->recording);
	perf_data_close(file->perf_data);
	if (file->fd >= 0)
		close(file->fd);
	if (file->is_directory)
		close(file->directory_fd);
}

static int copy_frames(struct frame_file *file, FILE *copy, struct error *err)
{
	struct recording_writer writer = { 0 };
	struct frame *frame;
	int rc;

	while (!(rc = frame_file_read(file, &frame, err)) && frame) {
		rc = recording_pack(&writer, frame, err);
		frame_free(frame);
		if (rc < 0)
			break;
		recording_write(&writer, copy);
	}
	recording_write_end(&writer, copy);
	recording_writer_free(&writer);
	/* The copy is a file in memory. */
	if (!rc && (fflush(copy) || ferror(copy)))
		out_of_memory();
	return rc;
}

int frame_file_make_seekable(struct frame_file *file, struct error *err)
{
	struct frame_file copy = { file->name, .warnings = file->warnings,
				   .origin_ns = file->origin_ns };
	FILE *stream;
	int rc;

	if (file->recording && recording_can_seek(file->recording))
		return 0;
	copy.fd = memfd_create("replay", MFD_CLOEXEC);
	stream = copy.fd < 0 ? NULL : fdopen(dup(copy.fd), "w");
	rc = stream ? copy_frames(file, stream, err)
		    : error_errno(err, -errno, "cannot make a copy of %s", file->name);
	if (stream)
		fclose(stream);
	frame_file_close(file);
	*file = copy;
	lseek(file->fd, FILE_MAGIC_SIZE, SEEK_SET);
	return rc ?: recording_open(&file->recording, file->fd, file->name, file->warnings, err);
}
