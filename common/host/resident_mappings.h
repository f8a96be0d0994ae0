/* What is resident of single mappings, from which a residency gets its segments and its THP. */
#ifndef NUMATOP_HOST_RESIDENT_MAPPINGS_H
#define NUMATOP_HOST_RESIDENT_MAPPINGS_H
#include "host/residency.h"

/* The smallest transparent huge page that smaps counts, on any architecture. */
#define MIN_THP_BYTES (1ULL << 20)

/* One node's part of a mapping. */
struct resident_mapping {
	uint64_t start;
	int node;
	uint64_t bytes;
	enum memory_part part;	  /* MEMORY_PARTS in an estimate */
	uint64_t huge_page_bytes; /* 0 unless it has hugetlb pages */
	uint64_t max_map_count; /* of any of its pages; SOME_USERS if it is only known to be over 1
				 */
	bool may_be_shared;	/* it is of a file, and has no private copies */
};

/* By ascending start. */
struct resident_mappings {
	ARRAY_FIELDS(struct resident_mapping);
};

/* Never NULL: a node that is new gets an entry. */
struct node_bytes *residency_entry(struct residency *residency, int node);

/* From a line of numa_maps. */
void residency_parse_policy(char *policy, size_t size, const char *line);

/* Adds the segments, and takes from the nodes' bytes what was counted more than once. */
void segments_find(struct residency *residency, const struct resident_mappings *mappings,
		   const struct sysroot *root, pid_t pid);

/* From smaps. */
void thp_count(struct residency *residency, const struct resident_mappings *mappings,
	       const struct sysroot *root, pid_t pid);

/* Answers for single pages. Only root can tell whether one is part of a transparent huge page. */
struct page_probe {
	int pagemap_fd, flags_fd;
};

/* Returns whether it can tell huge pages. Either way, @probe is to be closed. */
bool page_probe_open(struct page_probe *probe, const struct sysroot *root, pid_t pid);
/* 1, 0, or -errno if it cannot tell. */
int page_probe_is_thp(const struct page_probe *probe, uint64_t address);
/* False too if it cannot tell. */
bool page_probe_is_mapped_once(const struct page_probe *probe, uint64_t address);
void page_probe_close(struct page_probe *probe);
#endif
