#include "sweep.h"

#include "base/array.h"

bool sweep(struct idmap *map, sweep_fn release, void *context)
{
	/* Removing moves other entries, so it waits for the end of the walk. */
	ARRAY(uint64_t) released = { 0 };

	if (!array_reserve(&released, map->count + 1))
		return false;
	for (size_t i = 0; i < map->capacity; i++) {
		const struct idmap_slot *slot = &map->slots[i];

		if (slot->value && release(slot->value, context))
			released.items[released.count++] = slot->id;
	}
	array_for_each(id, &released)
		idmap_remove(map, *id);
	array_free(&released);
	return true;
}
