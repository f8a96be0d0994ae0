/* A growable run of bytes, and numbers in it with the least significant byte first. */
#ifndef NUMATOP_BASE_BYTES_H
#define NUMATOP_BASE_BYTES_H
#include "base/array.h"
#include <stdint.h>

struct bytes {
	ARRAY_FIELDS(uint8_t);
};

static inline uint64_t little_endian_get(const uint8_t *at, size_t size)
{
	uint64_t number = 0;

	while (size--)
		number = number << 8 | at[size];
	return number;
}

static inline void little_endian_put(uint8_t *at, size_t size, uint64_t number)
{
	for (; size--; number >>= 8)
		*at++ = (uint8_t)number;
}
#endif
