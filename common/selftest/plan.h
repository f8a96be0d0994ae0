/* Where the self-test runs, and on how much memory. */
#ifndef NUMATOP_SELFTEST_PLAN_H
#define NUMATOP_SELFTEST_PLAN_H
#include "host/allowance.h"
#include "host/topology.h"

/* What one node offers. */
struct test_node {
	const struct node *node;
	int cpu;	   /* -1 if we may use none of its CPUs */
	uint64_t bytes;	   /* of its buffer; 0 if it can have none */
	char obstacle[96]; /* why not */
};

struct test_plan {
	ARRAY(struct test_node) test_nodes; /* in the order of the topology's nodes */
	const struct test_node *home;	    /* whose CPU makes the traffic */
	const struct test_node *far;	    /* NULL if no other node with CPUs can have a buffer */
};

/* Borrows @topology. Whatever the result, the test nodes are to be freed. */
int test_plan_make(struct test_plan *plan, const struct topology *topology,
		   const struct allowance *allowance, const struct sysroot *root,
		   struct error *err);
#endif
