#include "format.h"

#include "base/clock.h"
#include "recording/codec.h"
#include <sys/random.h>
#include <zstd.h>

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
	struct limit passed;
	size_t size;
	int rc;

	plain->count = packed->count = 0;
	writer->compressor = writer->compressor ?: memory_check(ZSTD_createCCtx());
	rc = frame_encode(plain, frame, &passed);
	if (rc == -E2BIG)
		return error_set(err, rc, "an interval has " LIMIT_FORMAT, passed.max, passed.what);
	array_reserve(packed, HEAD_BYTES + ZSTD_compressBound(plain->count));
	if (ZSTD_compressBound(plain->count) > MAX_INTERVAL_BYTES)
		return error_set(err, -EFBIG,
				 "an interval is over the limit of %llu MiB; shorten --interval",
				 MAX_INTERVAL_BYTES / MIB);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
	size = ZSTD_compress2(writer->compressor, packed->items + HEAD_BYTES,
			      packed->capacity - HEAD_BYTES, plain->items, plain->count);
	/* With room for the worst case, it can fail for nothing else. */
	if (ZSTD_isError(size))
		out_of_memory();
	packed->count = HEAD_BYTES + size;
	writer->start_ns = frame->end_ns - frame->interval_ns;
	writer->end_ns = frame->end_ns;
	writer->end_unix_ns = frame->end_unix_ns;
	return 0;
}

static void write_header(struct recording_writer *writer, FILE *out)
{
	uint8_t header[HEADER_SIZE] = RECORDING_MAGIC;

	if (getrandom(&writer->marker, sizeof(writer->marker), 0) < 0 || !writer->marker)
		writer->marker = clock_ns(CLOCK_REALTIME);
	little_endian_put(header + HEADER_VERSION * WORD_SIZE, WORD_SIZE, RECORDING_VERSION);
	little_endian_put(header + HEADER_MARKER * WORD_SIZE, WORD_SIZE, writer->marker);
	little_endian_put(header + HEADER_START_NS * WORD_SIZE, WORD_SIZE, writer->start_ns);
	fwrite(header, sizeof(header), 1, out);
}

void recording_write(struct recording_writer *writer, FILE *out)
{
	if (!writer->marker)
		write_header(writer, out);
	spell_head(writer->packed.items,
		   (const uint64_t[]){ writer->marker, writer->packed.count - HEAD_BYTES,
				       writer->end_ns, writer->end_unix_ns });
	fwrite(writer->packed.items, writer->packed.count, 1, out);
}

void recording_write_end(struct recording_writer *writer, FILE *out)
{
	uint8_t head[HEAD_BYTES];

	spell_head(head, (const uint64_t[HEAD_CHECK]){ writer->marker });
	if (writer->marker)
		fwrite(head, sizeof(head), 1, out);
	writer->marker = 0;
}

void recording_writer_free(struct recording_writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	array_free(&writer->plain);
	array_free(&writer->packed);
}
