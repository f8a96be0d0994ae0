/* What the rules of advice know about a process, or about several that are judged as one. */
#ifndef NUMATOP_ADVICE_CONTEXT_H
#define NUMATOP_ADVICE_CONTEXT_H
#include "pooled_memory.h"
#include "services.h"

/* A node that has so much of something has it. With the rest, it has a good part. */
#define MAJORITY 0.8
#define GOOD_PART 0.2

struct node_share {
	const struct frame_node *node; /* or NULL */
	double share;
};

/* What the findings before this one would take of a node. */
struct claim {
	double cpus;
	uint64_t small_bytes, huge_bytes;
};

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_FINE,
	VERDICT_MISPLACED,
	VERDICT_CHANGED, /* it was bound anew, so the interval's figures are of the past */
};

struct rule_context {
	const struct model *model;
	const struct claim *claims; /* by the frame's indexes of nodes */
	bool is_ongoing;	    /* it had a finding of this kind, which takes less to keep */
	/* The rest is zero for the machine. */
	const struct ids *members; /* the frame's indexes, the busiest first */
	const struct frame_process *leader;
	struct finding_subject subject;
	struct cgroup_name owner;
	char name[120]; /* for a sentence */
	bool is_whole;	/* no other process of its service is left out */

	struct activity activity;
	double busy_cpus; /* for perf.data, its share of the samples */
	struct figure remote_pct;
	uint64_t migrated_bytes; /* by NUMA balancing, in the interval */
	struct migration_streak streak;

	const struct affinity *affinity; /* the leader's; never NULL */
	bool knows_binding;		 /* of every process that lives */
	bool knows_threads;
	bool is_pinned; /* its threads or processes have CPUs of their own */
	struct pooled_memory memory;

	double *uses; /* by node: the share of its sampled accesses, or else of its data */
	bool is_use_sampled;
	struct node_share runs; /* where most of its time is */
	struct node_share hot;	/* most of its use */
	struct node_share far;	/* the same, but neither where it runs nor in fast memory there */

	/* From context_judge(): */
	enum basis basis;
	double misplaced_pct;
	bool shows_in_placement;
};

/* What was read more than @max_age_ns before the frame's end is out of date. */
void context_init(struct rule_context *context, const struct model *model,
		  const struct service *service, const struct ids *members, uint64_t max_age_ns);
void context_free(struct rule_context *context);
enum verdict context_judge(struct rule_context *context);

/* The node that it runs on, or NULL if it is spread over several. */
const struct frame_node *context_home(const struct rule_context *context);
double context_time_on(const struct rule_context *context, const struct frame_node *node);
/* Its sampled loads that another node's cache served. */
struct sample_sum context_bounced(const struct rule_context *context);
/* Whether its affinity has CPUs of another node. */
bool context_may_leave(const struct rule_context *context, const struct frame_node *node);
/* Faster than DRAM, and as near to where it runs as can be. */
bool context_is_fast_memory(const struct rule_context *context, const struct frame_node *node);
/* The busiest node that runs a good part of it and is not in the list @nodes, or NULL. */
const struct frame_node *context_shut_out(const struct rule_context *context, const char *nodes);
/* The nodes that its memory policy names, or NULL. */
const char *context_policy_nodes(const struct rule_context *context);
bool context_is_interleaved(const struct rule_context *context);
/* Whether a good part of its memory is mapped by other processes too. */
bool context_shares_much(const struct rule_context *context);
/* One that it holds on @node, or on any for NULL. NULL if there is none. */
const struct held_device *context_device_on(const struct rule_context *context,
					    const struct frame_node *node);
/* The cached file that is most of what it uses on @node, or NULL. */
const struct segment *context_hot_file(const struct rule_context *context,
				       const struct frame_node *node);

static inline const struct frame_process *member_at(const struct rule_context *context,
						    const int *member)
{
	return &context->model->frame->processes.items[*member];
}

static inline size_t index_of(const struct rule_context *context, const struct frame_node *node)
{
	return (size_t)(node - context->model->frame->nodes.items);
}

/* Sets @entry to each of its entries of memory samples. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define context_for_each_entry(entry, context)                                                     \
	array_for_each(entry##_member, (context)->members)                                         \
		for (const struct hist_entry *entry = NULL;                                        \
		     (context)->model->processes[*entry##_member] &&                               \
		     (entry = model_next_entry((context)->model,                                   \
					       (context)->model->processes[*entry##_member],       \
					       entry));)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
