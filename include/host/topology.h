/* Nodes, CPUs and memory, as sysfs tells them. */
#ifndef NUMATOP_HOST_TOPOLOGY_H
#define NUMATOP_HOST_TOPOLOGY_H
#include "host/node.h"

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
int topology_socket_of(const struct sysroot *root, int cpu); /* or NO_SOCKET */
int topology_node_of(const struct topology *topology, int cpu);

bool topology_splits_a_socket(const struct topology *topology);
#endif
