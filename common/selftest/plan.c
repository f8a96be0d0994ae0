#include "plan.h"

#include "base/util.h"

/* For firmware that does not describe the last level. */
#define ASSUMED_CACHE_BYTES (32 * MIB)
#define MIN_LAST_LEVEL (4 * MIB)
/* A buffer is at least this many times the cache, unless that is over the largest. */
#define CACHE_MULTIPLE 4
#define MIN_BUFFER (64 * MIB)
#define MAX_BUFFER (2 * GIB)

static uint64_t cache_bytes_of(const struct sysroot *root, int cpu)
{
	uint64_t largest = 0;
	char text[32];

	for (int index = 0;
	     sysroot_read(root, text, sizeof(text),
			  "sys/devices/system/cpu/cpu%d/cache/index%d/size", cpu, index) > 0;
	     index++)
		largest = MAX(largest, strtoull(text, NULL, 10) * KIB);
	return largest < MIN_LAST_LEVEL ? ASSUMED_CACHE_BYTES : largest;
}

/* Isolated CPUs have no events, and work that must not be disturbed. */
static int usable_cpu_of(const struct topology *topology, const struct allowance *allowance,
			 int node)
{
	idset_for_each(cpu, &allowance->cpus)
		if (idset_has(&topology->online, cpu) && !idset_has(&topology->isolated, cpu) &&
		    topology_node_of(topology, cpu) == node)
			return cpu;
	return -1;
}

/* A buffer takes at most half of what is free, so that nobody's memory is reclaimed for it. */
static void offer_memory(struct test_node *test_node, const struct allowance *allowance,
			 const struct sysroot *root, uint64_t bytes)
{
	const struct node *node = test_node->node;
	int64_t free_bytes = node->memory[MEMORY_FREE];
	size_t size = sizeof(test_node->obstacle);

	if (!node->memory[MEMORY_TOTAL])
		snprintf(test_node->obstacle, size, "it has no memory");
	else if (idset_size(&allowance->nodes) && !idset_has(&allowance->nodes, node->id))
		snprintf(test_node->obstacle, size, "the cpuset does not allow its memory");
	else if (free_bytes == UNKNOWN_BYTES ||
		 (uint64_t)free_bytes < 2 * bytes + node_reserve_bytes(root, node->id))
		snprintf(test_node->obstacle, size, "under %llu MiB of it can be spared",
			 2 * bytes / MIB);
	else if (allowance->cgroup_bytes < 2 * bytes)
		snprintf(test_node->obstacle, size, "the cgroup's limit leaves under %llu MiB",
			 2 * bytes / MIB);
	else
		test_node->bytes = bytes;
}

/* The most distant is the surest to be remote to every counter. Few count CPU-less memory. */
static const struct test_node *farthest_from_home(const struct test_plan *plan)
{
	const struct ids *distances = &plan->home->node->distances;
	const struct test_node *far = NULL;
	int longest = -1;

	for (size_t i = 0; i < plan->test_nodes.count; i++) {
		const struct test_node *test_node = &plan->test_nodes.items[i];
		int distance = i < distances->count ? distances->items[i] : 0;

		/* Firmware without a table of distances gives all other nodes the same. */
		distance = 2 * distance + (test_node->node->socket != plan->home->node->socket);
		if (test_node != plan->home && test_node->bytes && test_node->node->cpu_count &&
		    distance > longest) {
			far = test_node;
			longest = distance;
		}
	}
	return far;
}

int test_plan_make(struct test_plan *plan, const struct topology *topology,
		   const struct allowance *allowance, const struct sysroot *root, struct error *err)
{
	uint64_t bytes = MIN_BUFFER;

	*plan = (struct test_plan){ 0 };
	array_for_each(node, &topology->nodes) {
		int cpu = usable_cpu_of(topology, allowance, node->id);
		uint64_t cache_bytes = cpu < 0 ? 0 : cache_bytes_of(root, cpu);

		array_append(&plan->test_nodes, (struct test_node){ node, cpu });
		while (bytes < MAX_BUFFER && bytes < CACHE_MULTIPLE * cache_bytes)
			bytes *= 2;
	}
	array_for_each(test_node, &plan->test_nodes) {
		offer_memory(test_node, allowance, root, bytes);
		if (test_node->cpu >= 0 &&
		    (!plan->home || (test_node->bytes && !plan->home->bytes)))
			plan->home = test_node;
	}
	if (!plan->home)
		return error_set(err, -EINVAL, "the self-test needs a CPU that is not isolated");
	plan->far = farthest_from_home(plan);
	return 0;
}
