/* Turns a timer's samples into stalls with an address, or says why they have none. */
#ifndef NUMATOP_LIVE_SAMPLING_ADDRESS_RECOVERY_H
#define NUMATOP_LIVE_SAMPLING_ADDRESS_RECOVERY_H
#include "base/idcache.h"
#include "code_reader.h"
#include "engine/aggregate.h"

/* Zero it and set the reader's root. */
struct address_recovery {
	struct code_reader reader;
	struct idcache surveys;	   /* by what the code is and not by where */
	struct idcache changeable; /* what such code was when it was last sampled, by its place */
	struct idmap pages;	   /* that had a stall in this interval */
	uint64_t coins;
};

/* @sample is SAMPLED_HIDDEN, and stays so unless more can be told. */
void address_recover(struct address_recovery *recovery, struct sample *sample, uint64_t time_ns,
		     const struct address_space *space);
/* Once the stall's page has been located. */
void address_recovery_note_page(struct address_recovery *recovery, struct sample *sample);
void address_recovery_end_interval(struct address_recovery *recovery);
void address_recovery_free(struct address_recovery *recovery);
#endif
