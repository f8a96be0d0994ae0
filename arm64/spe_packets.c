#include "platform/spe.h"

#include "base/bytes.h"
#include "base/util.h"
#include <string.h>

enum {
	PADDING = 0x00,
	END = 0x01,
	TIME_STAMP = 0x71
};
enum {
	ADDRESS_PC = 0,
	ADDRESS_DATA = 2,
	ADDRESS_PHYSICAL = 3
};
enum {
	COUNTER_TOTAL_LATENCY = 0
};
enum {
	EVENT_L1_ACCESS = 1 << 2,
	EVENT_L1_REFILL = 1 << 3,
	EVENT_LLC_ACCESS = 1 << 8,
	EVENT_LLC_MISS = 1 << 9,
	EVENT_REMOTE = 1 << 10
};
enum {
	CLASS_LOAD_OR_STORE = 1
};

#define ADDRESS_BITS ((1ULL << 56) - 1)

struct spe_source {
	enum memory_level level;
	bool is_hitm, may_be_remote, may_be_peer;
};

/* clang-format off */
static const struct spe_source source_tables[][19] = {
	/*
	 * 9, 10 and 12 are snoops of a peer, which stand for HITM. 13 is another chip's cache or
	 * DRAM; the CPU does not say which.
	 */
	[SPE_SOURCES_NEOVERSE] = {
		[0] = { LEVEL_L1 }, [8] = { LEVEL_L2 }, [9] = { LEVEL_L3, true },
		[10] = { LEVEL_L3, true }, [11] = { LEVEL_L3 }, [12] = { LEVEL_L3, true },
		[13] = { LEVEL_REMOTE_DRAM, .may_be_peer = true },
		[14] = { LEVEL_LOCAL_DRAM, .may_be_remote = true },
	},
	/* 0 and 5 are snoops of a peer. */
	[SPE_SOURCES_AMPEREONE] = {
		[0] = { LEVEL_L3, true }, [3] = { LEVEL_L3 },
		[5] = { LEVEL_REMOTE_CACHE, .may_be_peer = true },
		[7] = { LEVEL_LOCAL_DRAM, .may_be_remote = true }, [8] = { LEVEL_L1 }, [9] = { LEVEL_L2 },
	},
	[SPE_SOURCES_HIP12] = {
		[0] = { LEVEL_L3 }, [1] = { LEVEL_L3, true }, [2] = { LEVEL_L3 }, [3] = { LEVEL_L3, true },
		[4] = { LEVEL_L3 }, [5] = { LEVEL_L3, true },
		[6] = { LEVEL_REMOTE_CACHE }, [7] = { LEVEL_REMOTE_CACHE, true },
		[8] = { LEVEL_LOCAL_DRAM }, [9] = { LEVEL_REMOTE_DRAM }, [13] = { LEVEL_IO },
		[16] = { LEVEL_L2 }, [17] = { LEVEL_L2, true }, [18] = { LEVEL_L1 },
	},
};
/* clang-format on */

static struct spe_source source_from_events(uint64_t events)
{
	if (events & EVENT_REMOTE)
		return (struct spe_source){ LEVEL_REMOTE_DRAM };
	/* Another die of this socket may not count as remote. */
	if (events & EVENT_LLC_MISS)
		return (struct spe_source){ LEVEL_LOCAL_DRAM, .may_be_remote = true };
	if (events & EVENT_LLC_ACCESS)
		return (struct spe_source){ LEVEL_L3 };
	/* A refill alone could be from anywhere, on a CPU that reports no last-level events. */
	return (struct spe_source){ (events & (EVENT_L1_ACCESS | EVENT_L1_REFILL)) ==
						    EVENT_L1_ACCESS
					    ? LEVEL_L1
					    : LEVEL_UNKNOWN };
}

static void end_record(struct spe_decoder *decoder)
{
	struct spe_record *record = &decoder->open.record;
	struct spe_source source = { LEVEL_UNKNOWN };

	if (decoder->open.has_source && !record->access.is_store &&
	    decoder->open.source < COUNT_OF(source_tables[0]))
		source = source_tables[decoder->sources][decoder->open.source];
	if (!source.level)
		source = source_from_events(decoder->open.events);
	record->access.level = source.level;
	record->access.is_hitm = source.is_hitm;
	record->access.is_remote =
		source.level == LEVEL_REMOTE_DRAM || source.level == LEVEL_REMOTE_CACHE;
	record->access.may_be_remote = source.may_be_remote;
	record->access.may_be_peer = source.may_be_peer;
	if (!decoder->open.has_context)
		record->tid = -1;
	decoder->damaged += decoder->open.is_damaged;
	if (decoder->open.is_memory && !decoder->open.is_damaged)
		decoder->deliver(record, decoder->context);
	memset(&decoder->open, 0, sizeof(decoder->open));
}

static void take_address(struct spe_record *record, unsigned int index, uint64_t payload)
{
	uint64_t address = payload & ADDRESS_BITS;

	/* The top byte holds a tag, or the PC's exception level, which is above 0 in the kernel. */
	if (index == ADDRESS_PC)
		record->ip = address | (payload >> 61 & 3 ? ~ADDRESS_BITS : 0);
	else if (index == ADDRESS_DATA)
		record->access.address = address | (address >> 52 == 0xf ? ~ADDRESS_BITS : 0);
	else if (index == ADDRESS_PHYSICAL)
		record->access.physical = address;
}

static bool is_prefix(uint8_t header)
{
	return (header & 0xfc) == 0x20;
}

static bool is_address(uint8_t header)
{
	return (header & 0xf8) == 0xb0;
}

static bool is_counter(uint8_t header)
{
	return (header & 0xf8) == 0x98;
}

/* False for a header that is none of ours. */
static bool take_packet(struct spe_decoder *decoder, uint8_t header, unsigned int index,
			uint64_t payload)
{
	struct spe_record *record = &decoder->open.record;

	if (is_address(header)) {
		take_address(record, index, payload);
	} else if (is_counter(header)) {
		if (index == COUNTER_TOTAL_LATENCY)
			record->access.latency = (uint32_t)payload;
	} else if ((header & 0xfc) == 0x64) {
		record->tid = (pid_t)payload;
		decoder->open.has_context = true;
	} else if ((header & 0xfc) == 0x48) {
		decoder->open.is_memory = (header & 3) == CLASS_LOAD_OR_STORE;
		record->access.is_store = payload & 1;
	} else if ((header & 0xcf) == 0x42) {
		decoder->open.events = payload;
	} else if ((header & 0xcf) == 0x43) {
		decoder->open.source = payload;
		decoder->open.has_source = true;
	} else if (header == TIME_STAMP) {
		record->ticks = payload;
	} else {
		return false;
	}
	return true;
}

static bool has_payload(uint8_t header)
{
	return is_address(header) || is_counter(header) || header == TIME_STAMP ||
	       (header & 0xfc) == 0x64 || (header & 0xfc) == 0x48 || (header & 0xce) == 0x42;
}

/* Takes the packet that has been gathered, if it is whole. */
static bool try_packet(struct spe_decoder *decoder)
{
	const uint8_t *bytes = decoder->packet;
	size_t header_size = 1 + is_prefix(bytes[0]), payload_size;
	uint8_t header = bytes[header_size - 1];
	uint64_t payload;

	if (decoder->packet_size < header_size)
		return false;
	if (header == PADDING) {
		if (header_size > 1)
			decoder->padding = -decoder->position & ((2ULL << (bytes[0] & 0xf)) - 1);
		return true;
	}
	payload_size = has_payload(header) ? 1U << (header >> 4 & 3) : 0;
	if (decoder->packet_size < header_size + payload_size)
		return false;
	payload = little_endian_get(bytes + header_size, payload_size);
	decoder->open.has_packets = true;
	if (header_size > 1 && !is_address(header) && !is_counter(header))
		decoder->open.is_damaged = true;
	if (header != END &&
	    !take_packet(decoder, header,
			 (header & 7) | (header_size > 1 ? (bytes[0] & 3) << 3 : 0), payload))
		decoder->open.is_damaged = true;
	if (header == END || header == TIME_STAMP)
		end_record(decoder);
	return true;
}

void spe_decode(struct spe_decoder *decoder, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		decoder->position++;
		if (decoder->padding) {
			decoder->padding--;
			continue;
		}
		decoder->packet[decoder->packet_size++] = bytes[i];
		if (try_packet(decoder))
			decoder->packet_size = 0;
	}
}

void spe_restart(struct spe_decoder *decoder, uint64_t position)
{
	decoder->damaged += decoder->open.has_packets || decoder->packet_size;
	memset(&decoder->open, 0, sizeof(decoder->open));
	decoder->packet_size = decoder->padding = 0;
	decoder->position = position;
}
