/* Follows findings from one interval to the next, and ranks them. */
#include "rules.h"

#include "survey.h"
#include <string.h>

#define MAX_HELD_INTERVALS 2
/* A shorter lull ends nothing. */
#define MIN_ABSENCE_NS (2500 * NS_PER_MS)
/* A run that is no longer is judged as a whole, like one interval. */
#define SHORT_RUN_NS (6 * NS_PER_S)
/* A problem that returns so soon is the same one. A longer gap between frames ends all. */
#define RELAPSE_NS (30 * NS_PER_S)
/* For a finding from placement alone to begin, and for one that has ended to be told of. */
#define MIN_DURATION_NS (900 * NS_PER_MS)
#define MAX_ENDED_FINDINGS 100
/* An interval so many times shorter than the one before is only the time that it took to stop. */
#define SLIVER_DIVISOR 4

static const struct advice_history no_history;

static uint64_t duration_of(const struct finding *finding)
{
	return excess(finding->to.ns, finding->from.ns);
}

static bool has_ended(const struct finding *finding)
{
	return finding->state == FINDING_CURED || finding->state == FINDING_LAPSED;
}

/* A replay can go back, or far ahead. */
static const struct advice_history *history_before(const struct advice_history *history,
						   const struct frame *frame)
{
	if (!history || frame->end_ns <= history->end_ns ||
	    (!history->keeps_ended &&
	     excess(frame->end_ns - frame->interval_ns, history->end_ns) > RELAPSE_NS))
		return &no_history;
	return history;
}

static bool subject_has_exited(const struct finding *finding, const struct model *model)
{
	ptrdiff_t process = finding->subject.pids.count == 1
				    ? model_find_process(model, finding->subject.task)
				    : -1;

	return finding->subject.has_exited ||
	       (process >= 0 && model->frame->processes.items[process].has_exited);
}

/* What was advised may have been done meanwhile, and its PIDs may be gone. */
static void withdraw_actions(struct finding *finding)
{
	actions_free(&finding->actions);
	*finding->setting = '\0';
}

/* For a finding that this interval did not show. */
static void carry_over(struct findings *findings, const struct finding *earlier,
		       const struct model *model, bool is_disproved)
{
	struct finding *finding;

	if (earlier->state == FINDING_TENTATIVE)
		return;
	finding = array_push(findings);
	finding_copy(finding, earlier);
	withdraw_actions(finding);
	if (has_ended(finding))
		return;
	finding->subject.has_exited = subject_has_exited(finding, model);
	finding->state = FINDING_HELD;
	finding->held_intervals++;
	if (finding->subject.has_exited) {
		finding->state = FINDING_LAPSED;
		return;
	}
	if (excess(model->frame->end_ns, finding->to.ns) < MIN_ABSENCE_NS)
		return;
	if (is_disproved)
		finding->state = FINDING_CURED;
	else if (finding->held_intervals > MAX_HELD_INTERVALS)
		finding->state = FINDING_LAPSED;
}

/* Takes over the survey's findings, and adds those of the history that it does not continue. */
static void follow(struct findings *findings, struct survey *survey,
		   const struct advice_history *history, const struct model *model)
{
	size_t seen = survey->findings.count;

	*findings = survey->findings;
	survey->findings = (struct findings){ 0 };
	array_for_each(earlier, &history->findings) {
		bool is_continued = false;

		for (size_t i = 0; i < seen; i++) {
			struct finding *finding = &findings->items[i];

			if (!finding_is_about(earlier, finding->kind, &finding->subject) ||
			    (has_ended(earlier) &&
			     excess(finding->to.ns - model->frame->interval_ns, earlier->to.ns) >
				     RELAPSE_NS))
				continue;
			is_continued = true;
			if (earlier->from.ns < finding->from.ns)
				finding->from = earlier->from;
		}
		if (!is_continued)
			carry_over(findings, earlier, model,
				   survey->is_disproved[earlier - history->findings.items]);
	}
	for (size_t i = 0; i < seen; i++)
		if (findings->items[i].basis == BASIS_PLACEMENT &&
		    duration_of(&findings->items[i]) < MIN_DURATION_NS)
			findings->items[i].state = FINDING_TENTATIVE;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	double a_cost = a->affected_cpus * (has_ended(a) ? (double)duration_of(a) : 1),
	       b_cost = b->affected_cpus * (has_ended(b) ? (double)duration_of(b) : 1);

	return COMPARE(has_ended(a), has_ended(b))
		       ?: COMPARE(b_cost, a_cost) ?: COMPARE(a->subject.task.id, b->subject.task.id) ?: COMPARE(a->kind, b->kind);
}

/* Sorts them, and keeps only the ended ones that were last seen after @oldest_ns. */
static void rank(struct findings *findings, uint64_t oldest_ns)
{
	size_t kept = 0, ended = 0;

	array_sort(findings, compare_findings);
	array_for_each(finding, findings) {
		if (has_ended(finding) &&
		    (finding->to.ns < oldest_ns || ended++ >= MAX_ENDED_FINDINGS))
			finding_free(finding);
		else
			findings->items[kept++] = *finding;
	}
	findings->count = kept;
}

void advice_history_add(struct advice_history *history, const struct model *model,
			const struct advice_query *query)
{
	const struct frame *frame = model->frame;
	const struct advice_history *earlier = history_before(history, frame);
	struct advice_history next = { history->keeps_ended, .end_ns = frame->end_ns,
				       .interval_ns = frame->interval_ns };
	struct survey survey;

	if (history->keeps_ended && frame->interval_ns < earlier->interval_ns / SLIVER_DIVISOR)
		return;
	survey_make(&survey, model,
		    &(struct advice_query){ query->scope, query->limit, .cache = query->cache },
		    earlier);
	follow(&next.findings, &survey, earlier, model);
	rank(&next.findings, history->keeps_ended ? 0 : excess(frame->end_ns, RELAPSE_NS));
	array_for_each(streak, &survey.streaks)
		array_append(&next.streaks, *streak);
	survey_free(&survey);
	advice_history_free(history);
	*history = next;
}

void advice_history_free(struct advice_history *history)
{
	findings_free(&history->findings);
	array_free(&history->streaks);
}

/*
 * The whole run has more samples than any interval, and knows that the user's command has exited.
 * But where something has changed, only the intervals know what holds now.
 */
static bool is_better_told_by_total(const struct finding *earlier, const struct finding *whole)
{
	if (earlier->state == FINDING_CURED)
		return duration_of(earlier) < MIN_DURATION_NS;
	if (whole->subject.has_exited)
		return whole->subject.is_command || !has_ended(earlier);
	return duration_of(whole) <= SHORT_RUN_NS || earlier->state == FINDING_TENTATIVE ||
	       earlier->state == FINDING_HELD ||
	       (earlier->state == FINDING_SEEN && earlier->basis == BASIS_PLACEMENT &&
		whole->basis == BASIS_ACCESSES);
}

/* Adds @whole unless the history knows better, and marks in @is_replaced what it stands for. */
static void add_from_total(struct findings *findings, const struct finding *whole,
			   const struct findings *earlier, bool *is_replaced)
{
	struct finding *finding;
	bool is_first = true;

	array_for_each(part, earlier)
		if (finding_is_about(part, whole->kind, &whole->subject) &&
		    !is_better_told_by_total(part, whole))
			return;
	finding = array_push(findings);
	finding_copy(finding, whole);
	array_for_each(part, earlier) {
		if (!finding_is_about(part, whole->kind, &whole->subject))
			continue;
		is_replaced[part - earlier->items] = true;
		if (part->state != FINDING_TENTATIVE &&
		    (is_first || part->from.ns < finding->from.ns))
			finding->from = part->from;
		is_first &= part->state == FINDING_TENTATIVE;
	}
}

static void find_in_total(struct findings *findings, const struct model *model,
			  const struct advice_query *query)
{
	const struct advice_history *history = query->history ?: &no_history;
	bool *is_replaced = ecalloc(history->findings.count, sizeof(*is_replaced));
	struct survey survey;

	survey_make(&survey, model, query, history);
	array_for_each(whole, &survey.findings)
		add_from_total(findings, whole, &history->findings, is_replaced);
	array_for_each(earlier, &history->findings) {
		size_t index = (size_t)(earlier - history->findings.items);
		/* Its pages were remote, but the accesses of the whole run show that they were
		 * cold. */
		bool was_harmless = earlier->basis == BASIS_PLACEMENT &&
				    survey.is_disproved[index] &&
				    2 * duration_of(earlier) > model->frame->interval_ns;

		if (is_replaced[index] || was_harmless)
			continue;
		if (!earlier->subject.has_exited && subject_has_exited(earlier, model))
			carry_over(findings, earlier, model, false);
		else
			finding_copy(array_push(findings), earlier);
	}
	survey_free(&survey);
	free(is_replaced);
}

/* The rule's own sentences led up to a command that is no longer offered. */
static void tell_state(struct finding *finding, const struct frame *frame)
{
	double seconds_ago = seconds_of(excess(frame->end_ns, finding->to.ns));
	const char *how =
		finding->subject.has_exited ? ", with its process" : ", for lack of evidence";

	if (finding->state == FINDING_HELD)
		snprintf(finding->evidence, sizeof(finding->evidence),
			 "%s That was %.0f s ago, and it is too early to say that it has ended.",
			 finding->headline, seconds_ago);
	else if (has_ended(finding))
		snprintf(finding->evidence, sizeof(finding->evidence),
			 "This ended %.0f s before the end of the report%s. Until then: %s",
			 seconds_ago, finding->state == FINDING_CURED ? "" : how,
			 finding->headline);
}

void advice_find(struct findings *findings, const struct model *model,
		 const struct advice_query *query)
{
	size_t kept = 0;

	if (query->is_total) {
		find_in_total(findings, model, query);
	} else {
		const struct advice_history *history = history_before(query->history, model->frame);
		struct survey survey;

		survey_make(&survey, model, query, history);
		follow(findings, &survey, history, model);
		survey_free(&survey);
	}
	array_for_each(finding, findings) {
		tell_state(finding, model->frame);
		if (finding_is_current(finding) || (query->is_total && has_ended(finding) &&
						    duration_of(finding) >= MIN_DURATION_NS))
			findings->items[kept++] = *finding;
		else
			finding_free(finding);
	}
	findings->count = kept;
	rank(findings, 0);
}
