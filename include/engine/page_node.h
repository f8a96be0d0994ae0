/* The node of a sampled page that cannot be looked up any more, as in a file. */
#ifndef NUMATOP_ENGINE_PAGE_NODE_H
#define NUMATOP_ENGINE_PAGE_NODE_H
#include "engine/aggregate.h"
#include "host/physical.h"

/*
 * Sets it by the physical address, or else by the data source. Returns false if the access counts
 * as local although it may have been another node's.
 */
bool page_node_infer(struct sample *sample, const struct topology *topology,
		     const struct physical_map *physical);
#endif
