/* The rules whose cause is the kind of a node, or what its memory holds. */
#include "rules.h"

#include "model/node_kind.h"
#include "moves.h"

#define FULL_NODE_FREE 0.08
/* Of a node: what takes less is not named as filling it. */
#define MIN_FILLING 0.05
#define NAMED_PROCESSES 2

static void move_threads_or_explain(struct finding *finding, const struct rule_context *context,
				    const struct frame_node *to)
{
	enum obstacle obstacle = thread_obstacle(context, to);

	if (obstacle)
		explain_obstacle(finding, "threads", to, obstacle);
	else
		add_thread_move(finding, context, to);
}

bool advise_memoryless_node(struct finding *finding, const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	const struct frame_node *cause = NULL, *hot = context->hot.node ?: context->far.node;
	double share = 0;

	array_for_each(node, &frame->nodes) {
		if (node_kind_of(frame, node) != NODE_MEMORYLESS || !context_time_on(context, node))
			continue;
		share += context_time_on(context, node);
		if (!cause || context_time_on(context, node) > context_time_on(context, cause))
			cause = node;
	}
	if (!cause || 200 * share < context->misplaced_pct || share < GOOD_PART)
		return false;
	set_headline(
		finding,
		"%s runs on node %d, which has no memory, so all that it uses there is remote.",
		context->name, cause->node.id);
	add_evidence(finding, "The lasting cure is to give that node memory.");
	if (hot && hot->node.cpu_count && hot->node.memory[MEMORY_TOTAL])
		move_threads_or_explain(finding, context, hot);
	return true;
}

/* The node without CPUs that is a good part of what it uses remotely, or NULL. */
static const struct frame_node *far_tier(const struct rule_context *context)
{
	const struct frame_node *far = context->far.node;

	return far && context->far.share >= GOOD_PART && !context_is_interleaved(context) &&
			       node_speed_of(context->model->frame, far) != SPEED_DRAM
		       ? far
		       : NULL;
}

bool advise_cpuless_node(struct finding *finding, const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	const struct frame_node *far = far_tier(context), *nearest;

	if (!far || node_speed_of(frame, far) == SPEED_SLOWER)
		return false;
	set_placement_headline(finding, context, context->far);
	nearest = node_nearest_cpus(frame, far);
	if (node_speed_of(frame, far) == SPEED_FASTER) {
		add_evidence(finding,
			     "That is fast memory, which is nearest to the CPUs of node %d.",
			     nearest->node.id);
		move_threads_or_explain(finding, context, nearest);
	} else if (node_kind_of(frame, far) == NODE_GPU) {
		add_evidence(finding, "That is the memory of a GPU, which may need the data there, "
				      "so no move is advised.");
	} else {
		add_evidence(finding, "That node has no CPUs, and nothing tells whether its memory "
				      "is slower or faster "
				      "than DRAM, so no move is advised.");
	}
	return true;
}

/* The kernel promotes only from one of its tiers to a faster one. */
static void advise_promotion(struct finding *finding, const struct rule_context *context,
			     const struct frame_node *tier, const struct frame_node *home)
{
	const struct frame *frame = context->model->frame;

	if (!frame->knows_balancing_mode || !home->node.traits.tier ||
	    tier->node.traits.tier <= home->node.traits.tier)
		return;
	if (frame->balancing_mode & BALANCES_TIERS) {
		add_evidence(finding, "The kernel is already set to promote hot pages.");
		return;
	}
	add_evidence(finding, "The kernel can promote the hot pages alone.");
	add_action(finding, (struct action){ ACTION_PROMOTE_HOT_PAGES });
}

bool advise_slow_tier(struct finding *finding, const struct rule_context *context)
{
	static const char *const kinds[NODE_KINDS] = {
		[NODE_CXL] = "CXL memory", [NODE_PMEM] = "persistent memory"
	};
	const struct frame_node *tier = far_tier(context), *home = context->runs.node;
	enum obstacle obstacle;

	if (!tier || !home)
		return false;
	set_placement_headline(finding, context, context->far);
	add_evidence(finding, "That node is %s, and slower than DRAM.",
		     kinds[node_kind_of(context->model->frame, tier)] ?: "memory without CPUs");
	if (!context_home(context)) {
		add_evidence(finding, "No one node is the place for its pages.");
		advise_promotion(finding, context, tier, home);
		return true;
	}
	obstacle = memory_obstacle(context, tier, home);
	if (!obstacle) {
		add_memory_move(finding, context, tier, home);
		return true;
	}
	explain_obstacle(finding, "memory", home, obstacle);
	if (obstacle == OBSTACLE_NO_ROOM)
		advise_promotion(finding, context, tier, home);
	return true;
}

/* For what runs on one node, a move of its threads or pages works on a file's pages too. */
bool advise_page_cache(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *hot = context->hot.node;
	const struct segment *file = hot ? context_hot_file(context, hot) : NULL;

	if (!file || context_home(context) ||
	    context->hot.share - context_time_on(context, hot) < GOOD_PART)
		return false;
	set_placement_headline(finding, context, context->hot);
	add_eviction(finding, file);
	if (context_is_interleaved(context))
		add_evidence(finding, "Then start it as before: its policy spreads the new pages.");
	else if (finding->actions.count && !restart_obstacle(context))
		add_interleaved_restart(finding, context);
	return true;
}

static void name_filling(struct finding *finding, const struct frame_node *node, const char *what,
			 int64_t bytes)
{
	if ((double)bytes >= MIN_FILLING * (double)node->node.memory[MEMORY_TOTAL])
		add_evidence(finding, "%s %.2f GiB of it.", what, gib_of((double)bytes));
}

/* Of those whose pages have been read. Returns the largest below @limit, or NULL. */
static const struct frame_process *largest_on(const struct frame *frame, int node, uint64_t *limit)
{
	const struct frame_process *largest = NULL;
	uint64_t most = 0;

	array_for_each(process, &frame->processes) {
		const struct placement *placement = process->placement;
		uint64_t bytes = placement && !placement->failure && !process->has_exited
					 ? residency_on(&placement->residency, node)
					 : 0;

		if (bytes > most && bytes < *limit) {
			largest = process;
			most = bytes;
		}
	}
	*limit = most;
	return largest;
}

static void describe_filling(struct finding *finding, const struct frame *frame,
			     const struct frame_node *node)
{
	const int64_t *memory = node->node.memory;
	uint64_t bytes = UINT64_MAX;

	add_evidence(finding, "Node %d is full, with %.2f of %.2f GiB free.", node->node.id,
		     gib_of((double)memory[MEMORY_FREE]), gib_of((double)memory[MEMORY_TOTAL]));
	name_filling(finding, node, "Clean page cache holds", node_reclaimable_bytes(&node->node));
	name_filling(finding, node, "Shared memory and tmpfs hold", memory[MEMORY_SHARED]);
	name_filling(finding, node, "Pools of huge pages hold", node_pool_bytes(&node->node));
	name_filling(finding, node, "The processes' own memory takes",
		     node_anonymous_bytes(&node->node));
	for (int i = 0; i < NAMED_PROCESSES; i++) {
		const struct frame_process *process = largest_on(frame, node->node.id, &bytes);

		if (process && (double)bytes >= MIN_FILLING * (double)memory[MEMORY_TOTAL])
			add_evidence(finding, "%s (%d) has %.2f GiB there.", process->name.text,
				     process->key.id, gib_of((double)bytes));
	}
	if (node->page_events[PAGES_FOREIGN])
		add_evidence(finding, "In this interval %llu pages spilled to other nodes.",
			     (unsigned long long)node->page_events[PAGES_FOREIGN]);
}

/* Its pools are no part of what ordinary pages could have had. */
static bool is_full_for(const struct rule_context *context, const struct frame_node *node)
{
	const int64_t *memory = node->node.memory;
	struct move_size size = move_size_of(context, NULL, node);
	double ordinary =
		(double)memory[MEMORY_TOTAL] - (double)MAX(node_pool_bytes(&node->node), 0);

	if (memory[MEMORY_FREE] < 0 || size.huge_bytes > size.small_bytes)
		return false;
	return (double)memory[MEMORY_FREE] < FULL_NODE_FREE * ordinary ||
	       ((double)memory[MEMORY_FREE] < FULL_NODE_FREE * (double)memory[MEMORY_TOTAL] &&
		memory_obstacle(context, NULL, node) == OBSTACLE_NO_ROOM);
}

bool advise_full_node(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *home = context_home(context), *far = context->far.node;
	enum obstacle at_home, threads, memory;

	if (!home || !far || context_is_interleaved(context) || !is_full_for(context, home))
		return false;
	set_placement_headline(finding, context, context->far);
	describe_filling(finding, context->model->frame, home);
	/* A restart would spill just as it did. */
	at_home = context->subject.has_exited ? OBSTACLE_NO_ROOM
					      : memory_obstacle(context, NULL, home);
	threads = thread_obstacle(context, far);
	memory = memory_obstacle(context, NULL, far);
	if (!at_home) {
		explain_room(finding, context, home);
		add_gathering(finding, context, home);
	} else if (!threads && !memory) {
		add_gathering(finding, context, far);
	} else if (!threads && context->far.share > 0.5) {
		add_thread_move(finding, context, far);
	} else {
		explain_obstacle(finding, "memory", home, at_home);
		explain_obstacle(finding, threads ? "threads" : "memory", far, threads ?: memory);
	}
	return true;
}
