/*
 * A map from ids to values that can be worked out again. As new ones come, it forgets those
 * that went unused for a minute or two, so that its size does not follow the length of the run.
 */
#ifndef NUMATOP_BASE_IDCACHE_H
#define NUMATOP_BASE_IDCACHE_H
#include "base/clock.h"
#include "base/idmap.h"

#define IDCACHE_SWEEP_NS (60 * NS_PER_S)

/* A zeroed one is empty. */
struct idcache {
	struct idmap entries;
	size_t bytes;
	uint64_t swept_ns;
	void (*release)(void *value); /* frees what a value points to; may be NULL */
};

/* These two return a value that lasts until the next idcache_put(). */
void *idcache_get(const struct idcache *cache, uint64_t id);
/*
 * Adds @size zeroed bytes for an @id that it lacks. The value points to @held_bytes more. Past
 * @max_bytes it first forgets everything.
 */
void *idcache_put(struct idcache *cache, uint64_t id, size_t size, size_t held_bytes,
		  size_t max_bytes);
void idcache_free(struct idcache *cache);
#endif
