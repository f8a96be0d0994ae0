/* The rules about where threads and pages have ended up, and what keeps them there. */
#include "rules.h"

#include "cpu_lists.h"
#include "moves.h"
#include <string.h>

#define MIN_MOVES 4
#define MOVES_PER_CPU_SECOND 0.5
#define NEARLY_ALL 0.95
/* Of the names in one sentence, so that the evidence has room for the others. */
#define MAX_QUOTED_LENGTH 300

/* The node is added, not put in place of the others: the cpuset may hold more than this process. */
static void fix_cpuset(struct finding *finding, const struct rule_context *context,
		       const struct frame_node *node)
{
	const struct affinity *affinity = context->affinity;
	const char *nodes = affinity->cpuset_nodes;

	if (affinity->cpuset && strlen(affinity->cpuset) + strlen(nodes) <= MAX_QUOTED_LENGTH)
		add_evidence(finding, "The cpuset %s allows only the memory of node %s.",
			     affinity->cpuset, nodes);
	else
		add_evidence(finding, "Its cpuset does not allow the memory of node %d.",
			     node->node.id);
	if (!context->owner.kind || !affinity->cpuset ||
	    !strstr(affinity->cpuset, context->owner.path))
		add_evidence(
			finding,
			"If systemd or a container runtime made it, change its setting there too.");
	if (!affinity->cpuset || nodes[strspn(nodes, "0123456789,-")]) {
		add_evidence(
			finding,
			"There is no command, because the directory of that cgroup is unknown.");
		return;
	}
	if (!list_has(affinity->parent_nodes, node->node.id)) {
		add_evidence(finding,
			     "There is no command, because a cgroup above it excludes node %d too.",
			     node->node.id);
		return;
	}
	if (!context->subject.has_exited && !context->knows_binding) {
		add_evidence(finding,
			     "There is no command, because that cpuset has not been read lately.");
		return;
	}
	add_action(finding, (struct action){ ACTION_ADD_CPUSET_NODE, node->node.id, .nodes = nodes,
					     .path = affinity->cpuset });
	if (node == context_home(context) && !context->subject.has_exited &&
	    !context_policy_nodes(context) && !room_obstacle(context, NULL, node))
		add_memory_move(finding, context, NULL, node);
	else if (finding->actions.count)
		add_evidence(finding, "The command lets only new pages be local.");
}

bool advise_forced(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *by_cpuset =
		context_shut_out(context, context->affinity->cpuset_nodes);
	struct node_share memory = context_home(context) ? context->far : context->hot;
	enum obstacle obstacle;

	if (!by_cpuset &&
	    (!memory.node || !context_shut_out(context, context_policy_nodes(context))))
		return false;
	set_placement_headline(finding, context, memory);
	if (by_cpuset) {
		fix_cpuset(finding, context, by_cpuset);
		return true;
	}
	add_evidence(
		finding,
		"Its memory policy is %s, which only a restart or the program itself can change.",
		context->memory.policy);
	obstacle = thread_obstacle(context, memory.node);
	if (!obstacle && memory.share > 0.5) {
		add_thread_move(finding, context, memory.node);
		return true;
	}
	if (obstacle && memory.node->node.cpu_count)
		explain_obstacle(finding, "threads", memory.node, obstacle);
	if (!restart_obstacle(context) && !context_device_on(context, memory.node))
		add_restart(finding, context, (struct action){ ACTION_RESTART_LOCAL });
	return true;
}

bool advise_bouncing_threads(struct finding *finding, const struct rule_context *context)
{
	const struct usage *total = &context->activity.total;
	const struct frame_node *target = context->hot.node ?: context->runs.node;

	if (total->moves < MIN_MOVES ||
	    (double)total->moves < MOVES_PER_CPU_SECOND * seconds_of(total->cpu_ns) ||
	    context_home(context) || !target || thread_obstacle(context, target))
		return false;
	set_headline(finding,
		     "The threads of %s moved between nodes %llu times in %.1f s, and would fit on "
		     "node %d.",
		     context->name, (unsigned long long)total->moves,
		     seconds_of(context->model->frame->interval_ns), target->node.id);
	add_thread_move(finding, context, target);
	if (context->hot.share < NEARLY_ALL && !context->subject.has_exited &&
	    !memory_obstacle(context, NULL, target))
		add_memory_move(finding, context, NULL, target);
	return true;
}

bool advise_first_touch(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *hot = context->hot.node;

	if (!hot || context_home(context) || context_is_interleaved(context) ||
	    context_is_fast_memory(context, hot) ||
	    context->hot.share - context_time_on(context, hot) < GOOD_PART)
		return false;
	set_placement_headline(finding, context, context->hot);
	add_evidence(finding, "That is what happens when one thread touches the memory first.");
	/* A service cannot be restarted at a glance, and may not need more than one node. */
	if (*context->subject.group && context->hot.share >= MAJORITY &&
	    !context->subject.has_exited && !thread_obstacle(context, hot)) {
		add_evidence(finding, "Node %d has idle CPUs for all its threads.", hot->node.id);
		add_thread_move(finding, context, hot);
		return true;
	}
	add_evidence(
		finding,
		"Have each thread initialise its own part, or stop it and start it interleaved.");
	if (!restart_obstacle(context) && !context_device_on(context, hot))
		add_interleaved_restart(finding, context);
	return true;
}

bool advise_remote_memory(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *home = context_home(context), *far = context->far.node;
	enum obstacle threads, memory;
	struct move_size size;

	if (!home || !far || context_is_interleaved(context))
		return false;
	set_placement_headline(finding, context, context->far);
	threads = thread_obstacle(context, far);
	memory = memory_obstacle(context, NULL, home);
	size = move_size_of(context, NULL, home);
	/* Threads move at once, and pages at about a gigabyte a second; but a pool is there to be
	 * used. */
	if (!threads && context->misplaced_pct > 50 && context->far.share > 0.5 &&
	    memory != OBSTACLE_NOTHING_TO_MOVE &&
	    (memory || (context->far.share >= NEARLY_ALL && size.huge_bytes <= size.small_bytes))) {
		add_evidence(finding, "Node %d has idle CPUs for its threads.", far->node.id);
		add_thread_move(finding, context, far);
	} else if (!memory) {
		explain_room(finding, context, home);
		add_gathering(finding, context, home);
	} else {
		explain_obstacle(finding, "memory", home, memory);
		if (threads && memory != OBSTACLE_NOTHING_TO_MOVE)
			explain_obstacle(finding, "threads", far, threads);
	}
	return true;
}

bool advise_far_device(struct finding *finding, const struct rule_context *context)
{
	const struct held_device *device = context_device_on(context, NULL);
	const struct frame_node *home = context_home(context),
				*near = device ? frame_find_node(context->model->frame,
								 device->node)
					       : NULL;
	enum obstacle threads, memory;

	if (!home || !near || !near->node.cpu_count || !context->knows_binding ||
	    context_device_on(context, home))
		return false;
	finding->basis = BASIS_PLACEMENT;
	finding->affected_cpus = 0;
	set_headline(finding, "%s runs on node %d, but has %s open, which is on node %d.",
		     context->name, home->node.id, device->name, near->node.id);
	snprintf(finding->cost, sizeof(finding->cost), "%.2f CPUs busy; device traffic unknown",
		 context->busy_cpus);
	threads = thread_obstacle(context, near);
	memory = memory_obstacle(context, NULL, near);
	if (threads)
		explain_obstacle(finding, "threads", near, threads);
	else if (memory == OBSTACLE_NOTHING_TO_MOVE)
		add_thread_move(finding, context, near);
	else if (memory)
		explain_obstacle(finding, "memory", near, memory);
	else
		add_gathering(finding, context, near);
	return true;
}
