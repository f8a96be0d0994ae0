#include "big_endian.h"

#include "base/util.h"
#include "perf/record.h"
#include <byteswap.h>
#include <stddef.h>

#define WORD sizeof(uint64_t)

/* The words before a record's name, and where a mapping's build id is. */
enum {
	COMM_WORDS = 1,
	MMAP_WORDS = 4,
	BUILD_ID_WORDS = 3,
	MMAP2_WORDS = MMAP_WORDS + BUILD_ID_WORDS + 1,
};

void swap_words(void *bytes, size_t size)
{
	for (uint8_t *at = bytes; size >= WORD; at += WORD, size -= WORD) {
		uint64_t word;

		memcpy(&word, at, WORD);
		word = bswap_64(word);
		memcpy(at, &word, WORD);
	}
}

void swap_record_header(uint8_t *record)
{
	struct perf_event_header header = record_header(record);

	header = (struct perf_event_header){ bswap_32(header.type), bswap_16(header.misc),
					     bswap_16(header.size) };
	memcpy(record, &header, sizeof(header));
}

/* 0 if it has none. */
static size_t words_before_name(uint32_t type)
{
	if (type == PERF_RECORD_COMM)
		return COMM_WORDS;
	if (type == PERF_RECORD_MMAP)
		return MMAP_WORDS;
	return type == PERF_RECORD_MMAP2 ? MMAP2_WORDS : 0;
}

/* All is swapped as words, and then the name and the build id, which are bytes, are put back. */
void swap_record_body(uint8_t *record)
{
	struct perf_event_header header = record_header(record);
	size_t words = header.size / WORD - 1, name = words_before_name(header.type);
	uint8_t *body = record + sizeof(header);

	swap_words(body, words * WORD);
	for (size_t word = name; name && word < words; word++) {
		swap_words(body + word * WORD, WORD);
		if (memchr(body + word * WORD, '\0', WORD))
			break;
	}
	if (header.type == PERF_RECORD_MMAP2 && header.misc & MISC_MMAP_BUILD_ID &&
	    words >= MMAP2_WORDS)
		swap_words(body + MMAP_WORDS * WORD, BUILD_ID_WORDS * WORD);
}

static uint8_t reverse_bits(uint8_t byte)
{
	uint8_t reversed = 0;

	for (int bit = 0; bit < 8; bit++)
		reversed |= (uint8_t)((byte >> bit & 1) << (7 - bit));
	return reversed;
}

void swap_attr(struct perf_event_attr *attr)
{
	__u64 *words[] = { &attr->config,	    &attr->config1,
			   &attr->sample_period,    &attr->sample_type,
			   &attr->read_format,	    &attr->branch_sample_type,
			   &attr->sample_regs_user, &attr->sample_regs_intr };
	/* Bit fields fill each byte from the other end. */
	uint8_t *flags = (uint8_t *)attr + offsetof(struct perf_event_attr, read_format) + WORD;

	attr->type = bswap_32(attr->type);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		*words[i] = bswap_64(*words[i]);
	for (size_t i = 0; i < WORD; i++)
		flags[i] = reverse_bits(flags[i]);
}
