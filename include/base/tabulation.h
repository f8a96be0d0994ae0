/*
 * An array of entries that are found by their leading bytes, up to a limit on their number.
 * Finding is inline, where the key's size is a constant: every sample does it several times.
 */
#ifndef NUMATOP_BASE_TABULATION_H
#define NUMATOP_BASE_TABULATION_H
#include "base/array.h"
#include <stdint.h>
#include <string.h>

#define NO_ENTRY UINT32_MAX
#define MOST_WARMED 32

struct tabulation_slot {
	uint32_t hash;	 /* so that a miss does not have to fetch the entry */
	uint32_t number; /* the entry's index plus one, or 0 */
};

/* The index beside such an array. A zeroed one goes with an empty array. */
struct tabulation {
	struct tabulation_slot *slots;
	size_t capacity;
};

/* An array, whatever its type. */
struct tabulated {
	void *items_address;
	size_t *count, *capacity;
	size_t item_size, key_size;
};

#define TABULATED(a)                                                                               \
	((struct tabulated){ &(a)->items, &(a)->count, &(a)->capacity, sizeof(*(a)->items),        \
			     sizeof((a)->items->key) })

/*
 * The index of the entry whose `key` member equals *@key_pointer, which must have no padding and
 * fill whole 64-bit words. A missing one is appended, otherwise zeroed, if the array has fewer
 * than @limit. NO_ENTRY if it has not, or if memory ran out.
 */
#define tabulate(index, a, key_pointer, limit)                                                     \
	tabulation_find_or_add(index, TABULATED(a),                                                \
			       (const typeof((a)->items->key) *){ key_pointer }, limit)
/*
 * Brings what tabulate() will need for up to MOST_WARMED @entries into the CPU's cache. The misses
 * then overlap, instead of following one another.
 */
#define tabulation_warm(index, a, entries, count)                                                  \
	tabulation_warm_raw(index, TABULATED(a), (const typeof(*(a)->items) *){ entries }, count)

uint32_t tabulation_add(struct tabulation *index, struct tabulated array, const void *key,
			size_t limit);
void tabulation_free(struct tabulation *index);
/* For keys that stand for a text. */
uint64_t hash_text(uint64_t seed, const char *text);

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static inline uint32_t tabulation_hash(const void *key, size_t size)
{
	uint64_t hash = 0, word;

#pragma GCC unroll 8
	for (size_t at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, (const char *)key + at, sizeof(word));
		hash = hash_word(hash, word);
	}
	return (uint32_t)hash_word(hash, 0);
}

static inline const char *tabulated_item(struct tabulated array, size_t at)
{
	const char *items;

	memcpy(&items, array.items_address, sizeof(items));
	return items + at * array.item_size;
}

/* The slot that has @key, or else the free one where it belongs. */
static inline __attribute__((always_inline)) struct tabulation_slot *
tabulation_slot_for(const struct tabulation *index, struct tabulated array, const void *key,
		    uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct tabulation_slot *slot = &index->slots[at & (index->capacity - 1)];

		if (!slot->number ||
		    (slot->hash == hash &&
		     !memcmp(tabulated_item(array, slot->number - 1), key, array.key_size)))
			return slot;
	}
}

static inline __attribute__((always_inline)) uint32_t
tabulation_find_or_add(struct tabulation *index, struct tabulated array, const void *key,
		       size_t limit)
{
	uint32_t number = index->capacity
				  ? tabulation_slot_for(index, array, key,
							tabulation_hash(key, array.key_size))
					    ->number
				  : 0;

	return number ? number - 1 : tabulation_add(index, array, key, limit);
}

/* Always inline: GCC drops the call of a function that only prefetches. */
static inline __attribute__((always_inline)) void
tabulation_warm_raw(const struct tabulation *index, struct tabulated array, const void *entries,
		    size_t count)
{
	const struct tabulation_slot *slots[MOST_WARMED];

	if (!*array.count || count > MOST_WARMED)
		return;
	for (size_t i = 0; i < count; i++) {
		uint32_t hash = tabulation_hash((const char *)entries + i * array.item_size,
						array.key_size);

		slots[i] = &index->slots[hash & (index->capacity - 1)];
		__builtin_prefetch(slots[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const char *item = tabulated_item(array, slots[i]->number - !!slots[i]->number);

		__builtin_prefetch(item);
		__builtin_prefetch(item + array.item_size - 1);
	}
}
#endif
