/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* A ledger of the cache lines that move between CPUs and memory. Knows nothing of perf events. */
#ifndef FAKEPMU_TRAFFIC_H
#define FAKEPMU_TRAFFIC_H
#include "batch.h"

#define MAX_LAB_CPUS 8

/* A domain is the CPUs that share one of these, and their memory. Its first CPU names it. */
enum reach {
	ONE_CPU,
	ONE_DIE, /* a node with CPUs */
	ONE_SOCKET
};

enum flow {
	/* Of the domain's memory, by where the CPU is. */
	READS_BY_OWN_DIE,
	READS_BY_OTHER_DIE,
	READS_BY_OTHER_SOCKET,
	WRITES_BY_OWN_DIE,
	WRITES_BY_OTHER_DIE,
	WRITES_BY_OTHER_SOCKET,
	/* By the domain's CPUs: near is in their socket. */
	NEAR_LOADS,
	FAR_LOADS,
	NEAR_STORES,
	FAR_STORES,
	FLOW_COUNT
};

/* Every CPU must be online. Returns 0 or -errno. */
int traffic_init(void);
/* Books a batch that this CPU has made. */
void traffic_book(const struct batch *batch);
int traffic_domain(enum reach reach, int cpu);
/* Brings this CPU's view of the ledger up to date. Interrupts must be off. */
void traffic_look(void);
/* The lines in that view, each times the weight of its flow. */
u64 traffic_weigh(enum reach reach, int domain, const u32 weights[FLOW_COUNT]);
#endif
