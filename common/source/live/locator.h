/* Finds the nodes of sampled pages: by physical address where there is one, else by asking. */
#ifndef NUMATOP_SOURCE_LOCATOR_H
#define NUMATOP_SOURCE_LOCATOR_H
#include "batch.h"
#include "host/physical.h"

struct located_page {
	struct {
		uint64_t pid, address;
	} key;
	int node;
	bool was_asked;
};

/* Zero it, set the root, and read its physical map. */
struct locator {
	const struct sysroot *root;
	struct physical_map physical;
	ARRAY(struct located_page) pages; /* recent answers */
	struct tabulation index;
	uint64_t since_ns;
};

/* Sets the memory node of each sample among @items, which is NO_NODE where a lookup fails. */
void locator_locate(struct locator *locator, struct batch_item *items, size_t count,
		    uint64_t now_ns);
/* So that the next answers are fresh. */
void locator_forget(struct locator *locator);
/* The node by @access's physical address alone. */
int locator_physical_node(const struct locator *locator, const struct memory_access *access);
void locator_free(struct locator *locator);
#endif
