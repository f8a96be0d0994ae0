#include "engine/page_node.h"

/* A data source says only "here" or "elsewhere", so elsewhere is known only among two nodes. */
static int node_by_source(const struct topology *topology, const struct sample *sample)
{
	const struct memory_access *access = &sample->access;
	const struct node *nodes = topology->nodes.items;

	if (access->level == LEVEL_LOCAL_DRAM && topology->nodes.count == 1)
		return nodes[0].id;
	if (access->level == LEVEL_LOCAL_DRAM && !access->may_be_remote && !topology->has_sub_numa)
		return sample->cpu_node;
	if (access->level == LEVEL_REMOTE_DRAM && topology->nodes.count == 2 &&
	    sample->cpu_node != NO_NODE)
		return nodes[nodes[0].id == sample->cpu_node].id;
	return NO_NODE;
}

bool page_node_infer(struct sample *sample, const struct topology *topology,
		     const struct physical_map *physical)
{
	struct memory_access *access = &sample->access;
	bool may_be_remote = access->may_be_remote;

	sample->memory_node = physical_map_node(physical, access->physical);
	if (sample->memory_node == NO_NODE)
		sample->memory_node = node_by_source(topology, sample);
	if ((sample->memory_node != NO_NODE && sample->cpu_node != NO_NODE) ||
	    access->level != LEVEL_LOCAL_DRAM)
		return true;
	/* Without these loads, all would seem remote. */
	access->may_be_remote = false;
	return !topology->has_sub_numa && (!may_be_remote || topology->nodes.count == 1);
}
