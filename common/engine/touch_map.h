/* Who first touched each part of a process's memory, as far as sampled page faults tell. */
#ifndef NUMATOP_ENGINE_TOUCH_MAP_H
#define NUMATOP_ENGINE_TOUCH_MAP_H
#include "base/idmap.h"
#include "engine/aggregate.h"

/* A toucher is any number but 0. A zeroed map is empty. */
struct touch_map {
	struct idmap chunks;
	struct idmap granules; /* how many each toucher has */
	struct idmap sweeps;   /* the last fault of each toucher in each thread */
};

/* These keep *@bytes up to date, and within its limit. The first is false if @fault did not fit. */
bool touch_map_add(struct touch_map *map, const struct sample *fault, uint16_t toucher,
		   uint64_t page_bytes, size_t *bytes);
void touch_map_copy(struct touch_map *empty, const struct touch_map *map, size_t *bytes);
void touch_map_free(struct touch_map *map, size_t *bytes);

/* 0 if it is not known. */
uint16_t touch_map_find(const struct touch_map *map, uint64_t address);
uint64_t touch_map_bytes_of(const struct touch_map *map, uint16_t toucher);
#endif
