#include "survey.h"

#include "moves.h"
#include "rules.h"

/* A reading from the start of the interval before this one is the oldest that counts. */
#define MAX_AGE_INTERVALS 2
#define MIN_MAX_AGE_NS (2 * NS_PER_S)
#define ENOUGH_LOADS 100
#define MIN_BOUNCES 10
/* Findings are compared with each other, and a file may claim that any number of processes were
 * busy. */
#define MAX_CONTEXTS (2 * MAX_CANDIDATES)

struct surveyor {
	struct survey *survey;
	const struct model *model;
	const struct advice_history *history;
	bool is_total;
	uint64_t max_age_ns;
	struct claim *claims;
};

bool finding_is_about(const struct finding *finding, enum finding_kind kind,
		      const struct finding_subject *subject)
{
	if (finding->kind != kind)
		return false;
	array_for_each(pid, &subject->pids)
		if (ids_contain(&finding->subject.pids, *pid))
			return true;
	return kind == FINDING_MACHINE ||
	       (subject->service && subject->service == finding->subject.service);
}

static bool is_ongoing(const struct surveyor *surveyor, enum finding_kind kind,
		       const struct rule_context *context)
{
	array_for_each(finding, &surveyor->history->findings)
		if (finding_is_current(finding) &&
		    finding_is_about(finding, kind, &context->subject))
			return !surveyor->is_total;
	return false;
}

/* A placement says nothing of a finding whose hot pages were too few to show in it. */
static void disprove(const struct surveyor *surveyor, enum finding_kind kind,
		     const struct rule_context *context, enum basis basis)
{
	const struct findings *earlier = &surveyor->history->findings;

	array_for_each(finding, earlier)
		if (finding_is_about(finding, kind, &context->subject) &&
		    (basis == BASIS_ACCESSES ||
		     (!surveyor->is_total &&
		      (finding->shows_in_placement || finding->basis == basis))))
			surveyor->survey->is_disproved[finding - earlier->items] = true;
}

static void describe_cost(struct finding *finding, const struct rule_context *context,
			  double percent, const char *what)
{
	const struct sampled *sampled = &context->activity.sampled;
	int used;

	if (context->model->frame->access == ACCESS_SAMPLES)
		used = snprintf(finding->cost, sizeof(finding->cost),
				"%.0f%% of the samples, %.0f%% %s", 100 * context->busy_cpus,
				percent, what);
	else
		used = snprintf(finding->cost, sizeof(finding->cost), "%.2f CPUs busy, %s%.0f%% %s",
				context->busy_cpus,
				context->remote_pct.is_estimate && finding->basis == BASIS_ACCESSES
					? "~"
					: "",
				percent, what);
	if (sampled->remote.weighted_cycles && sampled->loads.weighted_cycles &&
	    used < (int)sizeof(finding->cost))
		snprintf(finding->cost + used, sizeof(finding->cost) - (size_t)used,
			 "; remote loads are %.0f%% of its sampled latency",
			 100 * sampled->remote.weighted_cycles / sampled->loads.weighted_cycles);
}

static void complete(struct finding *finding, const struct rule_context *context)
{
	if (finding->kind == FINDING_SHARING)
		describe_cost(finding, context, 100 * finding->affected_cpus / context->busy_cpus,
			      "of its loads bounce");
	else if (!*finding->cost)
		describe_cost(finding, context, context->misplaced_pct,
			      finding->basis == BASIS_ACCESSES ? "remote"
							       : "of its data is remote");
	if (finding->kind == FINDING_PLACEMENT && context->memory.is_estimate &&
	    finding->actions.count)
		add_evidence(finding, "It is too large to check for policies on single mappings.");
	set_lasting_setting(finding, context);
}

/* Returns the new finding, or NULL. */
static const struct finding *apply_rules(const struct surveyor *surveyor, enum finding_kind kind,
					 const struct rule_context *context, bool is_misplaced)
{
	struct findings *findings = &surveyor->survey->findings;

	for (const struct rule *rule = advice_rules; rule->name; rule++) {
		struct finding finding;

		if (rule->kind != kind || (rule->needs_verdict && !is_misplaced))
			continue;
		finding = (struct finding){ rule->name,
					    kind,
					    context->subject,
					    context->basis,
					    context->shows_in_placement,
					    .affected_cpus = context->busy_cpus *
							     context->misplaced_pct / 100 };
		if (context->members)
			set_targets(&finding, context);
		if (!rule->applies(&finding, context)) {
			actions_free(&finding.actions);
			continue;
		}
		if (rule->needs_verdict)
			add_object_evidence(&finding, context);
		array_clone(&finding.subject.pids);
		if (context->members) {
			complete(&finding, context);
			claim_moves(surveyor->claims, &finding, context);
		}
		array_append(findings, finding);
		return &findings->items[findings->count - 1];
	}
	return NULL;
}

static void follow_streak(const struct surveyor *surveyor, struct rule_context *context)
{
	const struct frame *frame = surveyor->model->frame;

	/* A total cannot tell one streak from many bursts. */
	if (surveyor->is_total)
		context->migrated_bytes = 0;
	context->streak =
		(struct migration_streak){ context->subject.service
						   ?: task_key_number(context->subject.task),
					   frame->end_ns - frame->interval_ns };
	array_for_each(streak, &surveyor->history->streaks)
		if (streak->subject == context->streak.subject)
			context->streak = *streak;
	context->streak.bytes += context->migrated_bytes;
	if (!context->streak.first_remote_pct && context->remote_pct.state == FIGURE_KNOWN)
		context->streak.first_remote_pct = context->remote_pct.number;
	if (context->migrated_bytes)
		array_append(&surveyor->survey->streaks, context->streak);
}

static void open_context(const struct surveyor *surveyor, struct rule_context *context,
			 const struct service *service, const struct ids *members)
{
	context_init(context, surveyor->model, service, members, surveyor->max_age_ns);
	context->claims = surveyor->claims;
	surveyor->survey->contexts++;
}

static enum verdict judge(const struct surveyor *surveyor, struct rule_context *context)
{
	context->is_ongoing = is_ongoing(surveyor, FINDING_PLACEMENT, context);
	return context_judge(context);
}

/* Returns whether there is a finding. */
static bool survey_placement(const struct surveyor *surveyor, struct rule_context *context)
{
	enum verdict verdict = judge(surveyor, context);

	if (verdict == VERDICT_CHANGED) {
		if (!surveyor->is_total)
			disprove(surveyor, FINDING_PLACEMENT, context, BASIS_ACCESSES);
		return false;
	}
	follow_streak(surveyor, context);
	if (apply_rules(surveyor, FINDING_PLACEMENT, context, verdict == VERDICT_MISPLACED))
		return true;
	if (verdict == VERDICT_FINE)
		disprove(surveyor, FINDING_PLACEMENT, context, context->basis);
	return false;
}

/* Returns whether the sampled remote share is the caches', and so says nothing of the pages. */
static bool survey_sharing(const struct surveyor *surveyor, struct rule_context *context)
{
	const struct sampled *sampled = &context->activity.sampled;
	struct sample_sum bounced = context_bounced(context);
	const struct finding *finding;

	context->is_ongoing = is_ongoing(surveyor, FINDING_SHARING, context);
	finding = apply_rules(surveyor, FINDING_SHARING, context, false);
	if (!finding && sampled->loads.samples >= ENOUGH_LOADS)
		disprove(surveyor, FINDING_SHARING, context, BASIS_ACCESSES);
	/* Also where they are too small a part of all loads for a finding of their own. */
	return bounced.samples >= MIN_BOUNCES && 2 * bounced.weight > sampled->remote.weight;
}

/* Processes that share little can have a problem each. Those with the same one are judged together.
 */
static bool survey_parts(const struct surveyor *surveyor, const struct service *service,
			 const struct ids *members)
{
	const struct model *model = surveyor->model;
	struct cohorts parts = { 0 };
	struct idmap indexes = { 0 };
	struct rule_context context;
	bool is_found = false;

	array_for_each(member, members) {
		struct ids alone = { member, 1 };

		if (surveyor->survey->contexts >= MAX_CONTEXTS ||
		    !is_busy_enough(
			    busy_cpus_of(model->frame, activity_total(model->processes[*member]))))
			break;
		open_context(surveyor, &context, service, &alone);
		if (judge(surveyor, &context) == VERDICT_MISPLACED && context_home(&context) &&
		    context.memory.is_known && !context_shares_much(&context))
			cohorts_add(&parts, &indexes,
				    hash_word((uintptr_t)context.runs.node,
					      (uintptr_t)context.far.node),
				    *member);
		context_free(&context);
	}
	array_for_each(part, &parts) {
		open_context(surveyor, &context, service, part);
		is_found |= survey_placement(surveyor, &context);
		context_free(&context);
	}
	idmap_free(&indexes);
	cohorts_free(&parts);
	return is_found;
}

static void survey_cohort(const struct surveyor *surveyor, const struct service *service,
			  const struct ids *members)
{
	struct rule_context context;
	bool has_parts;

	open_context(surveyor, &context, service, members);
	has_parts = context.subject.pids.count > 1;
	if (is_busy_enough(context.busy_cpus) && context.subject.pids.count &&
	    !survey_sharing(surveyor, &context)) {
		/* Spread over several nodes, the sum would look like one program's first touch. */
		bool is_spread = !context_home(&context);

		if (!(has_parts && is_spread && survey_parts(surveyor, service, members)) &&
		    !survey_placement(surveyor, &context) && has_parts && !is_spread)
			survey_parts(surveyor, service, members);
	}
	context_free(&context);
}

static void survey_machine(const struct surveyor *surveyor)
{
	struct rule_context context = { surveyor->model };

	context.is_ongoing = is_ongoing(surveyor, FINDING_MACHINE, &context);
	if (!apply_rules(surveyor, FINDING_MACHINE, &context, false))
		disprove(surveyor, FINDING_MACHINE, &context, BASIS_ACCESSES);
}

static void set_times(struct findings *findings, const struct frame *frame)
{
	array_for_each(finding, findings) {
		finding->from.ns = frame->end_ns - frame->interval_ns;
		finding->to.ns = frame->end_ns;
		finding->from.unix_ns = excess(frame->end_unix_ns, frame->interval_ns);
		finding->to.unix_ns = frame->end_unix_ns;
		format_time(finding->from.text, finding->from.unix_ns);
		format_local_time(finding->from.clock, "%T", finding->from.unix_ns);
		format_time(finding->to.text, finding->to.unix_ns);
	}
}

void survey_make(struct survey *survey, const struct model *model, const struct advice_query *query,
		 const struct advice_history *history)
{
	const struct frame *frame = model->frame;
	uint64_t interval_ns =
		query->is_total && history->interval_ns ? history->interval_ns : frame->interval_ns;
	struct surveyor surveyor = { survey,
				     model,
				     history,
				     query->is_total,
				     MAX(MAX_AGE_INTERVALS * interval_ns, MIN_MAX_AGE_NS),
				     ecalloc(frame->nodes.count, sizeof(struct claim)) };
	struct services services = { 0 };

	*survey = (struct survey){ .is_disproved = ecalloc(history->findings.count, sizeof(bool)) };
	services_find(&services, model, query);
	array_for_each(service, &services) {
		struct cohorts cohorts = { 0 };

		cohorts_by_binding(&cohorts, model, service);
		array_for_each(cohort, &cohorts)
			if (survey->contexts < MAX_CONTEXTS)
				survey_cohort(&surveyor, service, cohort);
		cohorts_free(&cohorts);
	}
	survey_machine(&surveyor);
	set_times(&survey->findings, frame);
	services_free(&services);
	free(surveyor.claims);
}

void survey_free(struct survey *survey)
{
	findings_free(&survey->findings);
	array_free(&survey->streaks);
	free(survey->is_disproved);
}
