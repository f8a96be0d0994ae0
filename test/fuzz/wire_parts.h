/* Writes the pieces of a recording's format by hand. These abort if memory runs out. */
#ifndef NUMATOP_TEST_WIRE_PARTS_H
#define NUMATOP_TEST_WIRE_PARTS_H
#include "base/bytes.h"
#include <string.h>

static inline void bytes_add(struct bytes *out, const void *bytes, size_t size)
{
	array_reserve(out, out->count + size + 1);
	if (size)
		memcpy(out->items + out->count, bytes, size);
	out->count += size;
}

static inline void wire_put_count(struct bytes *out, size_t count)
{
	for (; count > 0x7f; count >>= 7)
		bytes_add(out, &(uint8_t){ (uint8_t)(count | 0x80) }, 1);
	bytes_add(out, &(uint8_t){ (uint8_t)count }, 1);
}

/* A part is a length, and that many bytes. */
static inline void wire_put_part(struct bytes *out, const void *bytes, size_t size)
{
	wire_put_count(out, size);
	bytes_add(out, bytes, size);
}
#endif
