/* A hash table from 64-bit ids to pointers that are not NULL. A zeroed one is empty. */
#ifndef NUMATOP_BASE_IDMAP_H
#define NUMATOP_BASE_IDMAP_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct idmap_slot {
	uint64_t id;
	void *value;
};

struct idmap {
	struct idmap_slot *slots;
	size_t count, capacity;
};

void *idmap_get(const struct idmap *map, uint64_t id);
/* Inserts or replaces.  */
void idmap_put(struct idmap *map, uint64_t id, void *value);
/* Puts a new value of @size zeroed bytes, and returns it. */
void *idmap_put_new(struct idmap *map, uint64_t id, size_t size);
/* Returns the value that was there. */
void *idmap_remove(struct idmap *map, uint64_t id);
/* Asks @release about each value once, and removes those that it says it has freed. */
void idmap_sweep(struct idmap *map, bool (*release)(void *value, void *context), void *context);
void idmap_free(struct idmap *map);
/* Also frees each value. */
void idmap_free_all(struct idmap *map);

/* The next value from *@cursor on, or NULL. */
void *idmap_next(const struct idmap *map, size_t *cursor);
/* Sets the pointer @value to each in turn, in no order. The map must not change meanwhile. */
#define idmap_for_each(value, map)                                                                 \
	for (size_t value##_cursor = 0; ((value) = idmap_next(map, &value##_cursor));)

/* For maps to array indexes. idmap_get_index() returns -1 for none. */
static inline void idmap_put_index(struct idmap *map, uint64_t id, size_t index)
{
	idmap_put(map, id, (void *)(index + 1));
}

static inline ptrdiff_t idmap_get_index(const struct idmap *map, uint64_t id)
{
	return (ptrdiff_t)idmap_get(map, id) - 1;
}
#endif
