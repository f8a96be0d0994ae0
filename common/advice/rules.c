/* The rules of advice, one function each. */
#include "advice_text.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/shell.h"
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

/* Pinning comes first, so that the scheduler does not undo the move. */
static void then_gather_on(struct finding *finding, const struct context *context,
			   const struct frame_node *node)
{
	const char *cpus = context->affinity->cpus;
	bool may_leave = node != context->runs.node;

	array_for_each(other, &context->model->frame->nodes)
		may_leave |= other != node && count_cpus_on(other, cpus);
	if (may_leave && !context->process->has_exited)
		then_move_threads(finding, context, node);
	then_move_memory(finding, context, node);
}

static const char *policy_of(const struct context *context)
{
	return context->residency ? context->residency->policy : "";
}

/* That is a choice to be remote in part. */
static bool is_interleaved(const struct context *context)
{
	return strstr(policy_of(context), "interleave");
}

bool advise_slow_tier(struct finding *finding, const struct context *context)
{
	const struct frame_node *tier = context->far.node, *home = context->runs.node;

	if (!tier || !home || !tier->node.cpus || *tier->node.cpus ||
	    context->far.share < MUCH_ON_A_TIER || is_interleaved(context))
		return false;
	say_where(finding, context, context->far);
	say(finding, "That node has no CPUs: it is a slower tier, such as CXL.");
	if (!context_memory_fits(context, home)) {
		say(finding,
		    "Node %d may have no room for it all, so have the kernel promote the hot "
		    "pages.",
		    home->node.id);
		then(finding,
		     "sysctl kernel.numa_balancing=$(($(sysctl -n kernel.numa_balancing) | 2))");
	} else if (context->process->has_exited) {
		then_move_memory(finding, context, home);
	} else {
		then(finding, "migratepages %d %d %d", context->process->key.id, tier->node.id,
		     home->node.id);
	}
	return true;
}

/* The node is added, not put in place of the others: the cpuset may hold more than this process. */
static void fix_cpuset(struct finding *finding, const struct context *context,
		       const struct frame_node *node)
{
	const struct affinity *affinity = context->affinity;
	const char *nodes = affinity->cpuset_nodes;
	char directory[sizeof(finding->command)] = "";

	if (affinity->cpuset && strlen(affinity->cpuset) + strlen(nodes) <= MAX_QUOTED_LENGTH)
		say(finding, "The cpuset %s allows only the memory of node %s.", affinity->cpuset,
		    nodes);
	else
		say(finding, "Its cpuset does not allow the memory of node %d.", node->node.id);
	say(finding, "If systemd or a container runtime made it, change its setting there too.");
	if (!affinity->cpuset) {
		say(finding,
		    "There is no command, because the directory of that cgroup is unknown.");
		return;
	}
	if (!shell_append(directory, sizeof(directory), affinity->cpuset)) {
		withhold_long_command(finding);
		return;
	}
	then(finding, "echo %.*s,%d >%s/cpuset.mems", (int)strspn(nodes, "0123456789,-"), nodes,
	     node->node.id, directory);
	if (node == context_home(context) && !context->process->has_exited &&
	    context_has_room(context, node, 0))
		then_move_memory(finding, context, node);
	else if (*finding->command)
		say(finding, "The command lets only new pages be local.");
}

bool advise_forced(struct finding *finding, const struct context *context)
{
	const char *policy = policy_of(context);
	/* A list that the kernel has cut would seem to shut out its last nodes. */
	const char *nodes = strlen(policy) < POLICY_SIZE - 1 ? strchr(policy, ':') : NULL;
	const struct frame_node *by_cpuset =
		context_shut_out(context, context->affinity->cpuset_nodes);
	struct node_share memory = context_home(context) ? context->far : context->hot;

	if (!by_cpuset && (!memory.node || !nodes || !context_shut_out(context, nodes + 1)))
		return false;
	say_where(finding, context, memory);
	if (by_cpuset) {
		fix_cpuset(finding, context, by_cpuset);
		return true;
	}
	say(finding,
	    "Its memory policy is %s, which only a restart or the program itself can change.",
	    policy);
	if (context_threads_fit(context, memory.node))
		then_move_threads(finding, context, memory.node);
	else
		then_restart(finding, context, "--localalloc");
	return true;
}

bool advise_spill(struct finding *finding, const struct context *context)
{
	const struct frame_node *home = context_home(context), *far = context->far.node;
	const int64_t *memory = home ? home->node.memory : NULL;
	double cache = home ? (double)memory[MEMORY_FILE_PAGES] - (double)memory[MEMORY_SHARED] : 0;
	bool by_cache = home && cache > MUCH_PAGE_CACHE * (double)memory[MEMORY_TOTAL];

	if (!home || !far || is_interleaved(context) || memory[MEMORY_FREE] == UNKNOWN_BYTES ||
	    (double)memory[MEMORY_FREE] >= FULL_NODE_FREE * (double)memory[MEMORY_TOTAL])
		return false;
	say_where(finding, context, context->far);
	say(finding, "Node %d is full, with %.2f of %.2f GiB free.", home->node.id,
	    gib_of((double)memory[MEMORY_FREE]), gib_of((double)memory[MEMORY_TOTAL]));
	if (home->page_events[PAGES_FOREIGN])
		say(finding, "In this interval %llu pages spilled to other nodes.",
		    (unsigned long long)home->page_events[PAGES_FOREIGN]);
	if (by_cache)
		say(finding, "Page cache holds %.2f GiB of it.", gib_of(cache));
	if (context_threads_fit(context, far) && context_memory_fits(context, far)) {
		then_gather_on(finding, context, far);
	} else if (by_cache && context_has_room(context, home, cache)) {
		say(finding, "Dropping that slows file reads for a while, on every node.");
		then(finding, "sync && echo 1 >/proc/sys/vm/drop_caches");
		then_gather_on(finding, context, home);
	} else {
		say(finding, "Node %d may have no room for it either.", far->node.id);
	}
	return true;
}

bool advise_bouncing_threads(struct finding *finding, const struct context *context)
{
	const struct usage *total = &context->activity->total;
	const struct frame_node *target = context->hot.node ?: context->runs.node;

	if (total->moves < MIN_MOVES ||
	    (double)total->moves < MOVES_PER_CPU_SECOND * seconds_of(total->cpu_ns) ||
	    context_home(context) || !target || !context_threads_fit(context, target))
		return false;
	say(finding,
	    "The threads of %s moved between nodes %llu times in %.1f s, and would fit on node %d.",
	    context->process->name.text, (unsigned long long)total->moves,
	    seconds_of(context->model->frame->interval_ns), target->node.id);
	then_move_threads(finding, context, target);
	if (context->hot.share < MAJORITY && context_memory_fits(context, target) &&
	    !context->process->has_exited)
		then_move_memory(finding, context, target);
	return true;
}

bool advise_first_touch(struct finding *finding, const struct context *context)
{
	if (context_home(context) || context->hot.share < MAJORITY)
		return false;
	say_where(finding, context, context->hot);
	say(finding, "That is what happens when one thread touches the memory first. Have each "
		     "thread initialise its own part, or stop it and start it interleaved.");
	then_restart(finding, context, "--interleave=all");
	return true;
}

bool advise_remote_memory(struct finding *finding, const struct context *context)
{
	const struct frame_node *home = context_home(context), *far = context->far.node;
	bool threads_fit =
		far && context->remote_pct.number > 50 && context_threads_fit(context, far);

	if (!home || !far || is_interleaved(context))
		return false;
	say_where(finding, context, context->far);
	/* Threads move at once, and pages at about a gigabyte a second. */
	if (threads_fit && (context->far.share >= 0.95 || !context_memory_fits(context, home))) {
		say(finding, "Node %d has idle CPUs for its threads.", far->node.id);
		then_move_threads(finding, context, far);
	} else if (context_memory_fits(context, home)) {
		say(finding, "Node %d has room for its memory.", home->node.id);
		then_gather_on(finding, context, home);
	} else if (!context->residency) {
		say(finding,
		    "Its size could not be read, so whether it would fit on node %d is unknown.",
		    home->node.id);
	} else {
		say(finding, "Node %d has no room for its memory, nor node %d for its threads.",
		    home->node.id, far->node.id);
	}
	return true;
}

static void say_worst_line(struct finding *finding, const struct context *context, bool *included)
{
	const struct profile *profile = context->model->frame->profile;
	const struct sample_group *worst = NULL;
	struct sample_groups lines = { 0 };

	group_by_line(&lines, &(struct sample_filter){ context->model, included });
	array_for_each(line, &lines)
		worst = !worst || line->hitm > worst->hitm ? line : worst;
	if (worst) {
		const char *variable = worst->variable == NO_ENTRY
					       ? NULL
					       : profile->locations.items[worst->variable].name;

		say(finding, "The worst is %.100s at 0x%llx, used by %.100s%s%.100s.",
		    variable ?: "the line", (unsigned long long)worst->start,
		    worst->names.count ? worst->names.items[0] : "unknown code",
		    worst->names.count > 1 ? " and " : "",
		    worst->names.count > 1 ? worst->names.items[1] : "");
		if (worst->sharing == SHARING_FALSE)
			say(finding, "It is false sharing: pad the variables apart.");
	}
	sample_groups_free(&lines);
}

bool advise_bouncing_lines(struct finding *finding, const struct context *context)
{
	const struct model *model = context->model;
	double loads = context->activity->sampled.loads.weight;
	struct sample_sum bounced = { 0 };
	uint32_t process = 0;
	bool *included;

	for (const struct hist_entry *entry = NULL;
	     (entry = model_next_entry(model, context->activity, entry));) {
		process = entry->key.process;
		if (entry->key.is_hitm && entry->key.locality == LOCALITY_REMOTE)
			sample_sum_add(&bounced, &entry->sum);
	}
	if (bounced.samples < MIN_HITMS || bounced.weight < MUCH_HITM * loads)
		return false;
	included = memory_noted(calloc(model->frame->profile->processes.count, sizeof(*included)));
	if (!included)
		return false;
	included[process] = true;
	say(finding, "%.0f%% of the sampled loads of %s find their line %s.",
	    100 * bounced.weight / loads, context->process->name.text,
	    model->frame->profile->hitm == HITM_AS_PEER ? "in another node's cache, again and again"
							: "modified on another node");
	say_worst_line(finding, context, included);
	say(finding,
	    "Moving pages will not help; keeping the threads on one node makes it cheaper.");
	if (context->runs.node && !context_home(context) &&
	    context_threads_fit(context, context->runs.node))
		then_move_threads(finding, context, context->runs.node);
	else
		then(finding, "numatop report -n 1 --view lines,offsets");
	finding->affected_cpus = context->busy_cpus * bounced.weight / loads;
	free(included);
	return true;
}

bool advise_lopsided_sockets(struct finding *finding, const struct model *model)
{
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
		busiest = !busiest || traffic_bytes(traffic).number > traffic_bytes(busiest).number
				  ? traffic
				  : busiest;
	}
	array_for_each(traffic, &model->traffics)
		if (busiest && traffic->key.socket == busiest->key.socket &&
		    traffic->key.medium == MEDIUM_DRAM)
			channel = MAX(channel, traffic->peer_bytes);
	if (sockets < 2 || !seconds || traffic_bytes(busiest).number < MAJORITY * all ||
	    channel < BUSY_CHANNEL_BYTES_PER_S * seconds)
		return false;
	say(finding,
	    "Socket %d carries %.0f%% of the memory traffic, %.1f GB/s, while the other "
	    "controllers are nearly idle. Spread the processes that cause it over the sockets, or "
	    "interleave their memory.",
	    busiest->key.socket, 100 * traffic_bytes(busiest).number / all,
	    traffic_bytes(busiest).number / seconds / 1e9);
	snprintf(finding->cost, sizeof(finding->cost), "%d of %d sockets' bandwidth goes unused",
		 sockets - 1, sockets);
	then(finding, "numatop report -n 1 --top 5 --sort dram_bytes_estimate");
	return true;
}
