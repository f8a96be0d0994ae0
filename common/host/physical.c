#include "host/physical.h"

#include "base/util.h"

static int compare_blocks(const void *left, const void *right)
{
	const struct physical_block *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

void physical_map_order(struct physical_map *map)
{
	size_t runs = 0;

	array_sort(map, compare_blocks);
	for (size_t i = 1; i < map->count; i++)
		if (map->items[i].number == map->items[i - 1].number)
			map->items[i].node = map->items[i - 1].node = NO_NODE;
	array_for_each(block, map) {
		struct physical_block *run = &map->items[runs - !!runs];

		if (runs && run->node == block->node &&
		    block->number - run->number == run->followers + 1)
			run->followers++;
		else
			map->items[runs++] = *block;
	}
	map->count = runs;
}

void physical_map_read(struct physical_map *map, const struct sysroot *root)
{
	struct ids nodes = { 0 }, blocks = { 0 };
	char size[32];

	sysroot_read(root, size, sizeof(size), "sys/devices/system/memory/block_size_bytes");
	map->block_bytes = strtoull(size, NULL, 16);
	sysroot_list_ids(root, &nodes, "node", "sys/devices/system/node");
	array_for_each(node, &nodes) {
		sysroot_list_ids(root, &blocks, "memory", "sys/devices/system/node/node%d", *node);
		array_for_each(block, &blocks)
			array_append(map, (struct physical_block){ *block, *node });
	}
	physical_map_order(map);
	array_free(&nodes);
	array_free(&blocks);
}

/* Not bsearch(): every sample comes here, and this has no branch to mispredict. */
int physical_map_node(const struct physical_map *map, uint64_t address)
{
	const struct physical_block *block = map->items;
	int number;

	if (!address || !map->count || !map->block_bytes || address / map->block_bytes > INT32_MAX)
		return NO_NODE;
	number = (int)(address / map->block_bytes);
	for (size_t count = map->count; count > 1; count -= count / 2)
		block += block[count / 2].number <= number ? count / 2 : 0;
	return number >= block->number && number - block->number <= block->followers ? block->node
										     : NO_NODE;
}
