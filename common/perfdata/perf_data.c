/* Divides the records into intervals, which count from the first sample. */
#include "perfdata/perf_data.h"

#include "frames.h"

#define MAGIC "PERFILE2"
#define BIG_ENDIAN_MAGIC "2ELIFREP"
#define FIRST_VERSION_MAGIC "PERFFILE"
/* A longer run of empty intervals becomes one frame. */
#define MAX_EMPTY_FRAMES 16

struct perf_data {
	struct reader reader;
	struct frame_builder builder;
	uint64_t first_ns;	   /* of the first sample */
	uint64_t from_ns, to_ns;   /* the range, by the records' clock */
	uint64_t start_ns, end_ns; /* of the frame that is being filled */
	bool has_begun, has_given_frame, has_ended, has_read_all;
};

static bool is_magic(const char magic[FILE_MAGIC_SIZE], const char *text)
{
	return !memcmp(magic, text, FILE_MAGIC_SIZE);
}

bool perf_data_has_magic(const char magic[FILE_MAGIC_SIZE])
{
	return is_magic(magic, MAGIC) || is_magic(magic, BIG_ENDIAN_MAGIC) ||
	       is_magic(magic, FIRST_VERSION_MAGIC);
}

/* Also reads the first records, since in a pipe those describe the machine. */
static int begin_reading(struct reader *reader, int fd, struct error *err)
{
	const struct time_range *range = &reader->options.range;
	int rc = reader_open(reader, fd, err) ?: reader_advance(reader, err);

	if (!rc && !reader->environment.has_wall_clock && time_range_needs_clock(range))
		return error_set(err, -EINVAL,
				 "%s has no time of day, which `perf record -k monotonic` adds; "
				 "give the time since its start",
				 reader->options.name);
	return rc;
}

int perf_data_open(struct perf_data **out, int fd, const char magic[FILE_MAGIC_SIZE],
		   const struct perf_data_options *options, struct error *err)
{
	struct perf_data *file;
	int rc;

	if (is_magic(magic, FIRST_VERSION_MAGIC))
		return error_set(err, -ENOTSUP, "%s: the first version of perf.data cannot be read",
				 options->name);
	file = ecalloc(1, sizeof(*file));
	file->reader.options = *options;
	file->reader.is_big_endian = is_magic(magic, BIG_ENDIAN_MAGIC);
	file->builder.reader = &file->reader;
	rc = begin_reading(&file->reader, fd, err);
	if (rc < 0)
		perf_data_close(file);
	else
		*out = file;
	return rc;
}

void perf_data_close(struct perf_data *file)
{
	if (!file)
		return;
	builder_free(&file->builder);
	reader_close(&file->reader);
	free(file);
}

static uint64_t time_of(const struct perf_data *file, struct moment moment, uint64_t first_ns)
{
	uint64_t ns = MIN(moment.ns, END_OF_TIME);
	int64_t since_boot_ns = (int64_t)(ns - file->reader.environment.wall_offset_ns);

	return moment.kind == MOMENT_ELAPSED ? first_ns + ns : (uint64_t)MAX(since_boot_ns, 0);
}

static void begin_interval(struct perf_data *file, uint64_t start_ns)
{
	uint64_t interval_ns = MIN(file->reader.options.interval_ns, END_OF_TIME);

	file->start_ns = start_ns;
	file->end_ns = interval_ns ? MIN(start_ns + interval_ns, file->to_ns) : file->to_ns;
}

struct file_span perf_data_span(const struct perf_data *file)
{
	const struct environment *environment = &file->reader.environment;
	struct file_span span = { 0 };

	if (file->has_begun && environment->has_wall_clock)
		span.start_unix_ns = file->first_ns + environment->wall_offset_ns;
	if (file->has_read_all)
		span.length_ns = excess(file->builder.latest_ns, file->first_ns);
	return span;
}

static void begin_range(struct perf_data *file, uint64_t first_ns)
{
	struct time_range *range = &file->reader.options.range;

	file->has_begun = true;
	file->first_ns = first_ns;
	time_range_resolve(range, perf_data_span(file));
	file->from_ns = range->from.kind == MOMENT_NONE ? 0 : time_of(file, range->from, first_ns);
	file->to_ns =
		range->to.kind == MOMENT_NONE ? UINT64_MAX : time_of(file, range->to, first_ns);
	begin_interval(file, MAX(first_ns, file->from_ns));
}

/* The frame is empty, and the next sample is at @next_ns. */
static void cover_gap(struct perf_data *file, uint64_t next_ns)
{
	uint64_t interval_ns = file->end_ns - file->start_ns;
	uint64_t intervals = (next_ns - file->start_ns) / interval_ns;

	if (intervals > MAX_EMPTY_FRAMES)
		file->end_ns = file->start_ns + intervals * interval_ns;
}

/* Returns whether the frame has room for more. */
static bool take_next(struct perf_data *file, const struct queued *item)
{
	bool is_sample = item->raw->type == PERF_RECORD_SAMPLE;
	bool is_empty = !file->builder.samples;
	struct queue *queue = &file->reader.queue;

	if (!file->has_begun && is_sample)
		begin_range(file, item->time_ns);
	if (!file->has_begun) {
		queue_deliver(queue, 0, builder_add, &file->builder);
	} else if (item->time_ns < file->from_ns) {
		queue_deliver(queue, file->from_ns, builder_pass, &file->builder);
	} else if (item->time_ns >= file->to_ns) {
		file->has_ended = true;
		return false;
	} else if (item->time_ns < file->end_ns || (is_empty && !is_sample)) {
		queue_deliver(queue, file->end_ns, builder_add, &file->builder);
	} else {
		if (is_empty)
			cover_gap(file, item->time_ns);
		return false;
	}
	return true;
}

static int fill_frame(struct perf_data *file, struct error *err)
{
	int rc = 0;

	while (!rc && !file->builder.passed.what) {
		struct queued item;
		bool has_item = queue_peek(&file->reader.queue, &item);

		if (has_item && !take_next(file, &item))
			return 0;
		if (!has_item && file->reader.has_ended) {
			file->has_ended = file->has_read_all = true;
			file->end_ns = MAX(file->builder.latest_ns, file->start_ns) + 1;
			return 0;
		}
		if (!has_item)
			rc = reader_advance(&file->reader, err);
	}
	return rc ?: reader_refuse(&file->reader, file->builder.passed, err);
}

/* A file without samples gives one frame, to say so. An empty range or an empty end gives none. */
static bool is_worth_giving(struct perf_data *file)
{
	const struct time_range *range = &file->reader.options.range;

	if (!file->has_ended || !file->has_begun || file->builder.samples)
		return true;
	if (file->has_given_frame)
		return builder_new_losses(&file->builder);
	return range->from.kind == MOMENT_NONE && range->to.kind == MOMENT_NONE;
}

int perf_data_next(struct perf_data *file, struct frame **frame, struct error *err)
{
	const struct environment *environment = &file->reader.environment;
	int rc;

	if (file->has_ended)
		return SOURCE_ENDED;
	builder_begin(&file->builder);
	rc = fill_frame(file, err);
	if (!rc && !is_worth_giving(file))
		return SOURCE_ENDED;
	*frame = ecalloc(1, sizeof(**frame));
	rc = rc ?: builder_end(&file->builder, *frame, err);
	if (rc < 0) {
		frame_free(*frame);
		*frame = NULL;
		file->has_ended = true;
		return rc;
	}
	(*frame)->end_ns = file->end_ns;
	(*frame)->interval_ns = excess(file->end_ns, file->start_ns);
	if (environment->has_wall_clock && file->has_begun)
		(*frame)->end_unix_ns = file->end_ns + environment->wall_offset_ns;
	file->has_given_frame = true;
	begin_interval(file, file->end_ns);
	return 0;
}
