// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
#include <linux/atomic.h>
#include <linux/smp.h>
#include <linux/topology.h>

#include "traffic.h"

#define MAX_LAB_NODES 8
#define NO_CPU (-1)

/* In the order of the flows. */
enum distance {
	OWN_DIE,
	OTHER_DIE,
	OTHER_SOCKET
};

static struct {
	atomic64_t loads, stores;
} ledger[MAX_LAB_CPUS][MAX_LAB_NODES];

struct lines {
	u64 loads, stores;
};

/* The ledger as each CPU last looked at it. */
static struct lines views[MAX_LAB_CPUS][MAX_LAB_CPUS][MAX_LAB_NODES];

/* Both are filled once, because the kernel forgets where an offline CPU is. */
static int domains[ONE_SOCKET + 1][MAX_LAB_CPUS];
static int first_cpu_of_node[MAX_LAB_NODES];

int traffic_init(void)
{
	int cpu, node, other;

	if (nr_cpu_ids > MAX_LAB_CPUS || nr_node_ids > MAX_LAB_NODES)
		return -E2BIG;
	for (node = 0; node < nr_node_ids; node++)
		first_cpu_of_node[node] = NO_CPU;
	for_each_online_cpu(cpu) {
		node = cpu_to_node(cpu);
		if (first_cpu_of_node[node] == NO_CPU)
			first_cpu_of_node[node] = cpu;
		for_each_online_cpu(other)
			if (topology_physical_package_id(other) ==
			    topology_physical_package_id(cpu))
				break;
		domains[ONE_CPU][cpu] = cpu;
		domains[ONE_DIE][cpu] = first_cpu_of_node[node];
		domains[ONE_SOCKET][cpu] = other;
	}
	return 0;
}

void traffic_book(const struct batch *batch)
{
	int cpu = smp_processor_id();

	if (!batch->accesses)
		return;
	if (batch->kind == DRAM_LOADS)
		atomic64_add(batch->accesses, &ledger[cpu][batch->node].loads);
	else if (batch->kind == STORES)
		atomic64_add(batch->accesses, &ledger[cpu][batch->node].stores);
}

void traffic_look(void)
{
	int cpu, node;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		for (node = 0; node < nr_node_ids; node++)
			views[smp_processor_id()][cpu][node] =
				(struct lines){ atomic64_read(&ledger[cpu][node].loads),
						atomic64_read(&ledger[cpu][node].stores) };
}

int traffic_domain(enum reach reach, int cpu)
{
	return domains[reach][cpu];
}

static enum distance distance_between(int cpu, int home)
{
	if (home == NO_CPU || domains[ONE_SOCKET][cpu] != domains[ONE_SOCKET][home])
		return OTHER_SOCKET;
	return domains[ONE_DIE][cpu] == home ? OWN_DIE : OTHER_DIE;
}

static u64 weigh_entry(enum reach reach, int domain, const u32 *weights, int cpu, int node)
{
	const struct lines *seen = &views[smp_processor_id()][cpu][node];
	u64 loads = seen->loads, stores = seen->stores;
	int home = first_cpu_of_node[node];
	enum distance distance = distance_between(cpu, home);
	bool is_far = distance == OTHER_SOCKET;
	u64 sum = 0;

	if (home != NO_CPU && domains[reach][home] == domain)
		sum += loads * weights[READS_BY_OWN_DIE + distance] +
		       stores * weights[WRITES_BY_OWN_DIE + distance];
	if (domains[reach][cpu] == domain)
		sum += loads * weights[is_far ? FAR_LOADS : NEAR_LOADS] +
		       stores * weights[is_far ? FAR_STORES : NEAR_STORES];
	return sum;
}

u64 traffic_weigh(enum reach reach, int domain, const u32 weights[FLOW_COUNT])
{
	int cpu, node;
	u64 sum = 0;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		for (node = 0; node < nr_node_ids; node++)
			sum += weigh_entry(reach, domain, weights, cpu, node);
	return sum;
}
