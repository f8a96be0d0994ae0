/* The mappings of one process, as records and /proc have told them. No I/O. */
#ifndef NUMATOP_ENGINE_ADDRESS_SPACE_H
#define NUMATOP_ENGINE_ADDRESS_SPACE_H
#include "host/maps.h"

struct mapping {
	struct maps_entry entry; /* its name is owned */
	/* Its area in the profile of that interval, so that a sample need not look for it. */
	uint64_t interval;
	uint32_t area;
};

/* Neighbouring mappings, at least one. They are few, so that a new one moves few. */
struct mapping_run {
	ARRAY_FIELDS(struct mapping); /* ascending, and not overlapping */
	uint64_t end;		      /* of the last */
};

/* A zeroed one is empty. */
struct address_space {
	ARRAY(struct mapping_run) runs; /* ascending */
	size_t count;			/* of mappings */
	size_t name_bytes;		/* of all their names */
	bool runs_guest;		/* it has a KVM virtual CPU mapped */
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define address_space_for_each(mapping, space)                                                     \
	array_for_each(run, &(space)->runs)                                                        \
		array_for_each(mapping, run)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Replaces whatever was mapped there. Returns 0 or -ENOMEM. */
int address_space_map(struct address_space *space, const struct maps_entry *entry);
/* Valid until the space changes. NULL if nothing is mapped there. */
struct mapping *address_space_find(const struct address_space *space, uint64_t address);
void address_space_free(struct address_space *space);
#endif
