/* The rules of advice, and what they write a finding with. A rule is one row in rules.c. */
#ifndef NUMATOP_ADVICE_RULES_H
#define NUMATOP_ADVICE_RULES_H
#include "context.h"

enum rule_kind {
	RULE_SHARING,	/* of a process's cache lines; it sets the finding's affected CPUs */
	RULE_PLACEMENT, /* of a process with many remote accesses, which gets only one of these */
	RULE_MACHINE,	/* its context has only the model, and it writes the finding's cost */
};

struct rule {
	const char *name;
	enum rule_kind kind;
	/* If it applies, it sets the headline, adds evidence and actions, and returns true. */
	bool (*applies)(struct finding *finding, const struct rule_context *context);
};

/* Ends with a row that has no name. */
extern const struct rule advice_rules[];

/* These take whole sentences. The headline comes first. */
void set_headline(struct finding *finding, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void add_evidence(struct finding *finding, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Says where the process runs, and that its @memory is elsewhere. */
void set_placement_headline(struct finding *finding, const struct rule_context *context,
			    struct node_share memory);

/*
 * Fills in the task. If the command gets too long, the finding loses all its actions and says so,
 * because a part of a command could do harm.
 */
void add_action(struct finding *finding, struct action action);
/* @action is one of the restarts. This fills in the arguments, if they are safe to run. */
void add_restart(struct finding *finding, const struct rule_context *context, struct action action);
/* For a process that has exited, these add a restart on that node instead. */
void add_thread_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *to);
void add_memory_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *from, const struct frame_node *to);
#endif
