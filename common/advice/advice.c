/* Chooses the processes that are worth a look, applies the rules, and ranks the findings. */
#include "rules.h"

#include "base/util.h"

#define MIN_BUSY_CPUS 0.05
#define MIN_REMOTE_PCT 20

static bool is_busy(const struct model *model, size_t index)
{
	const struct frame *frame = model->frame;
	const struct frame_process *process = &frame->processes.items[index];
	const struct usage *total = activity_total(model->processes[index]);

	return model->processes[index] && frame->nodes.count > 1 && process->key.id > 0 &&
	       !process->is_kernel &&
	       (frame->access == ACCESS_SAMPLES
			? (double)total->samples > MIN_BUSY_CPUS * (double)frame->samples
			: (double)total->cpu_ns > MIN_BUSY_CPUS * (double)frame->interval_ns);
}

static struct candidate candidate_of(const struct model *model, size_t index)
{
	const struct activity *activity = model->processes[index];
	double share = activity_remote_percent(model->frame, activity).number / 100;
	bool may_be_misplaced = share >= MIN_REMOTE_PCT / 100.0;
	/* Lines bounce among the sampled remote loads, which counters may leave out. */
	double bouncing = activity->sampled.loads.weight
				  ? activity->sampled.remote.weight / activity->sampled.loads.weight
				  : 0;

	share = MAX(may_be_misplaced ? share : 0, bouncing);
	return (struct candidate){
		index, share * (double)(activity->total.cpu_ns + activity->total.samples),
		may_be_misplaced
	};
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->process, b->process);
}

void advice_candidates(struct candidates *candidates, const struct model *model,
		       const struct scope *scope, size_t limit)
{
	for (size_t i = 0; i < model->frame->processes.count; i++) {
		struct candidate candidate;

		if (!is_busy(model, i) || !scope_includes(scope, &model->frame->processes.items[i]))
			continue;
		candidate = candidate_of(model, i);
		if (candidate.weight)
			array_append(candidates, candidate);
	}
	array_sort(candidates, compare_candidates);
	candidates->count = MIN(candidates->count, limit ?: SIZE_MAX);
}

static void describe_cost(struct finding *finding, const struct rule_context *context,
			  double percent, const char *what)
{
	const struct sampled *sampled = &context->activity->sampled;
	int used;

	if (context->model->frame->access == ACCESS_SAMPLES)
		used = snprintf(finding->cost, sizeof(finding->cost),
				"%.0f%% of the samples, %.0f%% %s", 100 * context->busy_cpus,
				percent, what);
	else
		used = snprintf(finding->cost, sizeof(finding->cost), "%.2f CPUs busy, %s%.0f%% %s",
				context->busy_cpus, context->remote_pct.is_estimate ? "~" : "",
				percent, what);
	if (sampled->remote.weighted_cycles && sampled->loads.weighted_cycles &&
	    used < (int)sizeof(finding->cost))
		snprintf(finding->cost + used, sizeof(finding->cost) - (size_t)used,
			 "; remote loads are %.0f%% of its sampled latency",
			 100 * sampled->remote.weighted_cycles / sampled->loads.weighted_cycles);
}

static void complete(struct finding *finding, enum rule_kind kind,
		     const struct rule_context *context)
{
	if (kind == RULE_SHARING) {
		describe_cost(finding, context, 100 * finding->affected_cpus / context->busy_cpus,
			      "of its loads bounce");
	} else if (kind == RULE_PLACEMENT) {
		if (context->residency && context->residency->is_estimate)
			add_evidence(finding,
				     "It is too large to check for policies on single mappings.");
		finding->affected_cpus = context->busy_cpus * context->remote_pct.number / 100;
		describe_cost(finding, context, context->remote_pct.number, "remote");
	}
}

/* Returns the CPUs that the new findings affect. */
static double apply_rules(struct findings *findings, enum rule_kind kind,
			  const struct rule_context *context)
{
	double affected_cpus = 0;

	for (const struct rule *rule = advice_rules; rule->name; rule++) {
		struct finding finding = { rule->name, context->process };

		if (rule->kind != kind || !rule->applies(&finding, context))
			continue;
		complete(&finding, kind, context);
		array_append(findings, finding);
		affected_cpus += finding.affected_cpus;
		if (kind == RULE_PLACEMENT)
			break;
	}
	return affected_cpus;
}

static void advise_process(struct findings *findings, const struct model *model,
			   const struct candidate *candidate)
{
	struct rule_context context = context_of(model, candidate->process);
	const struct sampled *sampled = &context.activity->sampled;
	double bouncing_cpus = apply_rules(findings, RULE_SHARING, &context);

	/* Then a sampled remote share is the caches', and says nothing of the pages. */
	if (sampled->remote.weight * context.busy_cpus < 2 * bouncing_cpus * sampled->loads.weight)
		return;
	if (candidate->may_be_misplaced)
		apply_rules(findings, RULE_PLACEMENT, &context);
}

static int compare_costs(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return COMPARE(b->affected_cpus, a->affected_cpus) ?: COMPARE(a->process, b->process);
}

void advice_find(struct findings *findings, const struct model *model, const struct scope *scope,
		 size_t limit)
{
	struct candidates candidates = { 0 };

	advice_candidates(&candidates, model, scope, limit);
	array_for_each(candidate, &candidates)
		advise_process(findings, model, candidate);
	array_free(&candidates);
	apply_rules(findings, RULE_MACHINE, &(struct rule_context){ model });
	array_sort(findings, compare_costs);
}
