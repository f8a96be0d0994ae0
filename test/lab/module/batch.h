/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The module's side of the protocol by which a workload announces accesses: see ../load/batch.h. */
#ifndef FAKEPMU_BATCH_H
#define FAKEPMU_BATCH_H
#include <linux/types.h>

struct pt_regs;

enum batch_kind {
	/* What a workload can announce, in the order of the magic numbers: */
	DRAM_LOADS,
	STORES,	    /* that miss every cache */
	HITM_LOADS, /* of a line that another CPU has modified */
	/* What every busy CPU does besides: */
	LOAD_HITS,
	STORE_HITS,
	OTHER_OPS, /* no accesses at all */
};

/* Accesses of one kind to one address. */
struct batch {
	u64 accesses; /* 0: there is no batch */
	enum batch_kind kind;
	u64 address;
	u64 physical_address;
	int node;    /* of the page, or for HITM_LOADS of the other CPU */
	bool remote; /* @node is not this CPU's */
};

/*
 * Takes the batch that @regs announce, which lets the workload go on, or the steps of the chase
 * that they are in. Returns false if there is neither.
 */
bool batch_take(struct batch *batch, struct pt_regs *regs);
/* Gives hits the address of the stack. Returns false if that is not mapped just now. */
bool batch_place_hits(struct batch *batch, struct pt_regs *regs);
/* Of each access, in core cycles. */
unsigned int batch_latency(const struct batch *batch);

static inline bool batch_is_stores(const struct batch *batch)
{
	return batch->kind == STORES || batch->kind == STORE_HITS;
}

static inline bool batch_hits_l1(const struct batch *batch)
{
	return batch->kind == LOAD_HITS || batch->kind == STORE_HITS;
}
#endif
