/* One NUMA node: its CPUs, what its memory holds, and what kind of memory that is. */
#ifndef NUMATOP_HOST_NODE_H
#define NUMATOP_HOST_NODE_H
#include "base/sysroot.h"

#define NODE_DIR "sys/devices/system/node"
#define NO_NODE (-1)
#define NO_SOCKET (-1)
#define UNKNOWN_BYTES (-1)
#define MAX_HUGE_POOLS 32

enum memory_field {
	MEMORY_TOTAL,
	MEMORY_FREE,
	MEMORY_ACTIVE,
	MEMORY_INACTIVE,
	MEMORY_DIRTY,
	MEMORY_WRITEBACK,
	MEMORY_MAPPED,
	MEMORY_FILE_PAGES, /* with the next */
	MEMORY_SHARED,
	/* These mean something only in a node that has_details. */
	MEMORY_ACTIVE_FILE,
	MEMORY_INACTIVE_FILE,
	MEMORY_ANONYMOUS,
	MEMORY_ANONYMOUS_THP,
	MEMORY_SHARED_THP,
	MEMORY_FILE_THP,
	MEMORY_FIELDS
};

/* The hugetlb pages of one size. */
struct huge_pool {
	uint64_t page_bytes, bytes, free_bytes;
	bool is_all_reserved; /* on the whole machine, so that migration gets none */
};

/* Recordings hold these numbers. */
enum node_device {
	NODE_DEVICE_UNKNOWN,
	NODE_DEVICE_GPU,
	NODE_DEVICE_CXL,
	NODE_DEVICE_PMEM,
	NODE_DEVICES
};

/* What is unknown is 0. */
struct node_traits {
	enum node_device device; /* that provides its memory */
	uint32_t tier;		 /* the kernel's number plus 1; a higher one is slower */
	/* As the firmware rates them, from the nearest CPUs: */
	uint64_t read_bytes_per_s, read_latency_ns;
};

struct node {
	int id;
	int socket;	     /* NO_SOCKET unless all its online CPUs are in one */
	char *cpus;	     /* "0-3,8"; NULL where sysfs does not say */
	char *online_cpus;   /* likewise */
	int cpu_count;	     /* online, and claimed by no lower node */
	char *isolated_cpus; /* NULL if there are none */
	struct ids distances;
	int64_t memory[MEMORY_FIELDS]; /* bytes, or UNKNOWN_BYTES */
	ARRAY(struct huge_pool) pools;
	bool has_details; /* the pools and the later fields of memory, which some files lack */
	struct node_traits traits;
};

/* Reads the traits too, the first time and whenever memory has been added or removed. */
void node_read_memory(struct node *node, const struct sysroot *root);
struct node_traits node_read_traits(const struct sysroot *root, int node);

/* @copy is overwritten, and is to be freed. */
void node_copy(struct node *copy, const struct node *node);
void node_free(struct node *node);
#endif
