/* What a node's memory is, by the firmware's ratings, the kernel's tiers and the drivers. */
#include "host/node.h"

#include "base/util.h"
#include <limits.h>
#include <string.h>

#define TIER_DIR "sys/devices/virtual/memory_tiering"
#define DAX_DIR "sys/bus/dax/devices"
#define NVIDIA_DIR "proc/driver/nvidia/gpus"

static uint64_t read_rating(const struct sysroot *root, int node, int class, const char *file)
{
	long rating = 0;

	sysroot_number(root, &rating, NODE_DIR "/node%d/access%d/initiators/%s", node, class, file);
	return (uint64_t)CLAMP(rating, 0, UINT32_MAX);
}

/* Class 0 rates the best initiator of any kind, which may be a GPU. Class 1 knows only CPUs. */
static int access_class(const struct sysroot *root, int node)
{
	struct stat status;

	return !sysroot_stat(root, &status, NODE_DIR "/node%d/access1/initiators", node);
}

static uint32_t read_tier(const struct sysroot *root, int node)
{
	struct ids tiers = { 0 };
	uint32_t found = 0;

	sysroot_list_ids(root, &tiers, "memory_tier", TIER_DIR);
	array_for_each(tier, &tiers) {
		struct idset nodes = { 0 };

		sysroot_idset(root, &nodes, TIER_DIR "/memory_tier%d/nodelist", *tier);
		if (idset_has(&nodes, node))
			found = (uint32_t)*tier + 1;
		array_free(&nodes);
	}
	array_free(&tiers);
	return found;
}

/* A DAX device's parents tell. One under "hmem" may be HBM as well as CXL. */
static enum node_device find_dax_device(const struct sysroot *root, int node)
{
	enum node_device device = NODE_DEVICE_UNKNOWN;
	struct strings names = { 0 };

	sysroot_list(root, &names, DAX_DIR);
	array_for_each(name, &names) {
		char path[PATH_MAX];
		long target;

		if (sysroot_number(root, &target, DAX_DIR "/%s/target_node", *name) < 0 ||
		    target != node ||
		    sysroot_link(root, path, sizeof(path), DAX_DIR "/%s", *name) < 0)
			continue;
		if (strstr(path, "/ndbus"))
			device = NODE_DEVICE_PMEM;
		else if (strstr(path, "/decoder"))
			device = NODE_DEVICE_CXL;
	}
	strings_free(&names);
	return device;
}

static bool is_gpu_memory(const struct sysroot *root, int node)
{
	struct strings gpus = { 0 };
	bool is_found = false;

	sysroot_list(root, &gpus, NVIDIA_DIR);
	array_for_each(gpu, &gpus) {
		char *number = sysroot_field(root, "Node:", NVIDIA_DIR "/%s/numa_status", *gpu);

		is_found |= number && strtol(number, NULL, 10) == node;
		free(number);
	}
	strings_free(&gpus);
	return is_found;
}

struct node_traits node_read_traits(const struct sysroot *root, int node)
{
	int class = access_class(root, node);

	return (struct node_traits){
		is_gpu_memory(root, node) ? NODE_DEVICE_GPU : find_dax_device(root, node),
		read_tier(root, node),
		read_rating(root, node, class, "read_bandwidth") * MIB,
		read_rating(root, node, class, "read_latency"),
	};
}
