/* The rules of advice: one function each, and one row of the table at the end. */
#include "rules.h"

#include "base/clock.h"

#include "base/util.h"
#include "model/samples.h"
#include <string.h>

#define FULL_NODE_FREE 0.08
#define MUCH_PAGE_CACHE 0.25
#define MUCH_ON_A_TIER 0.2
#define MIN_MOVES 4
#define MOVES_PER_CPU_SECOND 0.5
#define MIN_HITMS 25
#define MUCH_HITM 0.1
#define BUSY_CHANNEL_BYTES_PER_S 4e9
/* Of the names in one sentence, so that the evidence has room for the others. */
#define MAX_QUOTED_LENGTH 300

static double gib_of(double bytes)
{
	return bytes / (double)GIB;
}

/* Pinning comes first, so that the scheduler does not undo the move. */
static void add_gathering(struct finding *finding, const struct rule_context *context,
			  const struct frame_node *node)
{
	const char *cpus = context->affinity->cpus;
	bool may_leave = node != context->runs.node;

	array_for_each(other, &context->model->frame->nodes)
		may_leave |= other != node && count_cpus_on(other, cpus);
	if (may_leave && !context->process->has_exited)
		add_thread_move(finding, context, node);
	add_memory_move(finding, context, NULL, node);
}

static const char *policy_of(const struct rule_context *context)
{
	return context->residency ? context->residency->policy : "";
}

/* That is a choice to be remote in part. */
static bool is_interleaved(const struct rule_context *context)
{
	return strstr(policy_of(context), "interleave");
}

static bool advise_slow_tier(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *tier = context->far.node, *home = context->runs.node;

	if (!tier || !home || !tier->node.cpus || *tier->node.cpus ||
	    context->far.share < MUCH_ON_A_TIER || is_interleaved(context))
		return false;
	set_placement_headline(finding, context, context->far);
	add_evidence(finding, "That node has no CPUs: it is a slower tier, such as CXL.");
	if (!context_memory_fits(context, home)) {
		add_evidence(
			finding,
			"Node %d may have no room for it all, so have the kernel promote the hot "
			"pages.",
			home->node.id);
		add_action(finding, (struct action){ ACTION_PROMOTE_HOT_PAGES });
	} else {
		add_memory_move(finding, context, tier, home);
	}
	return true;
}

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
	add_evidence(finding,
		     "If systemd or a container runtime made it, change its setting there too.");
	if (!affinity->cpuset) {
		add_evidence(
			finding,
			"There is no command, because the directory of that cgroup is unknown.");
		return;
	}
	add_action(finding, (struct action){ ACTION_ADD_CPUSET_NODE, .node = node, .nodes = nodes,
					     .cpuset = affinity->cpuset });
	if (node == context_home(context) && !context->process->has_exited &&
	    context_has_room(context, node, 0))
		add_memory_move(finding, context, NULL, node);
	else if (finding->actions.count)
		add_evidence(finding, "The command lets only new pages be local.");
}

static bool advise_forced(struct finding *finding, const struct rule_context *context)
{
	const char *policy = policy_of(context);
	/* A list that the kernel has truncated would seem to shut out its last nodes. */
	const char *nodes = strlen(policy) < POLICY_SIZE - 1 ? strchr(policy, ':') : NULL;
	const struct frame_node *by_cpuset =
		context_shut_out(context, context->affinity->cpuset_nodes);
	struct node_share memory = context_home(context) ? context->far : context->hot;

	if (!by_cpuset && (!memory.node || !nodes || !context_shut_out(context, nodes + 1)))
		return false;
	set_placement_headline(finding, context, memory);
	if (by_cpuset) {
		fix_cpuset(finding, context, by_cpuset);
		return true;
	}
	add_evidence(
		finding,
		"Its memory policy is %s, which only a restart or the program itself can change.",
		policy);
	if (context_threads_fit(context, memory.node))
		add_thread_move(finding, context, memory.node);
	else
		add_restart(finding, context, (struct action){ ACTION_RESTART_LOCAL });
	return true;
}

static bool advise_spill(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *home = context_home(context), *far = context->far.node;
	const int64_t *memory = home ? home->node.memory : NULL;
	double cache = home ? (double)memory[MEMORY_FILE_PAGES] - (double)memory[MEMORY_SHARED] : 0;
	bool by_cache = home && cache > MUCH_PAGE_CACHE * (double)memory[MEMORY_TOTAL];

	if (!home || !far || is_interleaved(context) || memory[MEMORY_FREE] == UNKNOWN_BYTES ||
	    (double)memory[MEMORY_FREE] >= FULL_NODE_FREE * (double)memory[MEMORY_TOTAL])
		return false;
	set_placement_headline(finding, context, context->far);
	add_evidence(finding, "Node %d is full, with %.2f of %.2f GiB free.", home->node.id,
		     gib_of((double)memory[MEMORY_FREE]), gib_of((double)memory[MEMORY_TOTAL]));
	if (home->page_events[PAGES_FOREIGN])
		add_evidence(finding, "In this interval %llu pages spilled to other nodes.",
			     (unsigned long long)home->page_events[PAGES_FOREIGN]);
	if (by_cache)
		add_evidence(finding, "Page cache holds %.2f GiB of it.", gib_of(cache));
	if (context_threads_fit(context, far) && context_memory_fits(context, far)) {
		add_gathering(finding, context, far);
	} else if (by_cache && context_has_room(context, home, cache)) {
		add_evidence(finding, "Dropping that slows file reads for a while, on every node.");
		add_action(finding, (struct action){ ACTION_DROP_PAGE_CACHE });
		add_gathering(finding, context, home);
	} else {
		add_evidence(finding, "Node %d may have no room for it either.", far->node.id);
	}
	return true;
}

static bool advise_bouncing_threads(struct finding *finding, const struct rule_context *context)
{
	const struct usage *total = &context->activity->total;
	const struct frame_node *target = context->hot.node ?: context->runs.node;

	if (total->moves < MIN_MOVES ||
	    (double)total->moves < MOVES_PER_CPU_SECOND * seconds_of(total->cpu_ns) ||
	    context_home(context) || !target || !context_threads_fit(context, target))
		return false;
	set_headline(finding,
		     "The threads of %s moved between nodes %llu times in %.1f s, and would fit on "
		     "node %d.",
		     context->process->name.text, (unsigned long long)total->moves,
		     seconds_of(context->model->frame->interval_ns), target->node.id);
	add_thread_move(finding, context, target);
	if (context->hot.share < MAJORITY && context_memory_fits(context, target) &&
	    !context->process->has_exited)
		add_memory_move(finding, context, NULL, target);
	return true;
}

static bool advise_first_touch(struct finding *finding, const struct rule_context *context)
{
	if (context_home(context) || context->hot.share < MAJORITY)
		return false;
	set_placement_headline(finding, context, context->hot);
	add_evidence(finding,
		     "That is what happens when one thread touches the memory first. Have each "
		     "thread initialise its own part, or stop it and start it interleaved.");
	add_restart(finding, context, (struct action){ ACTION_RESTART_INTERLEAVED });
	return true;
}

static bool advise_remote_memory(struct finding *finding, const struct rule_context *context)
{
	const struct frame_node *home = context_home(context), *far = context->far.node;
	bool threads_fit =
		far && context->remote_pct.number > 50 && context_threads_fit(context, far);

	if (!home || !far || is_interleaved(context))
		return false;
	set_placement_headline(finding, context, context->far);
	/* Threads move at once, and pages at about a gigabyte a second. */
	if (threads_fit && (context->far.share >= 0.95 || !context_memory_fits(context, home))) {
		add_evidence(finding, "Node %d has idle CPUs for its threads.", far->node.id);
		add_thread_move(finding, context, far);
	} else if (context_memory_fits(context, home)) {
		add_evidence(finding, "Node %d has room for its memory.", home->node.id);
		add_gathering(finding, context, home);
	} else if (!context->residency) {
		add_evidence(finding,
			     "Its size could not be read, so whether it would fit on node %d is "
			     "unknown.",
			     home->node.id);
	} else {
		add_evidence(finding,
			     "Node %d has no room for its memory, nor node %d for its threads.",
			     home->node.id, far->node.id);
	}
	return true;
}

static void describe_worst_line(struct finding *finding, const struct rule_context *context,
				uint32_t process)
{
	const struct profile *profile = context->model->frame->profile;
	const struct sample_group *worst = NULL;
	struct sample_groups lines = { 0 };
	bool *included = ecalloc(profile->processes.count, sizeof(*included));

	included[process] = true;
	group_by_line(&lines, &(struct sample_filter){ context->model, included });
	array_for_each(line, &lines)
		worst = !worst || line->hitm > worst->hitm ? line : worst;
	if (worst) {
		const char *variable = worst->variable == NO_ENTRY
					       ? NULL
					       : profile->locations.items[worst->variable].name;

		add_evidence(finding, "The worst is %.100s at 0x%llx, used by %.100s%s%.100s.",
			     variable ?: "the line", (unsigned long long)worst->start,
			     worst->names.count ? worst->names.items[0] : "unknown code",
			     worst->names.count > 1 ? " and " : "",
			     worst->names.count > 1 ? worst->names.items[1] : "");
		if (worst->sharing == SHARING_FALSE)
			add_evidence(finding, "It is false sharing: pad the variables apart.");
	}
	sample_groups_free(&lines);
	free(included);
}

static bool advise_bouncing_lines(struct finding *finding, const struct rule_context *context)
{
	const struct model *model = context->model;
	double loads = context->activity->sampled.loads.weight;
	struct sample_sum bounced = { 0 };
	uint32_t process = 0;

	for (const struct hist_entry *entry = NULL;
	     (entry = model_next_entry(model, context->activity, entry));) {
		process = entry->key.process;
		if (entry->key.is_hitm && entry->key.locality == LOCALITY_REMOTE)
			sample_sum_add(&bounced, &entry->sum);
	}
	if (bounced.samples < MIN_HITMS || bounced.weight < MUCH_HITM * loads)
		return false;
	set_headline(finding, "%.0f%% of the sampled loads of %s find their line %s.",
		     100 * bounced.weight / loads, context->process->name.text,
		     model->frame->profile->hitm == HITM_AS_PEER
			     ? "in another node's cache, again and again"
			     : "modified on another node");
	describe_worst_line(finding, context, process);
	add_evidence(
		finding,
		"Moving pages will not help; keeping the threads on one node makes it cheaper.");
	if (context->runs.node && !context_home(context) &&
	    context_threads_fit(context, context->runs.node))
		add_thread_move(finding, context, context->runs.node);
	else
		add_action(finding, (struct action){ ACTION_REPORT_LINES });
	finding->affected_cpus = context->busy_cpus * bounced.weight / loads;
	return true;
}

static bool advise_lopsided_sockets(struct finding *finding, const struct rule_context *context)
{
	const struct model *model = context->model;
	const struct traffic *busiest = NULL;
	double all = 0, seconds = seconds_of(model->frame->interval_ns), channel = 0;
	int sockets = 0;

	array_for_each(traffic, &model->traffics) {
		if (traffic->key.scope != SCOPE_SOCKET || traffic->key.medium != MEDIUM_DRAM)
			continue;
		if (traffic_bytes(traffic).state != FIGURE_KNOWN)
			return false;
		sockets++;
		all += traffic_bytes(traffic).number;
		if (!busiest || traffic_bytes(traffic).number > traffic_bytes(busiest).number)
			busiest = traffic;
	}
	array_for_each(traffic, &model->traffics)
		if (busiest && traffic->key.socket == busiest->key.socket &&
		    traffic->key.medium == MEDIUM_DRAM)
			channel = MAX(channel, traffic->peer_bytes);
	if (sockets < 2 || !seconds || traffic_bytes(busiest).number < MAJORITY * all ||
	    channel < BUSY_CHANNEL_BYTES_PER_S * seconds)
		return false;
	set_headline(finding,
		     "Socket %d carries %.0f%% of the memory traffic, %.1f GB/s, while the other "
		     "controllers are nearly idle.",
		     busiest->key.socket, 100 * traffic_bytes(busiest).number / all,
		     traffic_bytes(busiest).number / seconds / 1e9);
	add_evidence(finding, "Spread the processes that cause it over the sockets, or interleave "
			      "their memory.");
	snprintf(finding->cost, sizeof(finding->cost), "%d of %d sockets' bandwidth goes unused",
		 sockets - 1, sockets);
	add_action(finding, (struct action){ ACTION_REPORT_DRAM_USERS });
	return true;
}

/* A process gets the first rule of placement that applies, so a cause comes before its symptom. */
const struct rule advice_rules[] = {
	{ "bouncing_lines", RULE_SHARING, advise_bouncing_lines },
	{ "forced_placement", RULE_PLACEMENT, advise_forced },
	{ "slow_tier", RULE_PLACEMENT, advise_slow_tier },
	{ "node_full", RULE_PLACEMENT, advise_spill },
	{ "bouncing_threads", RULE_PLACEMENT, advise_bouncing_threads },
	{ "first_touch", RULE_PLACEMENT, advise_first_touch },
	{ "remote_memory", RULE_PLACEMENT, advise_remote_memory },
	{ "lopsided_sockets", RULE_MACHINE, advise_lopsided_sockets },
	{ 0 },
};
