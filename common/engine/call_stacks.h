/* The call stacks that have allocated or touched memory in one program, which its forks share. */
#ifndef NUMATOP_ENGINE_CALL_STACKS_H
#define NUMATOP_ENGINE_CALL_STACKS_H
#include "base/hash_table.h"
#include "tracker/protocol.h"

#define MAX_CALL_STACKS 0xffff

struct call_stack {
	struct {
		uint64_t hash;
		int64_t node; /* of the CPU, for a first touch */
	} key;
	uint64_t frames[SITE_FRAMES]; /* addresses inside the calls, from the innermost */
	size_t count;
};

struct call_stacks {
	ARRAY_FIELDS(struct call_stack);
	struct hash_table index;
	size_t users;
};

/* Its index plus one, or 0 if it is new and there is no room. *@bytes grows by what it takes. */
uint16_t call_stacks_add(struct call_stacks *stacks, const uint64_t *frames, size_t count, int node,
			 size_t *bytes);
/* The same for a tracker's return addresses. */
uint16_t call_stacks_add_site(struct call_stacks *stacks, const uint64_t returns[SITE_FRAMES],
			      size_t *bytes);
void call_stacks_release(struct call_stacks *stacks, size_t *bytes);
#endif
