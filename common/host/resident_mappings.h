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
	uint64_t max_map_count;	  /* of any of its pages */
	bool may_be_shared;	  /* it is of a file, and has no private copies */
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

/* Tells whether single pages are part of a transparent huge one. Only root can. */
struct thp_probe {
	int pagemap_fd, flags_fd;
};

/* Whatever the result, @probe is to be closed. */
bool thp_probe_open(struct thp_probe *probe, const struct sysroot *root, pid_t pid);
/* 1, 0, or -errno if it cannot tell. */
int thp_probe_ask(const struct thp_probe *probe, uint64_t address);
void thp_probe_close(struct thp_probe *probe);
#endif
