// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/timex.h>

#include "model_name.h"
#include "spe_record.h"

/* Except for the first two, bits 5:4 of a header give the size of its payload. */
enum header {
	PADDING = 0x00,
	END = 0x01,
	LOAD_OR_STORE = 0x49,
	EVENTS = 0x52,
	DATA_SOURCE = 0x53,
	CONTEXT = 0x64,
	TIMESTAMP = 0x71,
	TOTAL_LATENCY = 0x98,
	ISSUE_LATENCY = 0x99,
	TRANSLATION_LATENCY = 0x9a,
	PC = 0xb0,
	VIRTUAL_ADDRESS = 0xb2,
	PHYSICAL_ADDRESS = 0xb3,
};

#define RETIRED BIT(1)
#define L1_ACCESS BIT(2)
#define L1_REFILL BIT(3)
#define TLB_ACCESS BIT(4)
#define LLC_ACCESS BIT(8)
#define LLC_MISS BIT(9)
#define REMOTE_ACCESS BIT(10)

enum neoverse_source {
	FROM_L1 = 0,
	FROM_PEER_CORE = 9,
	FROM_OTHER_CHIP = 13, /* its cache or its DRAM */
	FROM_DRAM = 14,
};

#define NON_SECURE BIT_ULL(63)
#define EXCEPTION_LEVEL_SHIFT 61
#define ADDRESS_MASK GENMASK_ULL(55, 0)
#define ISSUE_CYCLES 4
#define TRANSLATION_CYCLES 1
/* No record's size divides a page, so that readers meet padding at the buffer's end as well. */
#define PADDING_BYTES 2

static void put_byte(struct spe_record *record, u8 byte)
{
	record->bytes[record->size++] = byte;
}

static void put_packet(struct spe_record *record, enum header header, u64 payload)
{
	unsigned int i, size = 1 << (header >> 4 & 3);

	put_byte(record, header);
	for (i = 0; i < size; i++)
		put_byte(record, payload >> i * BITS_PER_BYTE);
}

u64 spe_record_events(const struct batch *batch)
{
	u64 events = RETIRED | L1_ACCESS | TLB_ACCESS;

	if (batch_hits_l1(batch) || batch->kind == STORES)
		return events;
	events |= L1_REFILL | LLC_ACCESS;
	if (batch->remote)
		return events | LLC_MISS | REMOTE_ACCESS;
	return batch->kind == DRAM_LOADS ? events | LLC_MISS : events;
}

static enum neoverse_source source_of(const struct batch *batch)
{
	if (batch_hits_l1(batch))
		return FROM_L1;
	if (batch->remote)
		return FROM_OTHER_CHIP;
	return batch->kind == HITM_LOADS ? FROM_PEER_CORE : FROM_DRAM;
}

/* The Kunpeng 920 has no data-source packet, and no CPU has one for a store. */
static void put_access(struct spe_record *record, const struct batch *batch)
{
	put_packet(record, LOAD_OR_STORE, batch_is_stores(batch));
	put_packet(record, EVENTS, spe_record_events(batch));
	if (!batch_is_stores(batch) && !strcmp(model_name, "neoverse"))
		put_packet(record, DATA_SOURCE, source_of(batch));
	put_packet(record, ISSUE_LATENCY, ISSUE_CYCLES);
	put_packet(record, TOTAL_LATENCY, batch_latency(batch));
	put_packet(record, VIRTUAL_ADDRESS, batch->address & ADDRESS_MASK);
	put_packet(record, TRANSLATION_LATENCY, TRANSLATION_CYCLES);
}

void spe_record_encode(struct spe_record *record, const struct batch *batch,
		       const struct pt_regs *regs, const struct spe_optional_packets *wanted)
{
	u64 level = !user_mode(regs);
	int i;

	record->size = 0;
	put_packet(record, PC,
		   NON_SECURE | level << EXCEPTION_LEVEL_SHIFT | (regs->pc & ADDRESS_MASK));
	if (wanted->context)
		put_packet(record, CONTEXT, task_pid_nr(current));
	put_access(record, batch);
	if (wanted->physical_address)
		put_packet(record, PHYSICAL_ADDRESS, NON_SECURE | batch->physical_address);
	for (i = 0; i < PADDING_BYTES; i++)
		put_byte(record, PADDING);
	/* On arm64, get_cycles() reads the generic timer that the scheduler's clock runs on. */
	if (wanted->timestamp)
		put_packet(record, TIMESTAMP, get_cycles());
	else
		put_byte(record, END);
}
