#include "host/topology.h"

#include "base/util.h"
#include <limits.h>
#include <sched.h>
#include <unistd.h>

#define CPU_DIR "sys/devices/system/cpu"

/*
 * In a container, lxcfs shows as many CPUs as it may use, numbered from 0. That is plain when we
 * may run on another. The nodes' lists are true, and hold only CPUs that are online.
 */
static void add_hidden_cpus(const struct sysroot *root, struct idset *online)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	int hidden;
	struct ids nodes = { 0 };

	if (sched_getaffinity(0, sizeof(allowed), allowed))
		return;
	hidden = CPU_COUNT_S(sizeof(allowed), allowed);
	idset_for_each(cpu, online)
		hidden -= CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed) != 0;
	if (!hidden)
		return;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed))
			idset_add(online, cpu);
	sysroot_list_ids(root, &nodes, "node", NODE_DIR);
	array_for_each(node, &nodes)
		sysroot_idset(root, online, NODE_DIR "/node%d/cpulist", *node);
	array_free(&nodes);
}

static int read_node_cpus(struct idset *cpus, int id, const struct sysroot *root)
{
	int rc = sysroot_idset(root, cpus, NODE_DIR "/node%d/cpulist", id);
	char *mask;

	if (rc != -ENOENT)
		return rc;
	mask = sysroot_line(root, NODE_DIR "/node%d/cpumap", id);
	rc = mask ? idset_parse_mask(cpus, mask) : -errno;
	free(mask);
	return rc;
}

/* Old kernels and some collectors leave the list out. Each CPU may still say that it is offline. */
static int infer_online(const struct sysroot *root, struct idset *online)
{
	struct idset present = { 0 };
	struct ids ids = { 0 };
	int rc = 0;

	sysroot_list_ids(root, &ids, "cpu", CPU_DIR);
	for (size_t i = 0; !rc && i < ids.count; i++)
		rc = idset_add(&present, ids.items[i]);
	sysroot_list_ids(root, &ids, "node", NODE_DIR);
	for (size_t i = 0; i < MIN(ids.count, MAX_NODES); i++)
		read_node_cpus(&present, ids.items[i], root);
	idset_for_each(cpu, &present) {
		long is_online = 1;

		sysroot_number(root, &is_online, CPU_DIR "/cpu%d/online", cpu);
		if (is_online)
			idset_add(online, cpu);
	}
	array_free(&ids);
	array_free(&present);
	return rc || idset_size(online) ? rc : -ENOENT;
}

int topology_read_online(const struct sysroot *root, struct idset *online)
{
	int rc = sysroot_idset(root, online, CPU_DIR "/online");

	if (!rc && root->is_host)
		add_hidden_cpus(root, online);
	if (rc == -ENOENT && !root->is_host)
		return infer_online(root, online);
	/* Some containers mount no sysfs. */
	if (rc == -ENOENT) {
		rc = 0;
		for (int cpu = 0; !rc && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
			rc = idset_add(online, cpu);
	}
	return rc;
}

static void read_distances(struct node *node, const struct sysroot *root)
{
	char *line = sysroot_line(root, NODE_DIR "/node%d/distance", node->id), *end;

	for (const char *at = line; at; at = end) {
		long distance = strtol(at, &end, 10);

		if (end == at || node->distances.count == MAX_NODES)
			break;
		array_append(&node->distances, (int)CLAMP(distance, 0, INT_MAX));
	}
	free(line);
}

int topology_socket_of(const struct sysroot *root, int cpu)
{
	long package = NO_SOCKET;

	sysroot_number(root, &package, CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
	return (int)package;
}

static int socket_of(const struct idset *cpus, const struct sysroot *root)
{
	int socket = NO_SOCKET;

	idset_for_each(cpu, cpus) {
		int package = topology_socket_of(root, cpu);

		if (socket != NO_SOCKET && package != NO_SOCKET && package != socket)
			return NO_SOCKET;
		socket = package == NO_SOCKET ? socket : package;
	}
	return socket;
}

static void claim_cpus(struct topology *topology, struct node *node, const struct idset *cpus,
		       const struct sysroot *root)
{
	struct idset online = { 0 }, isolated = { 0 };

	idset_for_each(cpu, cpus) {
		bool is_online = idset_has(&topology->online, cpu);

		while (topology->node_of_cpu.count <= (size_t)cpu)
			array_append(&topology->node_of_cpu, NO_NODE);
		if (is_online)
			idset_add(&online, cpu);
		if (idset_has(&topology->isolated, cpu))
			idset_add(&isolated, cpu);
		if (topology->node_of_cpu.items[cpu] == NO_NODE) {
			topology->node_of_cpu.items[cpu] = node->id;
			node->cpu_count += is_online;
		}
	}
	node->socket = socket_of(&online, root);
	node->cpus = idset_format(cpus);
	node->online_cpus = idset_format(&online);
	node->isolated_cpus = isolated.count ? idset_format(&isolated) : NULL;
	array_free(&isolated);
	array_free(&online);
}

static int explain(struct error *err, int code, const char *what)
{
	if (code == -E2BIG)
		return error_set(err, code, "cannot read %s: " LIMIT_FORMAT, what,
				 (unsigned long long)MAX_CPUS, "CPUs");
	if (code == -EFBIG)
		return error_set(err, code, "cannot read %s: " LIMIT_FORMAT, what,
				 MAX_COPIED_BYTES / MIB, "MiB");
	return error_errno(err, code, "cannot read %s", what);
}

static int add_node(struct topology *topology, int id, bool is_whole_machine,
		    const struct sysroot *root, struct error *err)
{
	struct node *node = array_push(&topology->nodes);
	struct idset cpus = { 0 };
	char what[64];
	int rc;

	*node = (struct node){ .id = id, .socket = NO_SOCKET };
	node_read_memory(node, root);
	rc = is_whole_machine ? 0 : read_node_cpus(&cpus, id, root);
	if (!rc)
		claim_cpus(topology, node, is_whole_machine ? &topology->online : &cpus, root);
	array_free(&cpus);
	if (!rc || rc == -ENOENT) {
		read_distances(node, root);
		return 0;
	}
	snprintf(what, sizeof(what), "the CPUs of " NODE_DIR "/node%d", id);
	return explain(err, rc, what);
}

bool topology_splits_a_socket(const struct topology *topology)
{
	array_for_each(node, &topology->nodes)
		for (const struct node *lower = topology->nodes.items; lower < node; lower++)
			if (node->cpu_count && lower->cpu_count && node->socket != NO_SOCKET &&
			    node->socket == lower->socket)
				return true;
	return false;
}

int topology_read(struct topology *topology, const struct sysroot *root, struct error *err)
{
	struct ids ids = { 0 };
	int rc;

	*topology = (struct topology){ 0 };
	rc = topology_read_online(root, &topology->online);
	/* Either file may be missing, and nohz_full reads "(null)" when it is not in use. */
	sysroot_idset(root, &topology->isolated, CPU_DIR "/isolated");
	sysroot_idset(root, &topology->isolated, CPU_DIR "/nohz_full");
	sysroot_list_ids(root, &ids, "node", NODE_DIR);
	if (rc < 0)
		explain(err, rc, CPU_DIR "/online");
	else if (!ids.count)
		rc = add_node(topology, 0, true, root, err);
	else if (ids.items[ids.count - 1] >= MAX_NODES)
		rc = error_set(err, -E2BIG, "cannot read " NODE_DIR ": " LIMIT_FORMAT,
			       (unsigned long long)MAX_NODES, "nodes");
	for (size_t i = 0; !rc && i < ids.count; i++)
		rc = add_node(topology, ids.items[i], false, root, err);
	array_free(&ids);
	if (rc < 0) {
		topology_free(topology);
		return rc;
	}
	topology->has_sub_numa = topology_splits_a_socket(topology);
	return 0;
}

bool topology_read_if_changed(struct topology *topology, const struct topology *known,
			      const struct sysroot *root)
{
	struct idset online = { 0 };
	struct error ignored;
	bool has_changed =
		!topology_read_online(root, &online) && !idset_equal(&online, &known->online);

	array_free(&online);
	return has_changed && !topology_read(topology, root, &ignored);
}

int topology_node_of(const struct topology *topology, int cpu)
{
	return (size_t)cpu < topology->node_of_cpu.count ? topology->node_of_cpu.items[cpu]
							 : NO_NODE;
}

void topology_free(struct topology *topology)
{
	array_for_each(node, &topology->nodes)
		node_free(node);
	array_free(&topology->nodes);
	array_free(&topology->node_of_cpu);
	array_free(&topology->online);
	array_free(&topology->isolated);
}
