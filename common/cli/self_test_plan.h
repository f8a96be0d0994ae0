/* Where the self-test runs, and on how much memory. */
#ifndef NUMATOP_CLI_SELF_TEST_PLAN_H
#define NUMATOP_CLI_SELF_TEST_PLAN_H
#include "host/allowance.h"
#include "host/topology.h"

/* What one node offers. */
struct venue {
	const struct node *node;
	int cpu;	   /* -1 if we may use none of its CPUs */
	uint64_t bytes;	   /* of its buffer; 0 if it can have none */
	char obstacle[96]; /* why not */
};

struct test_plan {
	ARRAY(struct venue) venues; /* in the order of the topology's nodes */
	const struct venue *home;   /* whose CPU makes the traffic */
	const struct venue *far;    /* NULL if no other node with CPUs can have a buffer */
};

/* Borrows @topology. Whatever the result, the venues are to be freed. */
int test_plan_make(struct test_plan *plan, const struct topology *topology,
		   const struct allowance *allowance, const struct sysroot *root,
		   struct error *err);
#endif
