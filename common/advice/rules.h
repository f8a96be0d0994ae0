/* The rules of advice, and what they write a finding with. A rule is one row in rules.c. */
#ifndef NUMATOP_ADVICE_RULES_H
#define NUMATOP_ADVICE_RULES_H
#include "context.h"

/* If it applies, it sets the headline, adds evidence and actions, and returns true. */
typedef bool rule_test(struct finding *finding, const struct rule_context *context);

struct rule {
	const char *name;
	/* Of each kind, the first that applies is the finding. For the machine, a rule writes the
	 * cost too. */
	enum finding_kind kind;
	rule_test *applies;
	bool needs_verdict; /* it explains why processes are misplaced, and is tried only then */
};

/* Ends with a row that has no name. */
extern const struct rule advice_rules[];

/* In memory_rules.c: what kind of node or memory is the cause. */
rule_test advise_memoryless_node, advise_cpuless_node, advise_slow_tier, advise_page_cache,
	advise_full_node;
/* In placement_rules.c: where threads and pages have ended up. */
rule_test advise_forced, advise_bouncing_threads, advise_first_touch, advise_remote_memory,
	advise_far_device;
/* In balancing_rules.c: what the kernel is doing. */
rule_test advise_bouncing_pages, advise_balancing_at_work;
/* In object_rules.c: which of a program's data is misplaced. */
rule_test advise_misplaced_objects;
/* Names the misplaced objects in a finding about all of a program's memory. */
void add_object_evidence(struct finding *finding, const struct rule_context *context);
/* In traffic_rules.c: what moving pages cannot cure. */
rule_test advise_bouncing_lines, advise_lopsided_sockets;

/* These take whole sentences. The headline comes first. */
void set_headline(struct finding *finding, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void add_evidence(struct finding *finding, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Says where it runs, and that its @memory is elsewhere. */
void set_placement_headline(struct finding *finding, const struct rule_context *context,
			    struct node_share memory);

/* Fills in the processes that actions will be for. */
void set_targets(struct finding *finding, const struct rule_context *context);
/*
 * If the command gets too long, the finding loses all its actions and says so, because a part of a
 * command could do harm. moves.h has the actions that move threads or memory.
 */
void add_action(struct finding *finding, struct action action);
/* @action is one of the restarts. This fills in the arguments, if they are safe to run. */
void add_restart(struct finding *finding, const struct rule_context *context, struct action action);
/* Says that @file is cached, and evicts it if its name is of use to us. Accepts NULL. */
void add_eviction(struct finding *finding, const struct segment *file);
/* Writes how the owner of the service makes the finding's actions last. */
void set_lasting_setting(struct finding *finding, const struct rule_context *context);

/* @copy is overwritten, and is to be freed. */
void finding_copy(struct finding *copy, const struct finding *finding);
void finding_free(struct finding *finding);

static inline double gib_of(double bytes)
{
	return bytes / (double)GIB;
}
#endif
