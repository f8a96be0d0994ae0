/*
 * An array of entries that are found by their leading bytes, up to a limit on their number.
 * Finding is inline, where the key's size is a constant: every sample does it several times.
 */
#ifndef NUMATOP_BASE_HASH_TABLE_H
#define NUMATOP_BASE_HASH_TABLE_H
#include "base/array.h"
#include <stdint.h>
#include <string.h>

#define NO_ENTRY UINT32_MAX
#define MAX_WARMED 32

struct hash_slot {
	uint32_t hash;	 /* so that a miss does not have to fetch the entry */
	uint32_t number; /* the entry's index plus one, or 0 */
};

/* The index beside such an array. A zeroed one goes with an empty array. */
struct hash_table {
	struct hash_slot *slots;
	size_t capacity;
};

/* An array, whatever its type. */
struct hashed_array {
	void *items_address;
	size_t *count, *capacity;
	size_t item_size, key_size;
};

#define HASHED_ARRAY(a)                                                                            \
	((struct hashed_array){ &(a)->items, &(a)->count, &(a)->capacity, sizeof(*(a)->items),     \
				sizeof((a)->items->key) })

/*
 * The index of the entry whose `key` member equals *@key_pointer, which must have no padding and
 * fill whole 64-bit words. A missing one is appended, otherwise zeroed, if the array has fewer
 * than @limit. NO_ENTRY if it has not.
 */
#define hash_table_find_or_add(index, a, key_pointer, limit)                                       \
	hash_table_find_or_add_raw(index, HASHED_ARRAY(a),                                         \
				   (const typeof((a)->items->key) *){ key_pointer }, limit)
/*
 * Brings what a search will need for up to MAX_WARMED @entries into the CPU's
 * cache. The misses then overlap, instead of following one another.
 */
#define hash_table_warm(index, a, entries, count)                                                  \
	hash_table_warm_raw(index, HASHED_ARRAY(a), (const typeof(*(a)->items) *){ entries }, count)

uint32_t hash_table_add(struct hash_table *index, struct hashed_array array, const void *key,
			size_t limit);
void hash_table_free(struct hash_table *index);
/* For keys that stand for a text. */
uint64_t hash_text(uint64_t seed, const char *text);

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static inline uint32_t hash_key(const void *key, size_t size)
{
	uint64_t hash = 0, word;

#pragma GCC unroll 8
	for (size_t at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, (const char *)key + at, sizeof(word));
		hash = hash_word(hash, word);
	}
	return (uint32_t)hash_word(hash, 0);
}

static inline const char *hashed_item(struct hashed_array array, size_t at)
{
	const char *items;

	memcpy(&items, array.items_address, sizeof(items));
	return items + at * array.item_size;
}

/* The slot that has @key, or else the free one where it belongs. */
static inline __attribute__((always_inline)) struct hash_slot *
hash_slot_for(const struct hash_table *index, struct hashed_array array, const void *key,
	      uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct hash_slot *slot = &index->slots[at & (index->capacity - 1)];

		if (!slot->number ||
		    (slot->hash == hash &&
		     !memcmp(hashed_item(array, slot->number - 1), key, array.key_size)))
			return slot;
	}
}

static inline __attribute__((always_inline)) uint32_t
hash_table_find_or_add_raw(struct hash_table *index, struct hashed_array array, const void *key,
			   size_t limit)
{
	uint32_t number =
		index->capacity
			? hash_slot_for(index, array, key, hash_key(key, array.key_size))->number
			: 0;

	return number ? number - 1 : hash_table_add(index, array, key, limit);
}

/* Always inline: GCC drops the call of a function that only prefetches. */
static inline __attribute__((always_inline)) void
hash_table_warm_raw(const struct hash_table *index, struct hashed_array array, const void *entries,
		    size_t count)
{
	const struct hash_slot *slots[MAX_WARMED];

	if (!*array.count || count > MAX_WARMED)
		return;
	for (size_t i = 0; i < count; i++) {
		uint32_t hash =
			hash_key((const char *)entries + i * array.item_size, array.key_size);

		slots[i] = &index->slots[hash & (index->capacity - 1)];
		__builtin_prefetch(slots[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const char *item = hashed_item(array, slots[i]->number - !!slots[i]->number);

		__builtin_prefetch(item);
		__builtin_prefetch(item + array.item_size - 1);
	}
}
#endif
