#include "base/idcache.h"

#include "base/memory.h"

/* The map's and the allocator's share of an entry. */
#define OVERHEAD_BYTES 64

struct idcache_entry {
	uint32_t bytes;
	bool is_used;
	uint64_t value[];
};

void *idcache_get(const struct idcache *cache, uint64_t id)
{
	struct idcache_entry *entry = idmap_get(&cache->entries, id);

	if (!entry)
		return NULL;
	entry->is_used = true;
	return entry->value;
}

static bool release_entry(void *value, void *context)
{
	struct idcache_entry *entry = value;
	struct idcache *cache = context;

	if (cache->release)
		cache->release(entry->value);
	cache->bytes -= entry->bytes;
	free(entry);
	return true;
}

static bool release_if_unused(void *value, void *context)
{
	struct idcache_entry *entry = value;

	if (!entry->is_used)
		return release_entry(entry, context);
	entry->is_used = false;
	return false;
}

void *idcache_put(struct idcache *cache, uint64_t id, size_t size, size_t held_bytes,
		  size_t max_bytes)
{
	uint64_t now_ns = monotonic_ns();
	struct idcache_entry *entry;

	if (now_ns >= cache->swept_ns + IDCACHE_SWEEP_NS) {
		cache->swept_ns = now_ns;
		idmap_sweep(&cache->entries, release_if_unused, cache);
	}
	if (cache->bytes > max_bytes)
		idcache_free(cache);
	entry = idmap_put_new(&cache->entries, id, sizeof(*entry) + size);
	entry->bytes = (uint32_t)(size + held_bytes + OVERHEAD_BYTES);
	entry->is_used = true;
	cache->bytes += entry->bytes;
	return entry->value;
}

void idcache_free(struct idcache *cache)
{
	idmap_sweep(&cache->entries, release_entry, cache);
	idmap_free(&cache->entries);
}
