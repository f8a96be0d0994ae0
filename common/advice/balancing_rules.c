/* The rules about what NUMA balancing and tiering do to a process's pages. */
#include "rules.h"

#include "moves.h"

/* Times its size: so the pages have moved more than once. */
#define MANY_TIMES 2
#define LONG_STREAK_NS (120 * NS_PER_S)
#define MIN_PROGRESS_PCT 5
#define MAX_CURE_S 300

static double seconds_of_streak(const struct rule_context *context)
{
	return seconds_of(context->model->frame->end_ns - context->streak.since_ns);
}

/* In a large process a hot part can go back and forth, and only the remote share shows it. */
static bool makes_no_progress(const struct rule_context *context)
{
	const struct migration_streak *streak = &context->streak;

	return seconds_of_streak(context) >= seconds_of(LONG_STREAK_NS) &&
	       context->basis == BASIS_ACCESSES && streak->first_remote_pct &&
	       context->misplaced_pct >= 100 * GOOD_PART &&
	       context->misplaced_pct > streak->first_remote_pct - MIN_PROGRESS_PCT &&
	       (double)streak->bytes >=
		       GOOD_PART * (double)pooled_memory_max_bytes(&context->memory);
}

bool advise_bouncing_pages(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *target = context->runs.node;
	uint64_t size = pooled_memory_max_bytes(&context->memory);
	enum obstacle obstacle, for_memory;

	if (!context->migrated_bytes || !context->memory.is_bounded || !size || !target ||
	    (context->streak.bytes < MANY_TIMES * size && !makes_no_progress(context)))
		return false;
	set_headline(finding,
		     "Pages of %s go back and forth: NUMA balancing moved %.2f GiB in %.0f s, and "
		     "it has %.2f GiB.",
		     context->name, gib_of((double)context->streak.bytes),
		     seconds_of_streak(context), gib_of((double)size));
	if (context_home(context) && context->affinity->cpus &&
	    !context_may_leave(context, target)) {
		add_evidence(finding, "It keeps to one node, so the pages go between tiers, or "
				      "other processes pull at them.");
		return true;
	}
	obstacle = thread_obstacle(context, target);
	for_memory = memory_obstacle(context, NULL, target);
	if (!obstacle && (!for_memory || for_memory == OBSTACLE_NOTHING_TO_MOVE)) {
		add_evidence(finding, "With all its threads on node %d, the pages would settle.",
			     target->node.id);
		add_thread_move(finding, context, target);
		return true;
	}
	explain_obstacle(finding, obstacle ? "threads" : "memory", target, obstacle ?: for_memory);
	add_evidence(finding, "Balancing leaves interleaved memory alone.");
	if (!context_is_interleaved(context) && !restart_obstacle(context) &&
	    !context_device_on(context, NULL))
		add_interleaved_restart(finding, context);
	return true;
}

bool advise_balancing_at_work(struct finding *finding, const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	struct node_share memory = context_home(context) ? context->far : context->hot;
	double rate = (double)context->migrated_bytes / seconds_of(MAX(frame->interval_ns, 1)),
	       left;

	if (!rate || !frame->balancing_mode || !context->memory.is_known || !memory.node ||
	    context->subject.has_exited || seconds_of_streak(context) > MAX_CURE_S)
		return false;
	left = MAX((double)context->memory.nodes[index_of(context, memory.node)].data_bytes -
			   context_time_on(context, memory.node) *
				   (double)context->memory.total.data_bytes,
		   0);
	/* The rate is that of all its processes, of which only some may have been read. */
	left *= (double)pooled_memory_max_bytes(&context->memory) /
		(double)MAX(context->memory.total.bytes, 1);
	if (left > rate * MAX_CURE_S)
		return false;
	set_placement_headline(finding, context, memory);
	add_evidence(
		finding,
		"NUMA balancing is already curing this. It moves %.1f MiB of its pages a second, "
		"and at that rate the rest takes %.0f s.",
		rate / MIB, left / rate);
	return true;
}
