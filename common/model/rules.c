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
#define LEAST_MOVES 4
#define MOVES_PER_CPU_SECOND 0.5
#define LEAST_HITMS 25
#define MUCH_HITM 0.1
#define BUSY_CHANNEL_BYTES_PER_S 4e9
/* Of the names in one sentence, so that the evidence has room for the others. */
#define MAX_QUOTED_LENGTH 300

/* Pinning comes first, so that the scheduler does not undo the move. */
static void then_gather_on(struct finding *finding, const struct situation *situation,
			   const struct frame_node *node)
{
	const char *cpus = situation->confinement->cpus;
	bool may_leave = node != situation->runs.node;

	array_for_each(other, &situation->model->frame->nodes)
		may_leave |= other != node && count_cpus_on(other, cpus);
	if (may_leave && !situation->process->has_exited)
		then_move_threads(finding, situation, node);
	then_move_memory(finding, situation, node);
}

static const char *policy_of(const struct situation *situation)
{
	return situation->residency ? situation->residency->policy : "";
}

/* That is a choice to be remote in part. */
static bool is_interleaved(const struct situation *situation)
{
	return strstr(policy_of(situation), "interleave");
}

bool advise_slow_tier(struct finding *finding, const struct situation *situation)
{
	const struct frame_node *tier = situation->far.node, *home = situation->runs.node;

	if (!tier || !home || !tier->node.cpus || *tier->node.cpus ||
	    situation->far.share < MUCH_ON_A_TIER || is_interleaved(situation))
		return false;
	say_where(finding, situation, situation->far);
	say(finding, "That node has no CPUs: it is a slower tier, such as CXL.");
	if (!situation_memory_fits(situation, home)) {
		say(finding,
		    "Node %d may have no room for it all, so have the kernel promote the hot "
		    "pages.",
		    home->node.id);
		then(finding,
		     "sysctl kernel.numa_balancing=$(($(sysctl -n kernel.numa_balancing) | 2))");
	} else if (situation->process->has_exited) {
		then_move_memory(finding, situation, home);
	} else {
		then(finding, "migratepages %d %d %d", situation->process->key.id, tier->node.id,
		     home->node.id);
	}
	return true;
}

/* The node is added, not put in place of the others: the cpuset may hold more than this process. */
static void fix_cpuset(struct finding *finding, const struct situation *situation,
		       const struct frame_node *node)
{
	const struct confinement *confinement = situation->confinement;
	const char *nodes = confinement->cpuset_nodes;
	char directory[sizeof(finding->command)] = "";

	if (confinement->cpuset && strlen(confinement->cpuset) + strlen(nodes) <= MAX_QUOTED_LENGTH)
		say(finding, "The cpuset %s allows only the memory of node %s.",
		    confinement->cpuset, nodes);
	else
		say(finding, "Its cpuset does not allow the memory of node %d.", node->node.id);
	say(finding, "If systemd or a container runtime made it, change its setting there too.");
	if (!confinement->cpuset) {
		say(finding,
		    "There is no command, because the directory of that cgroup is unknown.");
		return;
	}
	if (!shell_append(directory, sizeof(directory), confinement->cpuset)) {
		withhold_long_command(finding);
		return;
	}
	then(finding, "echo %.*s,%d >%s/cpuset.mems", (int)strspn(nodes, "0123456789,-"), nodes,
	     node->node.id, directory);
	if (node == situation_home(situation) && !situation->process->has_exited &&
	    situation_has_room(situation, node, 0))
		then_move_memory(finding, situation, node);
	else if (*finding->command)
		say(finding, "The command lets only new pages be local.");
}

bool advise_forced(struct finding *finding, const struct situation *situation)
{
	const char *policy = policy_of(situation);
	/* A list that the kernel has cut would seem to shut out its last nodes. */
	const char *nodes = strlen(policy) < POLICY_SIZE - 1 ? strchr(policy, ':') : NULL;
	const struct frame_node *by_cpuset =
		situation_shut_out(situation, situation->confinement->cpuset_nodes);
	struct node_share memory = situation_home(situation) ? situation->far : situation->hot;

	if (!by_cpuset && (!memory.node || !nodes || !situation_shut_out(situation, nodes + 1)))
		return false;
	say_where(finding, situation, memory);
	if (by_cpuset) {
		fix_cpuset(finding, situation, by_cpuset);
		return true;
	}
	say(finding,
	    "Its memory policy is %s, which only a restart or the program itself can change.",
	    policy);
	if (situation_threads_fit(situation, memory.node))
		then_move_threads(finding, situation, memory.node);
	else
		then_restart(finding, situation, "--localalloc");
	return true;
}

bool advise_spill(struct finding *finding, const struct situation *situation)
{
	const struct frame_node *home = situation_home(situation), *far = situation->far.node;
	const int64_t *memory = home ? home->node.memory : NULL;
	double cache = home ? (double)memory[MEMORY_FILE_PAGES] - (double)memory[MEMORY_SHARED] : 0;
	bool by_cache = home && cache > MUCH_PAGE_CACHE * (double)memory[MEMORY_TOTAL];

	if (!home || !far || is_interleaved(situation) || memory[MEMORY_FREE] == UNKNOWN_BYTES ||
	    (double)memory[MEMORY_FREE] >= FULL_NODE_FREE * (double)memory[MEMORY_TOTAL])
		return false;
	say_where(finding, situation, situation->far);
	say(finding, "Node %d is full, with %.2f of %.2f GiB free.", home->node.id,
	    gib_of((double)memory[MEMORY_FREE]), gib_of((double)memory[MEMORY_TOTAL]));
	if (home->page_events[PAGES_FOREIGN])
		say(finding, "In this interval %llu pages spilled to other nodes.",
		    (unsigned long long)home->page_events[PAGES_FOREIGN]);
	if (by_cache)
		say(finding, "Page cache holds %.2f GiB of it.", gib_of(cache));
	if (situation_threads_fit(situation, far) && situation_memory_fits(situation, far)) {
		then_gather_on(finding, situation, far);
	} else if (by_cache && situation_has_room(situation, home, cache)) {
		say(finding, "Dropping that slows file reads for a while, on every node.");
		then(finding, "sync && echo 1 >/proc/sys/vm/drop_caches");
		then_gather_on(finding, situation, home);
	} else {
		say(finding, "Node %d may have no room for it either.", far->node.id);
	}
	return true;
}

bool advise_bouncing_threads(struct finding *finding, const struct situation *situation)
{
	const struct usage *total = &situation->activity->total;
	const struct frame_node *target = situation->hot.node ?: situation->runs.node;

	if (total->moves < LEAST_MOVES ||
	    (double)total->moves < MOVES_PER_CPU_SECOND * seconds_of(total->cpu_ns) ||
	    situation_home(situation) || !target || !situation_threads_fit(situation, target))
		return false;
	say(finding,
	    "The threads of %s moved between nodes %llu times in %.1f s, and would fit on node %d.",
	    situation->process->name.text, (unsigned long long)total->moves,
	    seconds_of(situation->model->frame->interval_ns), target->node.id);
	then_move_threads(finding, situation, target);
	if (situation->hot.share < MOST_OF_IT && situation_memory_fits(situation, target) &&
	    !situation->process->has_exited)
		then_move_memory(finding, situation, target);
	return true;
}

bool advise_first_touch(struct finding *finding, const struct situation *situation)
{
	if (situation_home(situation) || situation->hot.share < MOST_OF_IT)
		return false;
	say_where(finding, situation, situation->hot);
	say(finding, "That is what happens when one thread touches the memory first. Have each "
		     "thread initialise its own part, or stop it and start it interleaved.");
	then_restart(finding, situation, "--interleave=all");
	return true;
}

bool advise_remote_memory(struct finding *finding, const struct situation *situation)
{
	const struct frame_node *home = situation_home(situation), *far = situation->far.node;
	bool threads_fit =
		far && situation->remote_pct.number > 50 && situation_threads_fit(situation, far);

	if (!home || !far || is_interleaved(situation))
		return false;
	say_where(finding, situation, situation->far);
	/* Threads move at once, and pages at about a gigabyte a second. */
	if (threads_fit &&
	    (situation->far.share >= 0.95 || !situation_memory_fits(situation, home))) {
		say(finding, "Node %d has idle CPUs for its threads.", far->node.id);
		then_move_threads(finding, situation, far);
	} else if (situation_memory_fits(situation, home)) {
		say(finding, "Node %d has room for its memory.", home->node.id);
		then_gather_on(finding, situation, home);
	} else if (!situation->residency) {
		say(finding,
		    "Its size could not be read, so whether it would fit on node %d is unknown.",
		    home->node.id);
	} else {
		say(finding, "Node %d has no room for its memory, nor node %d for its threads.",
		    home->node.id, far->node.id);
	}
	return true;
}

static void say_worst_line(struct finding *finding, const struct situation *situation,
			   bool *included)
{
	const struct profile *profile = situation->model->frame->profile;
	const struct sample_group *worst = NULL;
	struct sample_groups lines = { 0 };

	group_by_line(&lines, &(struct sample_filter){ situation->model, included });
	array_for_each(line, &lines)
		worst = !worst || line->hitm > worst->hitm ? line : worst;
	if (worst) {
		const char *variable = worst->variable == NO_ENTRY
					       ? NULL
					       : profile->sites.items[worst->variable].name;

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

bool advise_bouncing_lines(struct finding *finding, const struct situation *situation)
{
	const struct model *model = situation->model;
	double loads = situation->activity->sampled.loads.weight;
	struct sample_sum bounced = { 0 };
	uint32_t process = 0;
	bool *included;

	for (const struct profile_cell *cell = NULL;
	     (cell = model_next_cell(model, situation->activity, cell));) {
		process = cell->key.process;
		if (cell->key.is_hitm && cell->key.locality == LOCALITY_REMOTE)
			sample_sum_add(&bounced, &cell->sum);
	}
	if (bounced.samples < LEAST_HITMS || bounced.weight < MUCH_HITM * loads)
		return false;
	included = memory_noted(calloc(model->frame->profile->processes.count, sizeof(*included)));
	if (!included)
		return false;
	included[process] = true;
	say(finding, "%.0f%% of the sampled loads of %s find their line %s.",
	    100 * bounced.weight / loads, situation->process->name.text,
	    model->frame->profile->hitm == HITM_AS_PEER ? "in another node's cache, again and again"
							: "modified on another node");
	say_worst_line(finding, situation, included);
	say(finding,
	    "Moving pages will not help; keeping the threads on one node makes it cheaper.");
	if (situation->runs.node && !situation_home(situation) &&
	    situation_threads_fit(situation, situation->runs.node))
		then_move_threads(finding, situation, situation->runs.node);
	else
		then(finding, "numatop report -n 1 --view lines,offsets");
	finding->affected_cpus = situation->busy_cpus * bounced.weight / loads;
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
	if (sockets < 2 || !seconds || traffic_bytes(busiest).number < MOST_OF_IT * all ||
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
