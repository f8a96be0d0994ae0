/* Whether the evidence shows that processes are misplaced. The rules then find out why. */
#include "context.h"

#include "cpu_lists.h"
#include "model/node_kind.h"

/* A finding takes more to begin than to go on, so that it does not flicker. */
#define BEGIN_REMOTE_PCT 20
#define KEEP_REMOTE_PCT 15
/* Pages may be remote and yet cold, so placement alone must show more. */
#define BEGIN_PLACEMENT_PCT 30
#define KEEP_PLACEMENT_PCT 20
/* Less than this would stay in the caches. */
#define MIN_MISPLACED_BYTES (16 * MIB)
#define MIN_COUNTED_ACCESSES 1000

/* It spent a good part of the time where it may no longer run, and does not keep moving. */
static bool was_bound_anew(const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	uint64_t threads = 0;
	double elsewhere = 0;

	if (!context->knows_binding || !context->knows_threads || context->subject.has_exited)
		return false;
	array_for_each(node, &frame->nodes)
		if (!count_cpus_on(node, context->affinity->cpus))
			elsewhere += context_time_on(context, node);
	if (elsewhere < GOOD_PART)
		return false;
	array_for_each(thread, &frame->threads)
		threads += context->model->threads[thread - frame->threads.items] &&
			   ids_contain(&context->subject.pids,
				       frame->processes.items[thread->process].key.id);
	return context->activity.total.moves <= threads;
}

/* With tiering, the kernel puts them there on purpose. */
static bool holds_cold_pages(const struct frame *frame, const struct frame_node *node)
{
	return frame->balancing_mode & BALANCES_TIERS && node_speed_of(frame, node) == SPEED_SLOWER;
}

/* The least share of its data that is remote, were each thread as near to its own as can be. */
static double misplaced_data_pct(const struct rule_context *context)
{
	const struct pooled_memory *memory = &context->memory;
	double share = 0;

	array_for_each(node, &context->model->frame->nodes) {
		double there = (double)memory->nodes[index_of(context, node)].data_bytes /
			       (double)MAX(memory->total.data_bytes, 1);

		if (!context_is_fast_memory(context, node) &&
		    !holds_cold_pages(context->model->frame, node))
			share += MAX(there - context_time_on(context, node), 0);
	}
	return share * (double)memory->total.data_bytes < MIN_MISPLACED_BYTES ? 0 : 100 * share;
}

/* Fast memory beside its CPUs is another node, and still no loss. */
static double harmful_remote_pct(const struct rule_context *context)
{
	const struct frame_node *home = context_home(context);
	double fast = 0, at_home = home ? context->uses[index_of(context, home)] : 0;

	if (home && context->far.node && context_is_fast_memory(context, context->far.node))
		return 0;
	array_for_each(node, &context->model->frame->nodes)
		fast += context_is_fast_memory(context, node)
				? context->uses[index_of(context, node)]
				: 0;
	return fast ? MIN(context->remote_pct.number, 100 * (1 - fast - at_home))
		    : context->remote_pct.number;
}

static enum verdict judge_by_accesses(struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	const struct usage *usage = &context->activity.total;
	struct measured measured = { usage, frame->task_counters };
	struct figure margin = remote_margin_percent(frame, measured, &context->activity.sampled);

	context->basis = BASIS_ACCESSES;
	if (context->remote_pct.state == FIGURE_UNKNOWN)
		return VERDICT_UNKNOWN;
	if (metric_remote_percent(measured).state != FIGURE_UNKNOWN &&
	    usage->counts[COUNTER_RMA] + usage->counts[COUNTER_LMA] < MIN_COUNTED_ACCESSES)
		return VERDICT_FINE;
	context->misplaced_pct = harmful_remote_pct(context);
	if (context->misplaced_pct < (context->is_ongoing ? KEEP_REMOTE_PCT : BEGIN_REMOTE_PCT))
		return VERDICT_FINE;
	if (!context->is_ongoing && context->misplaced_pct - margin.number < KEEP_REMOTE_PCT)
		return VERDICT_UNKNOWN;
	return VERDICT_MISPLACED;
}

enum verdict context_judge(struct rule_context *context)
{
	bool has_placement = context->memory.is_known && context->runs.node;
	double data_pct = has_placement ? misplaced_data_pct(context) : 0;
	enum verdict verdict = judge_by_accesses(context);

	context->shows_in_placement = data_pct >= KEEP_PLACEMENT_PCT;
	if (was_bound_anew(context))
		return VERDICT_CHANGED;
	if (verdict != VERDICT_UNKNOWN || !has_placement)
		return verdict;
	context->basis = BASIS_PLACEMENT;
	context->misplaced_pct = data_pct;
	return data_pct >= (context->is_ongoing ? KEEP_PLACEMENT_PCT : BEGIN_PLACEMENT_PCT)
		       ? VERDICT_MISPLACED
		       : VERDICT_FINE;
}
