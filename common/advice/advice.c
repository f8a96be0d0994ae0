#include "advice_text.h"

#include "base/util.h"

#define MIN_BUSY_CPUS 0.05
#define MIN_REMOTE_PCT 20

/* A process gets the first that applies, so a cause comes before its symptom. */
static const struct {
	const char *name;
	advice_rule *applies;
} placement_rules[] = {
	{ "forced_placement", advise_forced }, { "slow_tier", advise_slow_tier },
	{ "node_full", advise_spill },	       { "bouncing_threads", advise_bouncing_threads },
	{ "first_touch", advise_first_touch }, { "remote_memory", advise_remote_memory },
};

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

int advice_candidates(struct candidates *candidates, const struct model *model,
		      const struct scope *scope, size_t most)
{
	for (size_t i = 0; i < model->frame->processes.count; i++) {
		struct candidate candidate;

		if (!is_busy(model, i) || !scope_includes(scope, &model->frame->processes.items[i]))
			continue;
		candidate = candidate_of(model, i);
		if (candidate.weight && !array_append(candidates, candidate))
			return -ENOMEM;
	}
	array_sort(candidates, compare_candidates);
	candidates->count = MIN(candidates->count, most ?: SIZE_MAX);
	return 0;
}

static void describe_cost(struct finding *finding, const struct context *context, double percent,
			  const char *what)
{
	const struct sampled *sampled = &context->activity->sampled;
	int used = context->model->frame->access == ACCESS_SAMPLES
			   ? snprintf(finding->cost, sizeof(finding->cost),
				      "%.0f%% of the samples, %.0f%% %s", 100 * context->busy_cpus,
				      percent, what)
			   : snprintf(finding->cost, sizeof(finding->cost),
				      "%.2f CPUs busy, %s%.0f%% %s", context->busy_cpus,
				      context->remote_pct.is_estimate ? "~" : "", percent, what);

	if (sampled->remote.weighted_cycles && sampled->loads.weighted_cycles &&
	    used < (int)sizeof(finding->cost))
		snprintf(finding->cost + used, sizeof(finding->cost) - (size_t)used,
			 "; remote loads are %.0f%% of its sampled latency",
			 100 * sampled->remote.weighted_cycles / sampled->loads.weighted_cycles);
}

static int advise_process(struct findings *findings, const struct model *model,
			  const struct candidate *candidate)
{
	struct context context = context_of(model, candidate->process);
	struct finding finding = { "bouncing_lines", context.process };

	if (advise_bouncing_lines(&finding, &context)) {
		describe_cost(&finding, &context, 100 * finding.affected_cpus / context.busy_cpus,
			      "of its loads bounce");
		if (!array_append(findings, finding))
			return -ENOMEM;
		/* Then a sampled remote share is the caches', and says nothing of the pages. */
		if (context.activity->sampled.remote.weight * context.busy_cpus <
		    2 * finding.affected_cpus * context.activity->sampled.loads.weight)
			return 0;
	}
	for (size_t i = 0; i < COUNT_OF(placement_rules) && candidate->may_be_misplaced; i++) {
		finding = (struct finding){ placement_rules[i].name, context.process,
					    .affected_cpus = context.busy_cpus *
							     context.remote_pct.number / 100 };
		if (!placement_rules[i].applies(&finding, &context))
			continue;
		if (context.residency && context.residency->is_estimate)
			say(&finding, "It is too large to check for policies on single mappings.");
		describe_cost(&finding, &context, context.remote_pct.number, "remote");
		return array_append(findings, finding) ? 0 : -ENOMEM;
	}
	return 0;
}

static int compare_costs(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return COMPARE(b->affected_cpus, a->affected_cpus) ?: COMPARE(a->process, b->process);
}

int advice_find(struct findings *findings, const struct model *model, const struct scope *scope,
		size_t most)
{
	struct finding machine = { "lopsided_sockets" };
	struct candidates candidates = { 0 };
	int rc = advice_candidates(&candidates, model, scope, most);

	array_for_each(candidate, &candidates)
		rc = rc ?: advise_process(findings, model, candidate);
	array_free(&candidates);
	if (!rc && advise_lopsided_sockets(&machine, model) && !array_append(findings, machine))
		rc = -ENOMEM;
	array_sort(findings, compare_costs);
	return rc;
}
