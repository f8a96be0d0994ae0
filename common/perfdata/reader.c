#include "reader.h"

#include "big_endian.h"
#include "header.h"

/* Two rounds must fit, and perf's ring for a CPU has 512 KiB unless it is told otherwise. */
#define QUEUE_BYTES_PER_CPU (MIB + MIB / 4)
#define MIN_QUEUE_BYTES (16 * MIB)
#define TRACE_QUEUE_BYTES (128 * MIB)
#define MAX_QUEUE_BYTES (256 * MIB)

void reader_warn(const struct reader *reader, const char *text)
{
	if (reader->options.warnings)
		strings_add(reader->options.warnings, "%s: %s", reader->options.name, text);
}

void reader_warn_of_limit(const struct reader *reader, struct limit passed, const char *result)
{
	if (reader->options.warnings && passed.what)
		strings_add(reader->options.warnings, "%s: it has " LIMIT_FORMAT ", so %s",
			    reader->options.name, passed.max, passed.what, result);
}

int reader_refuse(const struct reader *reader, struct limit passed, struct error *err)
{
	return error_set(err, -E2BIG, "%s: it has " LIMIT_FORMAT, reader->options.name, passed.max,
			 passed.what);
}

/* Gives the error for @rc, which is 0, or -E2BIG for the limit @passed. */
static int explain(const struct reader *reader, int rc, const struct limit *passed,
		   struct error *err)
{
	return rc < 0 ? reader_refuse(reader, *passed, err) : 0;
}

static void size_queue(struct reader *reader)
{
	size_t min = reader->traces.is_spe ? TRACE_QUEUE_BYTES : MIN_QUEUE_BYTES;

	reader->queue.limit_bytes =
		CLAMP(reader->environment.cpu_count * QUEUE_BYTES_PER_CPU, min, MAX_QUEUE_BYTES);
}

bool reader_wants_feature(const struct reader *reader, uint64_t feature)
{
	return feature == HEADER_BUILD_ID || environment_wants(&reader->environment, feature);
}

int reader_take_feature(struct reader *reader, enum header_feature feature, struct scan bytes,
			struct error *err)
{
	int rc = feature == HEADER_BUILD_ID
			 ? names_take_build_ids(&reader->names, &bytes)
			 : environment_take(&reader->environment, feature, &bytes);

	size_queue(reader);
	if (rc != -EBADMSG)
		return explain(reader, rc, &reader->environment.passed, err);
	reader_warn(reader,
		    "a damaged part of its header was left out, so nodes or names may be missing");
	return 0;
}

int reader_take_event(struct reader *reader, struct scan attr, struct scan ids, struct error *err)
{
	return explain(reader, events_add(&reader->events, attr, ids), &reader->events.passed, err);
}

int reader_open(struct reader *reader, int fd, struct error *err)
{
	uint64_t data_size;
	int rc;

	environment_init(&reader->environment);
	reader->names.waits_for_downloads = reader->options.waits_for_downloads;
	size_queue(reader);
	rc = header_read(reader, &fd, &data_size, err);
	if (rc < 0)
		return rc;
	parts_add_first(&reader->parts, fd, data_size, reader->is_big_endian);
	if (!reader->has_parts)
		return 0;
	return parts_add_directory(&reader->parts, reader->options.directory_fd,
				   reader->options.name, err);
}

void reader_close(struct reader *reader)
{
	queue_free(&reader->queue);
	traces_free(&reader->traces);
	names_free(&reader->names);
	events_free(&reader->events);
	environment_free(&reader->environment);
	parts_free(&reader->parts);
	if (reader->spool)
		fclose(reader->spool);
}

/* The attributes, which hold their own size, and then the event's ids. */
static int take_attr(struct reader *reader, struct scan body, struct error *err)
{
	struct scan start = body, attr = { .is_big_endian = body.is_big_endian };

	scan_u32(&start);
	attr.left = scan_u32(&start) ?: PERF_ATTR_SIZE_VER0;
	attr.at = scan_take(&body, attr.left);
	if (!attr.at || attr.left < PERF_ATTR_SIZE_VER0)
		return error_set(err, -EBADMSG, "%s: the description of an event is damaged",
				 reader->options.name);
	return reader_take_event(reader, attr, body, err);
}

/*
 * In a round, perf empties each ring once. So whatever happened by the last record of one round
 * has been written by the end of the next. That does not hold for a trace, which the kernel gives
 * up only when much of it has gathered, or for a directory, whose other files have no rounds.
 */
static void end_round(struct reader *reader)
{
	if (!reader->traces.is_spe && !reader->options.is_directory)
		reader->queue.horizon_ns = reader->round_latest_ns;
	reader->round_latest_ns = reader->latest_ns;
}

static int begin_trace(struct reader *reader, struct scan body, struct error *err)
{
	enum spe_sources sources = platform_find(&reader->environment.cpu)->spe_sources;

	reader->chunk_left = scan_u64(&body);
	reader->chunk = (struct trace_chunk){ .traces = &reader->traces,
					      .queue = &reader->queue,
					      .untimed_ns = reader->latest_ns };
	return explain(reader, trace_chunk_begin(&reader->chunk, body, sources),
		       &reader->traces.passed, err);
}

/* It is laid out as in the header's list, where even its own header is in the file's byte order. */
static int take_build_id(struct reader *reader, const uint8_t *record, struct error *err)
{
	size_t size = record_header(record).size;
	uint8_t *copy = memcpy(emalloc(size), record, size);
	int rc;

	if (reader->is_big_endian)
		swap_record_header(copy);
	rc = reader_take_feature(reader, HEADER_BUILD_ID,
				 (struct scan){ copy, size, reader->is_big_endian }, err);
	free(copy);
	return rc;
}

static int take_tool_record(struct reader *reader, const uint8_t *record, struct error *err)
{
	struct scan body = input_body(parts_input(&reader->parts), record);
	uint64_t feature;

	switch (record_header(record).type) {
	case TOOL_ATTR:
		return take_attr(reader, body, err);
	case TOOL_FEATURE:
		feature = scan_u64(&body);
		if (!reader_wants_feature(reader, feature))
			return 0;
		return reader_take_feature(reader, (enum header_feature)feature, body, err);
	case TOOL_BUILD_ID:
		return take_build_id(reader, record, err);
	case TOOL_AUXTRACE:
		return begin_trace(reader, body, err);
	case TOOL_TRACING_DATA:
		reader->chunk = (struct trace_chunk){ 0 };
		reader->chunk_left = scan_u32(&body);
		return 0;
	case TOOL_AUXTRACE_INFO:
		traces_take_info(&reader->traces, body);
		size_queue(reader);
		return 0;
	case TOOL_TIME_CONV:
		traces_take_clock(&reader->traces, body);
		return 0;
	case TOOL_FINISHED_ROUND:
		end_round(reader);
		return 0;
	default:
		return 0;
	}
}

static bool is_of_use(const struct reader *reader, struct perf_event_header header)
{
	int mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
		return true;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	case PERF_RECORD_AUX:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return reader->traces.is_spe;
	default:
		return false;
	}
}

static void take_if_kernel(struct reader *reader, const uint8_t *record)
{
	struct perf_event_header header = record_header(record);

	if ((header.type == PERF_RECORD_MMAP || header.type == PERF_RECORD_MMAP2) &&
	    (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		names_take_kernel(&reader->names, input_body(parts_input(&reader->parts), record),
				  header.type == PERF_RECORD_MMAP2, header.misc);
}

static void queue_record(struct reader *reader, const uint8_t *record)
{
	/* A record without a time stays behind all that came before it in the file. */
	uint64_t time_ns = reader->latest_ns;
	const struct recorded_event *event = events_identify(&reader->events, record, &time_ns);

	if (!event) {
		reader_warn(reader, "records of an event that it does not describe were left out");
		return;
	}
	reader->latest_ns = MAX(reader->latest_ns, time_ns);
	queue_add(&reader->queue, record, event->number, time_ns);
	if (reader->parts.count > 1)
		parts_advance(&reader->parts, time_ns);
}

static void end_reading(struct reader *reader)
{
	reader->has_ended = true;
	reader->queue.horizon_ns = UINT64_MAX;
}

static int judge_end(struct reader *reader, const struct input *input, struct error *err)
{
	if (input->end == INPUT_FAILED)
		return error_errno(err, input->failure, "cannot read %s", reader->options.name);
	if (!reader->events.count)
		return error_set(err, -EBADMSG,
				 "%s: the perf.data ends before it describes an event",
				 reader->options.name);
	if (input->end == INPUT_TOO_WIDE)
		return reader_refuse(
			reader, (struct limit){ MAX_WINDOW_BYTES / MIB, "MiB in a zstd window" },
			err);
	if (input->end == INPUT_DAMAGED)
		reader_warn(reader, "a record is damaged, so all that follows it was left out");
	else if (input->end == INPUT_CUT_SHORT && !reader->is_unfinished)
		reader_warn(reader, "it is cut short, so its last records are missing");
	return 0;
}

static int end_part(struct reader *reader, struct error *err)
{
	int rc = judge_end(reader, parts_input(&reader->parts), err);

	parts_drop(&reader->parts);
	reader->chunk_left = 0;
	if (rc < 0 || !reader->parts.count)
		end_reading(reader);
	return rc;
}

static int read_one(struct reader *reader, struct error *err)
{
	struct input *input = parts_input(&reader->parts);
	const uint8_t *record;

	if (input->end != INPUT_OPEN)
		return end_part(reader, err);
	if (reader->chunk_left) {
		trace_chunk_decode(&reader->chunk, input_payload(input, &reader->chunk_left));
		return 0;
	}
	record = input_next(input);
	if (!record)
		return 0;
	if (record_header(record).type >= TOOL_ATTR)
		return take_tool_record(reader, record, err);
	if (is_of_use(reader, record_header(record)))
		queue_record(reader, record);
	else
		take_if_kernel(reader, record);
	return 0;
}

static int read_round(struct reader *reader, struct error *err)
{
	uint64_t horizon_ns = reader->queue.horizon_ns;
	int rc;

	if (reader->events.count && reader->options.is_stopped && reader->options.is_stopped()) {
		reader_warn(reader, "a signal ended the reading, so the rest of it is left out");
		end_reading(reader);
		return 0;
	}
	do
		rc = read_one(reader, err);
	while (!rc && !reader->has_ended && reader->queue.horizon_ns == horizon_ns &&
	       !queue_is_full(&reader->queue));
	return rc;
}

int reader_advance(struct reader *reader, struct error *err)
{
	int rc = read_round(reader, err);

	/* In a pipe, the features come before the kernel's records. */
	if (!reader->environment.platform)
		environment_settle(&reader->environment);
	events_classify(&reader->events, &reader->environment);
	return rc;
}
