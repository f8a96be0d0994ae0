#include "recording_format.h"

#include "base/clock.h"
#include "frame/codec.h"
#include <sys/random.h>
#include <zstd.h>

static uint64_t marker_of(struct recording_writer *writer)
{
	if (!writer->marker && getrandom(&writer->marker, sizeof(writer->marker), 0) < 0)
		writer->marker = clock_ns(CLOCK_REALTIME);
	return writer->marker;
}

static void spell_head(uint8_t head[HEAD_BYTES], const uint64_t words[HEAD_CHECK])
{
	uint64_t check = 0;

	for (size_t i = 0; i < HEAD_CHECK; i++) {
		little_endian_put(head + i * WORD_SIZE, WORD_SIZE, words[i]);
		check ^= words[i];
	}
	little_endian_put(head + HEAD_CHECK * WORD_SIZE, WORD_SIZE, check);
}

int recording_pack(struct recording_writer *writer, const struct frame *frame, struct error *err)
{
	struct bytes *plain = &writer->plain, *packed = &writer->packed;
	size_t size;

	plain->count = packed->count = 0;
	writer->compressor = writer->compressor ?: ZSTD_createCCtx();
	if (!writer->compressor || frame_encode(plain, frame) < 0 ||
	    !array_reserve(packed, HEAD_BYTES + ZSTD_compressBound(plain->count)))
		return error_no_memory(err);
	if (ZSTD_compressBound(plain->count) > MOST_INTERVAL_BYTES)
		return error_set(err, -EFBIG,
				 "an interval is over the limit of %llu MiB; shorten --interval",
				 MOST_INTERVAL_BYTES / MIB);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
	size = ZSTD_compress2(writer->compressor, packed->items + HEAD_BYTES,
			      packed->capacity - HEAD_BYTES, plain->items, plain->count);
	if (ZSTD_isError(size))
		return error_set(err, -ENOMEM, "cannot compress an interval: %s",
				 ZSTD_getErrorName(size));
	spell_head(packed->items, (const uint64_t[]){ marker_of(writer), size, frame->end_ns,
						      frame->end_unix_ns });
	packed->count = HEAD_BYTES + size;
	return 0;
}

void recording_write_start(struct recording_writer *writer, FILE *out)
{
	uint8_t header[HEADER_SIZE] = RECORDING_MAGIC;

	little_endian_put(header + HEADER_VERSION * WORD_SIZE, WORD_SIZE, RECORDING_VERSION);
	little_endian_put(header + HEADER_MARKER * WORD_SIZE, WORD_SIZE, marker_of(writer));
	fwrite(header, sizeof(header), 1, out);
}

void recording_write_packed(const struct recording_writer *writer, FILE *out)
{
	fwrite(writer->packed.items, writer->packed.count, 1, out);
}

void recording_write_end(const struct recording_writer *writer, FILE *out)
{
	uint8_t head[HEAD_BYTES];

	spell_head(head, (const uint64_t[HEAD_CHECK]){ writer->marker });
	fwrite(head, sizeof(head), 1, out);
}

void recording_writer_free(struct recording_writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	array_free(&writer->plain);
	array_free(&writer->packed);
}
