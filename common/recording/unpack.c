/* From the body of one interval to its frame. */
#include "format.h"

#include "recording/codec.h"
#include <zstd.h>
#include <zstd_errors.h>

int recording_unpack(struct bytes *plain, const uint8_t *packed, size_t size, struct frame **frame,
		     struct limit *passed)
{
	unsigned long long plain_size = ZSTD_getFrameContentSize(packed, size);
	size_t result;

	if (!plain_size || plain_size >= ZSTD_CONTENTSIZE_ERROR)
		return -EBADMSG;
	if (plain_size > MAX_INTERVAL_BYTES)
		return ZSTD_findFrameCompressedSize(packed, size) != size
			       ? -EBADMSG
			       : limit_passed(passed, MAX_INTERVAL_BYTES / MIB, "MiB");
	array_reserve(plain, plain_size);
	result = ZSTD_decompress(plain->items, plain_size, packed, size);
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		out_of_memory();
	if (result != plain_size)
		return -EBADMSG;
	return frame_decode(frame, plain->items, plain_size, passed);
}
