#include "base/tabulation.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static uint64_t word_at(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

static size_t hash_key(const char *key, size_t size)
{
	uint64_t hash = 0;

	for (size_t at = 0; at < size; at += sizeof(hash))
		hash = mix(hash, word_at(key + at));
	return (size_t)mix(hash, 0);
}

/* Word by word, which for these sizes is much faster than a call to memcmp(). */
static bool is_same_key(const char *a, const char *b, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t))
		if (word_at(a + at) != word_at(b + at))
			return false;
	return true;
}

static uint32_t *find(const struct tabulation *index, const char *items, size_t item_size,
		      const void *key, size_t key_size)
{
	size_t mask = index->capacity - 1, at = hash_key(key, key_size) & mask;

	while (index->slots[at] &&
	       !is_same_key(items + (index->slots[at] - 1) * item_size, key, key_size))
		at = (at + 1) & mask;
	return &index->slots[at];
}

static bool grow(struct tabulation *index, const char *items, size_t count, size_t item_size,
		 size_t key_size)
{
	struct tabulation grown = { .capacity = index->capacity ? 2 * index->capacity : 64 };

	while (grown.capacity <= 2 * count)
		grown.capacity *= 2;
	grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < count; i++)
		*find(&grown, items, item_size, items + i * item_size, key_size) = (uint32_t)i + 1;
	free(index->slots);
	*index = grown;
	return true;
}

uint32_t tabulate_raw(struct tabulation *index, void *items_address, size_t *count,
		      size_t *capacity, size_t item_size, const void *key, size_t key_size,
		      size_t limit)
{
	uint32_t *slot;
	char *items, *added;

	memcpy(&items, items_address, sizeof(items));
	if (2 * *count >= index->capacity && !grow(index, items, *count, item_size, key_size))
		return NO_ENTRY;
	slot = find(index, items, item_size, key, key_size);
	if (*slot)
		return *slot - 1;
	added = *count < limit ? array_push_raw(items_address, count, capacity, item_size) : NULL;
	if (!added)
		return NO_ENTRY;
	memcpy(added, key, key_size);
	*slot = (uint32_t)*count;
	return *slot - 1;
}

void tabulation_free(struct tabulation *index)
{
	free(index->slots);
	*index = (struct tabulation){ 0 };
}

uint64_t hash_text(uint64_t seed, const char *text)
{
	do
		seed = mix(seed, (unsigned char)*text + 1);
	while (*text++);
	return seed;
}
