#include "base/tabulation.h"

#include "base/memory.h"

enum {
	LEAST_CAPACITY = 64
};

/* Sparse, because a probe that has to go on costs a mispredicted branch. */
static bool is_crowded(const struct tabulation *index, size_t count)
{
	return 3 * count >= index->capacity;
}

static bool grow(struct tabulation *index, struct tabulated array)
{
	struct tabulation grown = { .capacity = LEAST_CAPACITY };

	while (is_crowded(&grown, *array.count))
		grown.capacity *= 2;
	grown.slots = memory_noted(calloc(grown.capacity, sizeof(*grown.slots)));
	if (!grown.slots)
		return false;
	for (uint32_t i = 0; i < *array.count; i++) {
		const char *key = tabulated_item(array, i);
		uint32_t hash = tabulation_hash(key, array.key_size);

		*tabulation_slot_for(&grown, array, key, hash) =
			(struct tabulation_slot){ hash, i + 1 };
	}
	free(index->slots);
	*index = grown;
	return true;
}

uint32_t tabulation_add(struct tabulation *index, struct tabulated array, const void *key,
			size_t limit)
{
	uint32_t hash = tabulation_hash(key, array.key_size);
	struct tabulation_slot *slot;
	char *added;

	if (is_crowded(index, *array.count) && !grow(index, array))
		return NO_ENTRY;
	slot = tabulation_slot_for(index, array, key, hash);
	if (slot->number)
		return slot->number - 1;
	if (*array.count >= limit)
		return NO_ENTRY;
	added = array_push_raw(array.items_address, array.count, array.capacity, array.item_size);
	if (!added)
		return NO_ENTRY;
	memcpy(added, key, array.key_size);
	*slot = (struct tabulation_slot){ hash, (uint32_t)*array.count };
	return slot->number - 1;
}

void tabulation_free(struct tabulation *index)
{
	free(index->slots);
	*index = (struct tabulation){ 0 };
}

uint64_t hash_text(uint64_t seed, const char *text)
{
	do
		seed = hash_word(seed, (unsigned char)*text + 1);
	while (*text++);
	return seed;
}
