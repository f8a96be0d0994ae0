/* How every command gets lookups made: fill in the run's request, hand it on, take the results. */
#ifndef NUMATOP_CLI_LOOKUPS_H
#define NUMATOP_CLI_LOOKUPS_H
#include "run.h"

/*
 * Hands the run's request for @model's frame to the session, clears its lookups, and waits up to
 * @timeout_ns for them. False while names or pages are still to come.
 */
bool lookups_start(struct run *run, const struct model *model, uint64_t timeout_ns);
/* Waits for names and pages for as long as they take, unless a signal tells us to end. */
void lookups_await_names(struct run *run, const struct model *model);
/* Moves @model on to the successor of its frame. No table may point into either. */
void lookups_take_results(struct run *run, struct model *model);

/* The command lines that decide which processes --filter matches. Takes the results too. */
void lookups_for_scope(struct run *run, struct model *model, bool with_idle);
/* All that the options' views, advice and recording need. Likewise. */
void lookups_for_options(struct run *run, struct model *model);
#endif
