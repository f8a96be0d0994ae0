#include "moves.h"

#include "cpu_lists.h"
#include "model/node_kind.h"
#include "rules.h"

/* Of a node's free and reclaimable memory, which the kernel will not let go to the last page. */
#define USABLE 0.9
/* An interval's times are not exactly whole CPUs. */
#define CPU_SLACK 0.25
#define MIN_MOVED_BYTES (256 * KIB)
/* Of its use: a restart would take so much out of memory that may be better than DRAM. */
#define MUCH_SPECIAL_MEMORY 0.05

static bool is_special(const struct frame *frame, const struct frame_node *node)
{
	enum node_speed speed = node_speed_of(frame, node);

	return speed == SPEED_UNKNOWN || speed == SPEED_FASTER;
}

enum obstacle restart_obstacle(const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	double used = 0, resident = 0;

	array_for_each(node, &frame->nodes) {
		if (!is_special(frame, node))
			continue;
		used += context->uses[index_of(context, node)];
		resident += (double)context->memory.nodes[index_of(context, node)].bytes;
	}
	return used >= MUCH_SPECIAL_MEMORY ||
			       resident > MUCH_SPECIAL_MEMORY * (double)context->memory.total.bytes
		       ? OBSTACLE_SPECIAL_MEMORY
		       : OBSTACLE_NONE;
}

/* What holds it on the other nodes that it runs on. */
static enum obstacle find_anchor(const struct rule_context *context, const struct frame_node *to)
{
	const struct frame *frame = context->model->frame;

	array_for_each(node, &frame->nodes) {
		if (node != to && context_time_on(context, node) &&
		    context_device_on(context, node))
			return OBSTACLE_DEVICE;
		if (context->uses[index_of(context, node)] >= GOOD_PART &&
		    context_is_fast_memory(context, node) && !node_is_nearest(frame, to, node))
			return OBSTACLE_SPECIAL_MEMORY;
	}
	/* Nor is it tied to another node, where it could have gone to its device. */
	return context_device_on(context, NULL) && !context_device_on(context, to) ? OBSTACLE_DEVICE
										   : OBSTACLE_NONE;
}

static bool has_only_isolated_cpus(const struct rule_context *context)
{
	array_for_each(node, &context->model->frame->nodes)
		if (count_usable_cpus_on(node, context->affinity->cpus))
			return false;
	return true;
}

/* An affinity that is to be narrowed, if enough is left of it; else all that its cpuset allows. */
static const char *wanted_cpus(const struct rule_context *context, const struct frame_node *to)
{
	double allowed = (double)count_usable_cpus_on(to, context->affinity->cpus);

	return !context->subject.has_exited && context_may_leave(context, to) && allowed &&
			       context->busy_cpus <= allowed + CPU_SLACK
		       ? context->affinity->cpus
		       : context->affinity->cpuset_cpus;
}

static double idle_cpus_on(const struct rule_context *context, const struct frame_node *node)
{
	double others = busy_cpus_of(context->model->frame, &node->total) -
			context->busy_cpus * context_time_on(context, node);

	return (double)count_usable_cpus_on(node, NULL) - others -
	       context->claims[index_of(context, node)].cpus;
}

static enum obstacle rebinding_obstacle(const struct rule_context *context)
{
	if (!context->knows_binding || !context->knows_threads)
		return OBSTACLE_UNREAD;
	if (context->is_pinned)
		return OBSTACLE_PINNED;
	return has_only_isolated_cpus(context) ? OBSTACLE_ISOLATED : OBSTACLE_NONE;
}

enum obstacle thread_obstacle(const struct rule_context *context, const struct frame_node *to)
{
	double allowed = (double)count_usable_cpus_on(to, wanted_cpus(context, to));
	enum obstacle obstacle;

	if (context->model->frame->access == ACCESS_SAMPLES)
		return OBSTACLE_NO_CPU_TIME;
	obstacle = context->subject.has_exited ? restart_obstacle(context)
					       : rebinding_obstacle(context);
	obstacle = obstacle ?: find_anchor(context, to);
	if (obstacle)
		return obstacle;
	if (!allowed)
		return OBSTACLE_NO_CPUS;
	/* Where it already runs, it shares the CPUs with the others in any case. */
	if (to != context_home(context))
		allowed = MIN(allowed, idle_cpus_on(context, to));
	return context->busy_cpus <= allowed + CPU_SLACK ? OBSTACLE_NONE : OBSTACLE_BUSY;
}

static bool is_source(const struct rule_context *context, const struct frame_node *node,
		      const struct frame_node *from, const struct frame_node *to)
{
	return node != to && (!from || node == from) && !is_special(context->model->frame, node) &&
	       !context_device_on(context, node);
}

/* Of hugetlb pages of that size, or of all for 0. */
static uint64_t huge_bytes_to_move(const struct rule_context *context,
				   const struct frame_node *from, const struct frame_node *to,
				   uint64_t page_bytes)
{
	uint64_t bytes = 0;

	array_for_each(segment, &context->memory.segments) {
		const struct frame_node *node =
			frame_find_node(context->model->frame, segment->node);

		if (segment->huge_page_bytes &&
		    (!page_bytes || segment->huge_page_bytes == page_bytes) &&
		    (!node || is_source(context, node, from, to)))
			bytes += segment->bytes;
	}
	return bytes;
}

static uint64_t located_bytes_to_move(const struct rule_context *context,
				      const struct frame_node *from, const struct frame_node *to)
{
	uint64_t bytes = 0;

	array_for_each(node, &context->model->frame->nodes)
		if (is_source(context, node, from, to))
			bytes += context->memory.nodes[index_of(context, node)].bytes;
	return bytes;
}

struct move_size move_size_of(const struct rule_context *context, const struct frame_node *from,
			      const struct frame_node *to)
{
	uint64_t unlocated =
		pooled_memory_max_bytes(&context->memory) - context->memory.total.bytes;
	uint64_t bytes = located_bytes_to_move(context, from, to) + unlocated;
	uint64_t huge_bytes = huge_bytes_to_move(context, from, to, 0);

	return (struct move_size){ excess(bytes, huge_bytes), huge_bytes };
}

static enum obstacle find_lack_of_room(const struct rule_context *context,
				       const struct frame_node *from, const struct frame_node *to)
{
	const struct claim *claim = &context->claims[index_of(context, to)];
	struct move_size size = move_size_of(context, from, to);
	double room = USABLE * ((double)to->node.memory[MEMORY_FREE] +
				(double)MAX(node_reclaimable_bytes(&to->node), 0));

	if (to->node.memory[MEMORY_FREE] < 0)
		return OBSTACLE_UNKNOWN_SIZE;
	array_for_each(pool, &to->node.pools) {
		uint64_t bytes = pool->page_bytes
					 ? huge_bytes_to_move(context, from, to, pool->page_bytes)
					 : 0;

		if (!pool->is_all_reserved && bytes + claim->huge_bytes <= pool->free_bytes)
			size.huge_bytes = excess(size.huge_bytes, bytes);
	}
	if (size.huge_bytes)
		return OBSTACLE_NO_POOL;
	return size.small_bytes && (double)size.small_bytes + (double)claim->small_bytes > room
		       ? OBSTACLE_NO_ROOM
		       : OBSTACLE_NONE;
}

enum obstacle room_obstacle(const struct rule_context *context, const struct frame_node *from,
			    const struct frame_node *to)
{
	const struct frame_node *main_source = from ?: context->far.node;

	if (!to->node.memory[MEMORY_TOTAL])
		return OBSTACLE_NO_ROOM;
	/* A restart only prefers the node, and so cannot overfill it. */
	if (context->subject.has_exited) {
		if (!count_usable_cpus_on(to, context->affinity->cpuset_cpus))
			return OBSTACLE_NO_CPUS;
		return restart_obstacle(context) ?: find_anchor(context, to);
	}
	if (!context->memory.is_bounded)
		return OBSTACLE_UNKNOWN_SIZE;
	if (!context->knows_binding)
		return OBSTACLE_UNREAD;
	if (main_source && main_source != to && context_device_on(context, main_source))
		return OBSTACLE_DEVICE;
	/* Root's migratepages takes shared pages from under the other processes too. */
	if (context_shares_much(context))
		return OBSTACLE_SHARED;
	if (located_bytes_to_move(context, from, to) < MIN_MOVED_BYTES)
		return OBSTACLE_NOTHING_TO_MOVE;
	return find_lack_of_room(context, from, to);
}

enum obstacle memory_obstacle(const struct rule_context *context, const struct frame_node *from,
			      const struct frame_node *to)
{
	if (!list_has(context->affinity->cpuset_nodes, to->node.id) ||
	    (!context->subject.has_exited && !list_has(context_policy_nodes(context), to->node.id)))
		return OBSTACLE_NOT_ALLOWED;
	return room_obstacle(context, from, to);
}

static char *list_cpus(const struct rule_context *context, const struct frame_node *node)
{
	struct idset cpus = usable_cpus_on(node, wanted_cpus(context, node));
	char *list = idset_format(&cpus);

	array_free(&cpus);
	return list;
}

static void add_restart_on(struct finding *finding, const struct rule_context *context,
			   const struct frame_node *node)
{
	char *cpus = node->node.isolated_cpus ? list_cpus(context, node) : NULL;

	if (context->hot.node && context->hot.node != node)
		add_eviction(finding, context_hot_file(context, context->hot.node));
	add_restart(finding, context,
		    (struct action){ ACTION_RESTART_ON_NODE, node->node.id, cpus });
	free(cpus);
}

void add_thread_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *to)
{
	char *cpus;

	if (context->subject.has_exited) {
		add_restart_on(finding, context, to);
		return;
	}
	cpus = list_cpus(context, to);
	add_action(finding, (struct action){ ACTION_PIN_THREADS, to->node.id, cpus });
	free(cpus);
}

/* The nodes with memory that @nodes has, as a list; or NULL if it has them all but @exception. */
static char *list_unless_all(const struct frame *frame, struct idset nodes,
			     const struct frame_node *exception)
{
	bool has_all = true;
	char *list;

	array_for_each(node, &frame->nodes)
		has_all &= node == exception || !node->node.memory[MEMORY_TOTAL] ||
			   idset_has(&nodes, node->node.id);
	list = has_all ? NULL : idset_format(&nodes);
	array_free(&nodes);
	return list;
}

void add_memory_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *from, const struct frame_node *to)
{
	const struct frame *frame = context->model->frame;
	struct idset sources = { 0 };
	char *list;

	if (context->subject.has_exited) {
		add_restart_on(finding, context, to);
		return;
	}
	array_for_each(node, &frame->nodes)
		if (node->node.memory[MEMORY_TOTAL] && is_source(context, node, from, to))
			idset_add(&sources, node->node.id);
	list = list_unless_all(frame, sources, from ? NULL : to);
	add_action(finding, (struct action){ ACTION_MIGRATE_PAGES, to->node.id, .nodes = list });
	free(list);
}

/* Pinning comes first, so that the scheduler does not undo the move. */
void add_gathering(struct finding *finding, const struct rule_context *context,
		   const struct frame_node *to)
{
	if (context_may_leave(context, to) && !context->subject.has_exited &&
	    !thread_obstacle(context, to))
		add_thread_move(finding, context, to);
	add_memory_move(finding, context, NULL, to);
}

void add_interleaved_restart(struct finding *finding, const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	struct idset nodes = { 0 };
	char *list;

	array_for_each(node, &frame->nodes)
		if (node->node.memory[MEMORY_TOTAL] &&
		    count_cpus_on(node, context->affinity->cpus) &&
		    list_has(context->affinity->cpuset_nodes, node->node.id))
			idset_add(&nodes, node->node.id);
	if (idset_size(&nodes) < 2) {
		array_free(&nodes);
		return;
	}
	list = list_unless_all(frame, nodes, NULL);
	add_restart(finding, context, (struct action){ ACTION_RESTART_INTERLEAVED, .nodes = list });
	free(list);
}

void explain_obstacle(struct finding *finding, const char *what, const struct frame_node *to,
		      enum obstacle obstacle)
{
	static const char *const reasons[OBSTACLES] = {
		[OBSTACLE_UNREAD] = "the affinity of some of its threads is not known",
		[OBSTACLE_DEVICE] = "that would be away from a device that it has open",
		[OBSTACLE_SPECIAL_MEMORY] = "it uses memory that may be faster than that node's",
		[OBSTACLE_NO_CPU_TIME] = "a perf.data does not tell whether CPUs there are idle",
		[OBSTACLE_PINNED] = "they are pinned one by one, which taskset would undo",
		[OBSTACLE_ISOLATED] = "they were put on isolated CPUs",
		[OBSTACLE_NO_CPUS] = "it may use no CPU there that is not isolated",
		[OBSTACLE_BUSY] = "too few CPUs there are idle",
		[OBSTACLE_UNKNOWN_SIZE] =
			"its present size is unknown, and so is whether it would fit",
		[OBSTACLE_NOT_ALLOWED] = "its cpuset or memory policy excludes that node",
		[OBSTACLE_SHARED] = "other processes map much of it too",
		[OBSTACLE_NOTHING_TO_MOVE] =
			"its pages are there by now, and the rest is not its own",
		[OBSTACLE_NO_ROOM] = "there is no room",
		[OBSTACLE_NO_POOL] = "the pool there has too few free huge pages of its size",
	};

	add_evidence(finding, "Moving its %s to node %d is not advised, because %s.", what,
		     to->node.id, reasons[obstacle]);
}

void explain_room(struct finding *finding, const struct rule_context *context,
		  const struct frame_node *to)
{
	struct move_size size = move_size_of(context, NULL, to);

	if (context->subject.has_exited)
		return;
	if (size.huge_bytes)
		add_evidence(finding,
			     "Its %.2f GiB of huge pages fit in the pool of node %d, which has "
			     "%.2f GiB free.",
			     gib_of((double)size.huge_bytes), to->node.id,
			     gib_of((double)node_free_pool_bytes(&to->node)));
	else if ((double)size.small_bytes > USABLE * (double)to->node.memory[MEMORY_FREE])
		add_evidence(finding,
			     "Node %d has room for its memory, because migration reclaims clean "
			     "page cache.",
			     to->node.id);
	else
		add_evidence(finding, "Node %d has room for its memory.", to->node.id);
}

void claim_moves(struct claim *claims, const struct finding *finding,
		 const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	const struct action *pinning = actions_find(&finding->actions, ACTION_PIN_THREADS),
			    *migration = actions_find(&finding->actions, ACTION_MIGRATE_PAGES);

	if (pinning) {
		const struct frame_node *to = frame_find_node(frame, pinning->node);

		claims[index_of(context, to)].cpus +=
			context->busy_cpus * (1 - context_time_on(context, to));
	}
	if (migration) {
		const struct frame_node *to = frame_find_node(frame, migration->node);
		struct move_size size = move_size_of(context, NULL, to);

		claims[index_of(context, to)].small_bytes += size.small_bytes;
		claims[index_of(context, to)].huge_bytes += size.huge_bytes;
	}
}
