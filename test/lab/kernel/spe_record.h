/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* Encodes one access of the current task as a record of SPE packets. */
#ifndef FAKEPMU_SPE_RECORD_H
#define FAKEPMU_SPE_RECORD_H
#include "activity.h"

#define SPE_MAX_RECORD_SIZE 64

struct spe_record {
	u8 bytes[SPE_MAX_RECORD_SIZE];
	size_t size;
};

struct spe_optional_packets {
	bool context;
	bool physical_address;
	bool timestamp;
};

/* The payload of the events packet. */
u64 spe_record_events(const struct batch *batch);
void spe_record_encode(struct spe_record *record, const struct batch *batch,
		       const struct pt_regs *regs, const struct spe_optional_packets *wanted);
#endif
