/* Turns a timer's samples into stalls with an address, or says why they have none. */
#ifndef NUMATOP_SOURCE_RESOLVER_H
#define NUMATOP_SOURCE_RESOLVER_H
#include "code_reader.h"
#include "source/aggregate.h"

/* Zero it and set the reader's root. */
struct resolver {
	struct code_reader reader;
	uint64_t closed_ns;
	struct known_code *known; /* surveys, by what the code is and not by where */
	struct idmap changeable;  /* what such code was when it was last sampled, by its place */
	struct idmap pages;	  /* that had a stall in this interval */
	uint64_t coins;
};

/* @sample is SAMPLED_HIDDEN, and stays so unless more can be told. */
void resolver_resolve(struct resolver *resolver, struct sample *sample, uint64_t time_ns,
		      const struct address_space *space);
/* Once the stall's page has been located. */
void resolver_note_page(struct resolver *resolver, struct sample *sample);
void resolver_end_interval(struct resolver *resolver);
void resolver_free(struct resolver *resolver);
#endif
