#include "input.h"

#include "base/memory.h"
#include "big_endian.h"
#include <errno.h>
#include <unistd.h>
#include <zstd_errors.h>

/* Room for the largest record, yet small enough to stay in the CPU's cache. */
#define BUFFER_BYTES (128 * KIB)

void input_open(struct input *input, int fd, uint64_t size, bool is_big_endian)
{
	*input = (struct input){ .fd = fd,
				 .unread = size,
				 .plain.bytes = emalloc(BUFFER_BYTES),
				 .is_big_endian = is_big_endian };
}

void input_close(struct input *input)
{
	free(input->plain.bytes);
	free(input->unpacked.bytes);
	ZSTD_freeDStream(input->unpacker);
}

static size_t held(const struct input_buffer *buffer)
{
	return buffer->end - buffer->at;
}

static void make_room(struct input_buffer *buffer)
{
	memmove(buffer->bytes, buffer->bytes + buffer->at, held(buffer));
	buffer->end = held(buffer);
	buffer->at = 0;
}

static void read_more(struct input *input)
{
	struct input_buffer *buffer = &input->plain;
	ssize_t size;

	make_room(buffer);
	size = read(input->fd, buffer->bytes + buffer->end,
		    MIN(BUFFER_BYTES - buffer->end, input->unread));
	/* Only a request to stop interrupts it, and then what has come is all there is. */
	if (size < 0 && errno != EINTR) {
		input->end = INPUT_FAILED;
		input->failure = -errno;
	} else if (size > 0) {
		buffer->end += (size_t)size;
		input->unread -= input->unread == UNTIL_THE_END ? 0 : (size_t)size;
	} else if (held(buffer) || held(&input->unpacked) ||
		   (input->unread && input->unread != UNTIL_THE_END)) {
		input->end = INPUT_CUT_SHORT;
	} else {
		input->end = INPUT_COMPLETE;
	}
}

/* All compressed records are one stream, so a record can begin in one and end in the next. */
static void unpack_more(struct input *input)
{
	struct input_buffer *buffer = &input->unpacked;
	ZSTD_outBuffer out;
	ZSTD_ErrorCode code;

	make_room(buffer);
	out = (ZSTD_outBuffer){ buffer->bytes, BUFFER_BYTES, buffer->end };
	code = ZSTD_getErrorCode(ZSTD_decompressStream(input->unpacker, &out, &input->packed));
	if (code == ZSTD_error_memory_allocation)
		out_of_memory();
	if (code)
		input->end = code == ZSTD_error_frameParameter_windowTooLarge ? INPUT_TOO_WIDE
									      : INPUT_DAMAGED;
	input->is_unpacking = input->packed.pos < input->packed.size || out.pos == out.size;
	buffer->end = out.pos;
}

struct scan input_body(const struct input *input, const uint8_t *record)
{
	struct perf_event_header header = record_header(record);

	return (struct scan){ record + sizeof(header), header.size - sizeof(header),
			      input->is_big_endian && header.type >= TOOL_ATTR };
}

static void begin_unpacking(struct input *input, const uint8_t *record)
{
	struct perf_event_header header = record_header(record);
	struct scan body = input_body(input, record);
	/* The second kind is padded, and so has a size of its own. */
	uint64_t size = header.type == TOOL_COMPRESSED2 ? scan_u64(&body) : body.left;

	input->packed = (ZSTD_inBuffer){ scan_take(&body, size), size };
	input->unpacker = input->unpacker ?: memory_check(ZSTD_createDStream());
	input->unpacked.bytes = input->unpacked.bytes ?: emalloc(BUFFER_BYTES);
	input->is_unpacking = true;
	if (body.overran)
		input->end = INPUT_DAMAGED;
}

static void swap_record(uint8_t *record)
{
	swap_record_header(record);
	if (record_header(record).type < TOOL_ATTR)
		swap_record_body(record);
}

/* NULL unless @buffer holds a whole record. */
static inline const uint8_t *take_record(struct input *input, struct input_buffer *buffer)
{
	uint8_t *record;
	uint16_t size;

	if (held(buffer) < sizeof(struct perf_event_header))
		return NULL;
	record = buffer->bytes + buffer->at;
	size = record_header(record).size;
	if (input->is_big_endian)
		size = bswap_16(size);
	if (size < sizeof(struct perf_event_header)) {
		input->end = INPUT_DAMAGED;
		return NULL;
	}
	if (size > held(buffer))
		return NULL;
	buffer->at += size;
	if (input->is_big_endian)
		swap_record(record);
	return record;
}

static bool is_compressed(const uint8_t *record)
{
	uint32_t type = record_header(record).type;

	return type == TOOL_COMPRESSED || type == TOOL_COMPRESSED2;
}

const uint8_t *input_next(struct input *input)
{
	while (input->end == INPUT_OPEN) {
		const uint8_t *record = take_record(input, &input->unpacked);

		if (record || input->end != INPUT_OPEN)
			return record;
		if (input->is_unpacking) {
			unpack_more(input);
			continue;
		}
		record = take_record(input, &input->plain);
		if (record && !is_compressed(record))
			return record;
		if (record)
			begin_unpacking(input, record);
		else if (input->end == INPUT_OPEN)
			read_more(input);
	}
	return NULL;
}

struct scan input_payload(struct input *input, uint64_t *size)
{
	struct input_buffer *buffer = &input->plain;
	struct scan part;

	/* perf never compresses a record that has a payload. */
	if (input->is_unpacking)
		input->end = INPUT_DAMAGED;
	else if (!held(buffer))
		read_more(input);
	if (input->end == INPUT_COMPLETE)
		input->end = INPUT_CUT_SHORT;
	part = (struct scan){ buffer->bytes + buffer->at, MIN(held(buffer), *size) };
	buffer->at += part.left;
	*size -= part.left;
	return part;
}
