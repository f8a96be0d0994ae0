#include "base/hash_table.h"

#include "base/memory.h"

enum {
	MIN_CAPACITY = 64
};

/* Sparse, because a probe that has to go on costs a mispredicted branch. */
static bool is_crowded(const struct hash_table *index, size_t count)
{
	return 3 * count >= index->capacity;
}

static void grow(struct hash_table *index, struct hashed_array array)
{
	struct hash_table grown = { .capacity = MIN_CAPACITY };

	while (is_crowded(&grown, *array.count))
		grown.capacity *= 2;
	grown.slots = ecalloc(grown.capacity, sizeof(*grown.slots));
	for (uint32_t i = 0; i < *array.count; i++) {
		const char *key = hashed_item(array, i);
		uint32_t hash = hash_key(key, array.key_size);

		*hash_slot_for(&grown, array, key, hash) = (struct hash_slot){ hash, i + 1 };
	}
	free(index->slots);
	*index = grown;
}

uint32_t hash_table_add(struct hash_table *index, struct hashed_array array, const void *key,
			size_t limit)
{
	uint32_t hash = hash_key(key, array.key_size);
	struct hash_slot *slot;
	char *added;

	if (is_crowded(index, *array.count))
		grow(index, array);
	slot = hash_slot_for(index, array, key, hash);
	if (slot->number)
		return slot->number - 1;
	if (*array.count >= limit)
		return NO_ENTRY;
	added = array_push_raw(array.items_address, array.count, array.capacity, array.item_size);

	memcpy(added, key, array.key_size);
	*slot = (struct hash_slot){ hash, (uint32_t)*array.count };
	return slot->number - 1;
}

void hash_table_free(struct hash_table *index)
{
	free(index->slots);
	*index = (struct hash_table){ 0 };
}

uint64_t hash_text(uint64_t seed, const char *text)
{
	do
		seed = hash_word(seed, (unsigned char)*text + 1);
	while (*text++);
	return seed;
}
