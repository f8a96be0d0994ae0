/* Linear probing, at most three quarters full. */
#include "base/idmap.h"

#include "base/memory.h"
#include <stdlib.h>

static size_t home_of(const struct idmap *map, uint64_t id)
{
	uint64_t mixed = id * 0x9e3779b97f4a7c15ULL;

	return (size_t)(mixed ^ mixed >> 32) & (map->capacity - 1);
}

/* The slot that holds @id, or the free one where it belongs. */
static struct idmap_slot *find(const struct idmap *map, uint64_t id)
{
	size_t at = home_of(map, id);

	while (map->slots[at].value && map->slots[at].id != id)
		at = (at + 1) & (map->capacity - 1);
	return &map->slots[at];
}

static void grow(struct idmap *map)
{
	struct idmap grown = { .count = map->count,
			       .capacity = map->capacity ? map->capacity * 2 : 8 };

	grown.slots = ecalloc(grown.capacity, sizeof(*grown.slots));
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*find(&grown, map->slots[i].id) = map->slots[i];
	free(map->slots);
	*map = grown;
}

void *idmap_get(const struct idmap *map, uint64_t id)
{
	return map->count ? find(map, id)->value : NULL;
}

void idmap_put(struct idmap *map, uint64_t id, void *value)
{
	struct idmap_slot *slot;

	if ((map->count + 1) * 4 > map->capacity * 3)
		grow(map);
	slot = find(map, id);
	map->count += !slot->value;
	*slot = (struct idmap_slot){ id, value };
}

void *idmap_put_new(struct idmap *map, uint64_t id, size_t size)
{
	void *value = ecalloc(1, size);

	idmap_put(map, id, value);
	return value;
}

void *idmap_remove(struct idmap *map, uint64_t id)
{
	size_t mask = map->capacity - 1, hole;
	void *removed = idmap_get(map, id);

	if (!removed)
		return NULL;
	/* Pull back each later entry whose probe would otherwise stop at the hole. */
	hole = (size_t)(find(map, id) - map->slots);
	for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
		if (((at - home_of(map, map->slots[at].id)) & mask) >= ((at - hole) & mask)) {
			map->slots[hole] = map->slots[at];
			hole = at;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return removed;
}

void idmap_sweep(struct idmap *map, bool (*release)(void *value, void *context), void *context)
{
	size_t mask = map->capacity - 1, end = 0;

	if (!map->count)
		return;
	/* A walk that starts at a free slot has ahead of it all that a removal pulls back. */
	while (map->slots[end].value)
		end++;
	for (size_t at = (end + 1) & mask; at != end;) {
		if (map->slots[at].value && release(map->slots[at].value, context))
			idmap_remove(map, map->slots[at].id);
		else
			at = (at + 1) & mask;
	}
}

void *idmap_next(const struct idmap *map, size_t *cursor)
{
	while (*cursor < map->capacity) {
		void *value = map->slots[(*cursor)++].value;

		if (value)
			return value;
	}
	return NULL;
}

void idmap_free(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){ 0 };
}

void idmap_free_all(struct idmap *map)
{
	for (size_t i = 0; i < map->capacity; i++)
		free(map->slots[i].value);
	idmap_free(map);
}
