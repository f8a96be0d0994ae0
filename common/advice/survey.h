/* What one frame shows: the rules, applied to every busy service. */
#ifndef NUMATOP_ADVICE_SURVEY_H
#define NUMATOP_ADVICE_SURVEY_H
#include "advice/advice.h"

struct survey {
	struct findings findings; /* each as if it began with the frame */
	ARRAY(struct migration_streak) streaks;
	bool *is_disproved; /* for each finding of the history */
	size_t contexts;    /* that have been judged */
};

/* @history is never NULL. For a total it lowers no threshold, and has no streaks that go on. */
void survey_make(struct survey *survey, const struct model *model, const struct advice_query *query,
		 const struct advice_history *history);
void survey_free(struct survey *survey);

/* Whether @finding is of that kind, and about some of the same processes. */
bool finding_is_about(const struct finding *finding, enum finding_kind kind,
		      const struct finding_subject *subject);
#endif
