#include "touch_map.h"

#include "base/memory.h"
#include "engine/objects.h"

#define GRANULE_BYTES (64 * KIB)
#define CHUNK_GRANULES 512
/* A chunk, and what its touchers take of the maps. */
#define CHUNK_BYTES (2 * sizeof(struct touch_chunk))
#define MAX_SWEEPS 1024
/* A thread shares its CPU's faults with others, and with the other arrays of its loop. */
#define SWEEP_PERIODS 4
/* Even when every fault is sampled, a full ring loses some. */
#define MIN_SWEEP_PERIOD 16

struct touch_chunk {
	uint64_t number;
	uint16_t touchers[CHUNK_GRANULES];
};

static void count_granule(struct touch_map *map, uint16_t toucher, int change)
{
	uintptr_t count = (uintptr_t)idmap_get(&map->granules, toucher) + (uintptr_t)change;

	if (toucher && count)
		idmap_put(&map->granules, toucher, (void *)count);
	else
		idmap_remove(&map->granules, toucher);
}

static bool set_granule(struct touch_map *map, uint64_t granule, uint16_t toucher, size_t *bytes)
{
	struct touch_chunk *chunk = idmap_get(&map->chunks, granule / CHUNK_GRANULES);

	if (!chunk && *bytes >= MAX_OBJECT_TABLE_BYTES)
		return false;
	if (!chunk) {
		chunk = idmap_put_new(&map->chunks, granule / CHUNK_GRANULES, sizeof(*chunk));
		chunk->number = granule / CHUNK_GRANULES;
		*bytes += CHUNK_BYTES;
	}
	count_granule(map, chunk->touchers[granule % CHUNK_GRANULES], -1);
	count_granule(map, toucher, 1);
	chunk->touchers[granule % CHUNK_GRANULES] = toucher;
	return true;
}

/* What one page of page-table entries maps. */
static uint64_t huge_bytes_for(uint64_t page_bytes)
{
	return page_bytes / sizeof(uint64_t) * page_bytes;
}

/*
 * Whether the faults between two sampled ones were the same loop's. A loop over huge pages faults
 * once for each, at its start.
 */
static bool is_sweep(uint64_t low, uint64_t high, uint64_t period, uint64_t page_bytes)
{
	uint64_t huge_bytes = huge_bytes_for(page_bytes);
	bool is_huge = low % huge_bytes < page_bytes && high % huge_bytes < page_bytes;

	return high - low <=
	       MIN(SWEEP_PERIODS * (is_huge ? period * huge_bytes
					    : MAX(period, MIN_SWEEP_PERIOD) * page_bytes),
		   GIB);
}

bool touch_map_add(struct touch_map *map, const struct sample *fault, uint16_t toucher,
		   uint64_t page_bytes, size_t *bytes)
{
	uint64_t sweep = (uint64_t)fault->tid << 16 | toucher, address = fault->access.address;
	uint64_t last = (uintptr_t)idmap_get(&map->sweeps, sweep);
	uint64_t low = MIN(address, last), high = MAX(address, last);
	bool fits = true;

	if (!last || !is_sweep(low, high, fault->period, page_bytes))
		low = high = address;
	if (map->sweeps.count == MAX_SWEEPS)
		idmap_free(&map->sweeps);
	idmap_put(&map->sweeps, sweep, (void *)(uintptr_t)(address | 1));
	for (uint64_t granule = low / GRANULE_BYTES; fits && granule <= high / GRANULE_BYTES;
	     granule++)
		fits = set_granule(map, granule, toucher, bytes);
	/* If that was a huge page, no other fault will come for the rest of it. */
	if (address % huge_bytes_for(page_bytes) < page_bytes)
		for (uint64_t at = GRANULE_BYTES;
		     fits && at < huge_bytes_for(page_bytes) && !touch_map_find(map, address + at);
		     at += GRANULE_BYTES)
			fits = set_granule(map, (address + at) / GRANULE_BYTES, toucher, bytes);
	return fits;
}

void touch_map_copy(struct touch_map *empty, const struct touch_map *map, size_t *bytes)
{
	const struct touch_chunk *chunk;

	idmap_for_each(chunk, &map->chunks)
		for (size_t i = 0; i < CHUNK_GRANULES; i++)
			if (chunk->touchers[i] &&
			    !set_granule(empty, chunk->number * CHUNK_GRANULES + i,
					 chunk->touchers[i], bytes))
				return;
}

void touch_map_free(struct touch_map *map, size_t *bytes)
{
	*bytes -= map->chunks.count * CHUNK_BYTES;
	idmap_free_all(&map->chunks);
	idmap_free(&map->granules);
	idmap_free(&map->sweeps);
}

uint16_t touch_map_find(const struct touch_map *map, uint64_t address)
{
	const struct touch_chunk *chunk =
		idmap_get(&map->chunks, address / GRANULE_BYTES / CHUNK_GRANULES);

	return chunk ? chunk->touchers[address / GRANULE_BYTES % CHUNK_GRANULES] : 0;
}

uint64_t touch_map_bytes_of(const struct touch_map *map, uint16_t toucher)
{
	return (uintptr_t)idmap_get(&map->granules, toucher) * GRANULE_BYTES;
}
