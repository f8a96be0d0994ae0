/* What perf adds to the kernel's records, and a way to read its unaligned structures. */
#ifndef NUMATOP_PERFDATA_FORMAT_H
#define NUMATOP_PERFDATA_FORMAT_H
#include "base/limits.h"
#include <byteswap.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <string.h>

enum tool_record {
	TOOL_ATTR = 64, /* the lowest: all below are the kernel's */
	TOOL_TRACING_DATA = 66,
	TOOL_BUILD_ID = 67,
	TOOL_FINISHED_ROUND = 68,
	TOOL_AUXTRACE_INFO = 70,
	TOOL_AUXTRACE = 71,
	TOOL_TIME_CONV = 79,
	TOOL_FEATURE = 80,
	TOOL_COMPRESSED = 81,
	TOOL_COMPRESSED2 = 83,
};

enum header_feature {
	HEADER_BUILD_ID = 2,
	HEADER_HOST_NAME = 3,
	HEADER_KERNEL = 4,
	HEADER_ARCH = 6,
	HEADER_CPU_COUNT = 7,
	HEADER_CPU_NAME = 8,
	HEADER_CPU_ID = 9,
	HEADER_CPU_TOPOLOGY = 13,
	HEADER_NUMA_TOPOLOGY = 14,
	HEADER_PMU_MAPPINGS = 16,
	HEADER_MEMORY_TOPOLOGY = 22,
	HEADER_DIRECTORY = 24,
	HEADER_CLOCK_DATA = 29,
};

/* The limits that docs/limits.md states. */
#define MAX_EVENTS 4096
#define MAX_EVENT_IDS (1 << 20)
#define MAX_ATTR_BYTES 4096
#define MAX_FEATURE_BYTES (128 * MIB)
#define MAX_MEMORY_BLOCKS (1 << 21)
#define MAX_MAPPED_FILES (1 << 20)

#define MAX_WINDOW_BYTES (128 * MIB) /* zstd's own default */
#define MAX_PATH_BYTES 4096

/* No clock gets here, and sums of times below it cannot overflow. */
#define END_OF_TIME (1ULL << 62)

/* Bytes that are yet to be read. Reading past the end gives zeros and is remembered. */
struct scan {
	const uint8_t *at;
	size_t left;
	bool is_big_endian, overran;
};

/* NULL if there are not that many. */
static inline const uint8_t *scan_take(struct scan *bytes, uint64_t size)
{
	const uint8_t *start = bytes->at;

	bytes->overran |= size > bytes->left;
	if (bytes->overran)
		return NULL;
	bytes->at += size;
	bytes->left -= size;
	return start;
}

/* A number of 1 to 8 bytes. */
static inline uint64_t scan_number(struct scan *bytes, size_t size)
{
	const uint8_t *start = scan_take(bytes, size);
	uint64_t number = 0;

	if (start)
		memcpy(&number, start, size);
	return bytes->is_big_endian ? bswap_64(number) >> (64 - 8 * size) : number;
}

static inline uint32_t scan_u32(struct scan *bytes)
{
	return (uint32_t)scan_number(bytes, sizeof(uint32_t));
}

static inline uint64_t scan_u64(struct scan *bytes)
{
	return scan_number(bytes, sizeof(uint64_t));
}

/* A text with its NUL in a field of @size bytes. */
static inline const char *scan_text(struct scan *bytes, size_t size)
{
	const uint8_t *start = scan_take(bytes, size);

	bytes->overran |= !start || !memchr(start, '\0', size);
	return bytes->overran ? "" : (const char *)start;
}

/* The same, after the size of its field. */
static inline const char *scan_string(struct scan *bytes)
{
	return scan_text(bytes, scan_u32(bytes));
}
#endif
