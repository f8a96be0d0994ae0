/* Which node holds a physical address. */
#ifndef NUMATOP_HOST_PHYSICAL_H
#define NUMATOP_HOST_PHYSICAL_H
#include "host/topology.h"

struct physical_block {
	int number, node;
	int followers; /* how many of the next blocks it stands for too */
};

/* A zeroed one knows nothing. */
struct physical_map {
	ARRAY_FIELDS(struct physical_block);
	uint64_t block_bytes;
};

/* It stays empty on a kernel without memory hotplug. */
void physical_map_read(struct physical_map *map, const struct sysroot *root);
/* Is due once, after the blocks have been added. It joins neighbours of one node. */
void physical_map_order(struct physical_map *map);
/* NO_NODE if it is not known, or if its block spans nodes. */
int physical_map_node(const struct physical_map *map, uint64_t address);
#endif
