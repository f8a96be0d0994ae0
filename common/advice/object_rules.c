/* The rule about single objects, which can be misplaced while most of a program's memory is not. */
#include "rules.h"

#include "model/samples.h"
#include <string.h>

#define MIN_SAMPLES 50
/* By how much a node's share of an object's pages exceeds its share of the accesses to them. */
#define MIN_IMBALANCE 0.3
/* Of the process's accesses, which are remote ones to the object. */
#define MIN_COST 0.05
#define MAX_NAMED 3
#define SENTENCE_BYTES 320
/* What the sentences that come after ours may need. */
#define SPARE_BYTES 160

struct misplaced {
	struct sample_groups groups;
	ARRAY(const struct sample_group *) worst; /* first */
	double share; /* of the sampled accesses that they make remote */
};

static double remote_weight(const struct sample_group *group)
{
	return group->by_locality[LOCALITY_REMOTE].weight;
}

static bool is_misplaced(const struct sample_group *group, const struct rule_context *context,
			 double whole)
{
	const struct object_facts *facts = group->object;
	const struct frame_node *hot = frame_find_node(context->model->frame, facts->hot_node);

	return (facts->class == CLASS_ALLOCATION || facts->class == CLASS_FIRST_TOUCH ||
		facts->class == CLASS_VARIABLE) &&
	       hot && !context_is_fast_memory(context, hot) &&
	       !(group->doubts & (DOUBT_MOVED | DOUBT_UNLOCATED)) &&
	       group->by_locality[LOCALITY_LOCAL].samples +
			       group->by_locality[LOCALITY_REMOTE].samples >=
		       MIN_SAMPLES &&
	       facts->hot_share >= MAJORITY &&
	       facts->hot_share - facts->near_share >= MIN_IMBALANCE &&
	       remote_weight(group) >= MIN_COST * whole;
}

static int compare_costs(const void *left, const void *right)
{
	return COMPARE(remote_weight(*(const struct sample_group *const *)right),
		       remote_weight(*(const struct sample_group *const *)left));
}

static struct misplaced find_misplaced(const struct rule_context *context)
{
	const struct profile *profile = context->model->frame->profile;
	const struct sampled *sampled = &context->activity.sampled;
	double whole = sampled->local.weight + sampled->remote.weight;
	struct misplaced misplaced = { 0 };
	struct sample_filter filter = { context->model };
	uint32_t first = NO_ENTRY;

	if (!profile || !profile->has_objects || !sampled->remote.weight)
		return misplaced;
	/* The processes of a service run one program, so their objects are taken together. */
	filter.processes = ecalloc(profile->processes.count, sizeof(*filter.processes));
	filter.pools = ecalloc(profile->processes.count, sizeof(*filter.pools));
	context_for_each_entry(entry, context)
	{
		first = first == NO_ENTRY ? entry->key.process : first;
		filter.processes[entry->key.process] = true;
		filter.pools[entry->key.process] = first;
	}
	group_by_object(&misplaced.groups, &filter);
	array_for_each(group, &misplaced.groups) {
		if (!is_misplaced(group, context, whole))
			continue;
		array_append(&misplaced.worst, group);
		misplaced.share += remote_weight(group) / whole;
	}
	array_sort(&misplaced.worst, compare_costs);
	free(filter.processes);
	free(filter.pools);
	return misplaced;
}

static void write_subject(FILE *out, const struct object_facts *facts)
{
	static const char *const openings[OBJECT_CLASSES] = { [CLASS_ALLOCATION] =
								      "The memory from",
							      [CLASS_FIRST_TOUCH] = "The memory of",
							      [CLASS_VARIABLE] = "The variable" };

	fprintf(out, "%s %.60s", openings[facts->class], facts->name);
	if (facts->source)
		fprintf(out, " at %.40s", facts->source);
	if (facts->bytes >= MIB)
		fprintf(out, " (%s%.0f MiB)", facts->is_size_estimated ? "about " : "",
			(double)facts->bytes / MIB);
}

static void describe(struct finding *finding, const struct object_facts *facts)
{
	char sentence[SENTENCE_BYTES] = "";
	FILE *out = memory_check(fmemopen(sentence, sizeof(sentence), "w"));

	write_subject(out, facts);
	/* Otherwise a policy, a full node or a later move put it there. */
	if (facts->touch_nodes.count == 1 && facts->touch_nodes.items[0] == facts->hot_node)
		fprintf(out, " was first touched by %.60s", facts->toucher);
	else
		fputs(" is", out);
	fprintf(out, " on node %d, and threads on node %d make %.0f%% of its accesses.",
		facts->hot_node, facts->far_node, 100 * facts->far_share);
	fclose(out);
	if (strlen(finding->evidence) + strlen(sentence) + SPARE_BYTES < sizeof(finding->evidence))
		add_evidence(finding, "%s", sentence);
}

/* Frees @misplaced. */
static void describe_all(struct finding *finding, struct misplaced *misplaced)
{
	for (size_t i = 0; i < MIN(misplaced->worst.count, MAX_NAMED); i++)
		describe(finding, misplaced->worst.items[i]->object);
	array_free(&misplaced->worst);
	sample_groups_free(&misplaced->groups);
}

void add_object_evidence(struct finding *finding, const struct rule_context *context)
{
	struct misplaced misplaced = find_misplaced(context);

	describe_all(finding, &misplaced);
}

/* It has no command: what moves or interleaves a process would harm its other objects. */
bool advise_misplaced_objects(struct finding *finding, const struct rule_context *context)
{
	struct misplaced misplaced = find_misplaced(context);
	size_t count = misplaced.worst.count;

	if (count) {
		set_headline(finding, "%s has %zu misplaced object%s.", context->name, count,
			     count > 1 ? "s" : "");
		finding->basis = BASIS_ACCESSES;
		finding->shows_in_placement = false;
		finding->affected_cpus = context->busy_cpus * misplaced.share;
		snprintf(finding->cost, sizeof(finding->cost),
			 "%.2f CPUs busy, %s%.0f%% remote from %s", context->busy_cpus,
			 frame_has_estimates(context->model->frame) ? "~" : "",
			 100 * misplaced.share, count > 1 ? "them" : "it");
	}
	describe_all(finding, &misplaced);
	if (count)
		add_evidence(finding, "Have each thread initialise the part that it uses. If the "
				      "threads of all nodes use it, interleave it.");
	return count;
}
