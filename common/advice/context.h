/* What the rules of advice know about one process. */
#ifndef NUMATOP_ADVICE_CONTEXT_H
#define NUMATOP_ADVICE_CONTEXT_H
#include "advice/advice.h"

/* A node that has so much of something has it. */
#define MAJORITY 0.8

struct node_share {
	const struct frame_node *node; /* or NULL */
	double share;
};

struct rule_context {
	const struct model *model;
	const struct frame_process *process;
	const struct activity *activity;
	const struct residency *residency; /* or NULL */
	const struct affinity *affinity;   /* never NULL */
	double busy_cpus;		   /* for perf.data, its share of the samples */
	struct figure remote_pct;
	struct node_share runs; /* where most of its time is */
	struct node_share hot;	/* most of its sampled accesses, or else of its bytes */
	struct node_share far;	/* the same among the nodes but that where it runs */
	bool is_hot_sampled;
};

struct rule_context context_of(const struct model *model, size_t index);
/* The node that it runs on, or NULL if it is spread over several. */
const struct frame_node *context_home(const struct rule_context *context);
/* The busiest node that runs a good part of it and is not in the list @nodes, or NULL. */
const struct frame_node *context_shut_out(const struct rule_context *context, const char *nodes);
/* False too where its size is unknown. */
bool context_has_room(const struct rule_context *context, const struct frame_node *node,
		      double reclaimable_bytes);
/* There is room, and its cpuset allows the node. */
bool context_memory_fits(const struct rule_context *context, const struct frame_node *node);
bool context_threads_fit(const struct rule_context *context, const struct frame_node *node);

/* Those of @list that are online on @node. The caller frees the set. */
struct idset cpus_on(const struct frame_node *node, const char *list);
size_t count_cpus_on(const struct frame_node *node, const char *list);
#endif
