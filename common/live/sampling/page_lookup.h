/* Finds the nodes of sampled pages: by physical address where there is one, else by asking. */
#ifndef NUMATOP_LIVE_SAMPLING_PAGE_LOOKUP_H
#define NUMATOP_LIVE_SAMPLING_PAGE_LOOKUP_H
#include "batch.h"
#include "host/physical.h"

struct located_page {
	struct {
		uint64_t pid, address;
	} key;
	int node;
	bool was_looked_up;
};

/* Zero it, set the root, and read its physical map. */
struct page_lookup {
	const struct sysroot *root;
	struct physical_map physical;
	ARRAY(struct located_page) pages; /* recent results */
	struct hash_table index;
	uint64_t since_ns;
};

/* Sets the memory node of each sample among @items, which is NO_NODE where a lookup fails. */
void page_lookup_locate(struct page_lookup *lookup, struct batch_item *items, size_t count,
			uint64_t now_ns);
/* So that the next results are fresh. */
void page_lookup_forget(struct page_lookup *lookup);
/* The node by @access's physical address alone. */
int page_lookup_physical_node(const struct page_lookup *lookup, const struct memory_access *access);
void page_lookup_free(struct page_lookup *lookup);
#endif
