/* Nodes, CPUs and memory, as sysfs tells them. */
#ifndef NUMATOP_HOST_TOPOLOGY_H
#define NUMATOP_HOST_TOPOLOGY_H
#include "base/sysroot.h"

#define NO_NODE (-1)
#define NO_SOCKET (-1)
#define UNKNOWN_BYTES (-1)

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
	MEMORY_FIELDS
};

struct node {
	int id;
	int socket;	   /* NO_SOCKET unless all its online CPUs are in one */
	char *cpus;	   /* "0-3,8"; NULL where sysfs does not say */
	char *online_cpus; /* likewise */
	int cpu_count;	   /* online, and claimed by no lower node */
	struct ids distances;
	int64_t memory[MEMORY_FIELDS]; /* bytes, or UNKNOWN_BYTES */
};

struct topology {
	ARRAY(struct node) nodes; /* by ascending id */
	struct ids node_of_cpu;
	struct idset online;
	struct idset isolated; /* by isolcpus or nohz_full */
	bool has_sub_numa;     /* some socket holds several nodes with CPUs */
};

/* A kernel without NUMA gives one node. On failure, @topology is left empty. */
int topology_read(struct topology *topology, const struct sysroot *root, struct error *err);
/* The same if other CPUs are online than in @known. False if not, or on a failure. */
bool topology_read_if_changed(struct topology *topology, const struct topology *known,
			      const struct sysroot *root);
void topology_free(struct topology *topology);

/* Adds the CPUs that are online now. */
int topology_read_online(const struct sysroot *root, struct idset *online);
void node_read_memory(struct node *node, const struct sysroot *root);
int topology_socket_of(const struct sysroot *root, int cpu); /* or NO_SOCKET */
int topology_node_of(const struct topology *topology, int cpu);

/* @copy is overwritten, and is to be freed. */
void node_copy(struct node *copy, const struct node *node);
void node_free(struct node *node);
bool topology_splits_a_socket(const struct topology *topology);
#endif
