/* The rules about traffic that no move of pages cures: contended lines, and busy controllers. */
#include "rules.h"

#include "model/samples.h"
#include "moves.h"

#define MIN_HITMS 25
#define MUCH_HITM 0.1
#define BUSY_CHANNEL_BYTES_PER_S 4e9

/* By which the thresholds fall for a finding that has begun. */
static double leniency(const struct rule_context *context)
{
	return context->is_ongoing ? 0.85 : 1;
}

static void describe_worst_line(struct finding *finding, const struct rule_context *context)
{
	const struct profile *profile = context->model->frame->profile;
	const struct sample_group *worst = NULL;
	struct sample_groups lines = { 0 };
	bool *included = ecalloc(profile->processes.count, sizeof(*included));

	context_for_each_entry(entry, context) included[entry->key.process] = true;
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
		if (worst->members.count)
			add_evidence(finding, "They use %.100s%s%.100s.", worst->members.items[0],
				     worst->members.count > 1 ? " and " : "",
				     worst->members.count > 1 ? worst->members.items[1] : "");
		if (worst->sharing == SHARING_FALSE)
			add_evidence(finding, "It is false sharing: pad the variables apart.");
	}
	sample_groups_free(&lines);
	free(included);
}

bool advise_bouncing_lines(struct finding *finding, const struct rule_context *context)
{
	const struct model *model = context->model;
	double loads = context->activity.sampled.loads.weight;
	struct sample_sum bounced = context_bounced(context);

	if ((double)bounced.samples < leniency(context) * MIN_HITMS ||
	    bounced.weight < leniency(context) * MUCH_HITM * loads)
		return false;
	set_headline(finding, "%.0f%% of the sampled loads of %s find their line %s.",
		     100 * bounced.weight / loads, context->name,
		     model->frame->profile->hitm == HITM_AS_PEER
			     ? "in another node's cache, again and again"
			     : "modified on another node");
	describe_worst_line(finding, context);
	add_evidence(
		finding,
		"Moving pages will not help; keeping the threads on one node makes it cheaper.");
	if (context->runs.node && !context_home(context) &&
	    !thread_obstacle(context, context->runs.node))
		add_thread_move(finding, context, context->runs.node);
	else
		add_action(finding, (struct action){ ACTION_REPORT_LINES });
	finding->affected_cpus = context->busy_cpus * bounced.weight / loads;
	return true;
}

bool advise_lopsided_sockets(struct finding *finding, const struct rule_context *context)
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
	if (sockets < 2 || !seconds ||
	    traffic_bytes(busiest).number < leniency(context) * MAJORITY * all ||
	    channel < leniency(context) * BUSY_CHANNEL_BYTES_PER_S * seconds)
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
