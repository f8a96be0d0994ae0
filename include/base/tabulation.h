/* An array of entries that are found by their leading bytes, up to a limit on their number. */
#ifndef NUMATOP_BASE_TABULATION_H
#define NUMATOP_BASE_TABULATION_H
#include "base/array.h"
#include <stdint.h>

#define NO_ENTRY UINT32_MAX

/* The index beside such an array. A zeroed one goes with an empty array. */
struct tabulation {
	uint32_t *slots; /* an entry's index plus one */
	size_t capacity;
};

/*
 * The index of the entry whose `key` member equals *@key_pointer, which must have no padding and
 * fill whole 64-bit words. A missing one is appended, otherwise zeroed, if the array has fewer
 * than @limit. NO_ENTRY if it has not, or if memory ran out.
 */
#define tabulate(index, a, key_pointer, limit)                                                     \
	tabulate_raw(index, &(a)->items, &(a)->count, &(a)->capacity, sizeof(*(a)->items),         \
		     (const typeof((a)->items->key) *){ key_pointer }, sizeof((a)->items->key),    \
		     limit)

uint32_t tabulate_raw(struct tabulation *index, void *items_address, size_t *count,
		      size_t *capacity, size_t item_size, const void *key, size_t key_size,
		      size_t limit);
void tabulation_free(struct tabulation *index);
/* For keys that stand for a text. */
uint64_t hash_text(uint64_t seed, const char *text);
#endif
