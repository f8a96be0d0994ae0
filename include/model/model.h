/* A frame, summed up by process and by thread. No I/O. */
#ifndef NUMATOP_MODEL_MODEL_H
#define NUMATOP_MODEL_MODEL_H
#include "frame/frame.h"
#include "model/sampled.h"
#include "model/traffic.h"

struct node_activity {
	int node;
	struct usage usage;
	struct sampled sampled;
};

/* What a task that ran has used. */
struct activity {
	struct usage total;
	struct sampled sampled;
	uint32_t last_entry;	  /* of a process: where its list in model.entries_before starts */
	struct figure dram_bytes; /* of a task: its part of the sockets' traffic */
	ARRAY(struct node_activity) nodes;
};

struct model {
	const struct frame *frame;
	uint64_t number; /* from 1; no other model of this run has it */
	/* By the frame's indexes; NULL for a task that did not run. */
	struct activity **processes, **threads;
	struct activity machine; /* only its samples */
	/* By the profile's indexes: the frame's, or -1 for PID 0. */
	ptrdiff_t *sampled_processes;
	uint32_t *entries_before; /* each process's memory entries, as a list of indexes plus 1 */
	struct traffics traffics;
};

/* Borrows @frame until it is freed. */
struct model *model_build(const struct frame *frame);
void model_free(struct model *model); /* accepts NULL */
/*
 * Lookups add no tasks or samples, so the sums, which are by index, also hold for the successor of
 * a frame. A detached model has no pointer into any frame, and may only be attached again.
 */
const struct frame *model_detach(struct model *model);
void model_attach(struct model *model, const struct frame *frame);

/* Never NULL: what did not run has used nothing. */
const struct usage *activity_total(const struct activity *activity);
const struct usage *activity_on(const struct activity *activity, int node);

/* By the best method that gives one; unknown where the screen withholds it. */
struct figure activity_remote_percent(const struct frame *frame, const struct activity *activity);
/* The same without counters. */
struct figure sampled_remote_percent(const struct frame *frame, const struct sampled *sampled);
/* Leaves out the split by node. */
void activity_add(struct activity *sum, const struct activity *more);
/* With it, so the caller frees the sum's nodes. */
void activity_add_by_node(struct activity *sum, const struct activity *more);

/* @node is NO_NODE for all. */
struct sampled activity_sampled(const struct activity *activity, int node);

/* Walks a process's entries of memory samples, from a @entry of NULL. NULL after the last. */
const struct hist_entry *model_next_entry(const struct model *model, const struct activity *process,
					  const struct hist_entry *entry);

/* For model_build(). */
void model_share_traffic(struct model *model);

/* An index in the frame, or -1. */
ptrdiff_t model_find_process(const struct model *model, struct task_key key);
ptrdiff_t model_find_thread(const struct model *model, size_t process, pid_t tid);
#endif
