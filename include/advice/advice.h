/* Findings: why memory is remote, and what to type. numatop never runs the commands. */
#ifndef NUMATOP_ADVICE_ADVICE_H
#define NUMATOP_ADVICE_ADVICE_H
#include "advice/action.h"
#include "base/clock.h"
#include "frame/request.h"
#include "model/model.h"
#include "model/scope.h"

/* A process has one current finding of a kind at most. */
enum finding_kind {
	FINDING_SHARING,
	FINDING_PLACEMENT,
	FINDING_MACHINE,
};

enum basis {
	BASIS_ACCESSES,
	BASIS_PLACEMENT, /* nothing but where it runs, and where its pages or devices are */
};

/* Whom a finding is about. It is zero for the machine. */
struct finding_subject {
	struct task_key task; /* the busiest */
	struct task_name name;
	struct ids pids;  /* sorted */
	char group[256];  /* empty for a process by itself */
	uint64_t service; /* its key, if these are all its processes; or 0 */
	bool has_exited, is_command;
};

struct finding_time {
	uint64_t ns;		    /* by the monotonic clock */
	uint64_t unix_ns;	    /* 0 if the time of day is unknown */
	char text[TIME_TEXT_SIZE];  /* the same in RFC 3339, or empty */
	char clock[TIME_TEXT_SIZE]; /* the local time of day, or empty */
};

enum finding_state {
	FINDING_SEEN,	   /* in the last interval */
	FINDING_HELD,	   /* not seen, but it is too early to say that it has ended */
	FINDING_TENTATIVE, /* seen too briefly to be shown */
	FINDING_CURED,
	FINDING_LAPSED, /* its processes exited, or gave no more evidence */
};

/* It borrows nothing. Its texts hold untrusted names. */
struct finding {
	const char *rule;
	enum finding_kind kind;
	struct finding_subject subject;
	enum basis basis;
	bool shows_in_placement; /* so that a better placement shows its cure */
	char headline[360];	 /* one sentence */
	char evidence[1000];	 /* the headline, and the sentences that follow it */
	char cost[160];
	struct actions actions;
	bool is_command_too_long; /* so it has no actions */
	char setting[700];	  /* how its owner makes the actions last, or empty */

	double affected_cpus; /* the CPUs' worth of time that it slows, by which findings rank */
	enum finding_state state;
	struct finding_time from, to; /* of the first and the last interval that showed it */
	unsigned int held_intervals;
};

struct findings {
	ARRAY_FIELDS(struct finding);
};

/* The intervals in a row in which NUMA balancing has moved pages of the same processes. */
struct migration_streak {
	uint64_t subject;
	uint64_t since_ns, bytes;
	double first_remote_pct; /* 0 if it was unknown */
};

/* What earlier intervals have shown. A zeroed one knows none. */
struct advice_history {
	bool keeps_ended; /* for a total */
	struct findings findings;
	ARRAY(struct migration_streak) streaks;
	uint64_t end_ns, interval_ns; /* of the last */
};

/* What is refreshed all day looks no further down, whatever the size of the machine. */
#define FEW_CANDIDATES 100
#define MAX_CANDIDATES 2000

/* Keeps one model's services between queries that have the same scope and limit. */
struct service_cache;
struct service_cache *service_cache_new(void);
void service_cache_free(struct service_cache *cache); /* accepts NULL */

struct advice_query {
	const struct scope *scope;
	size_t limit; /* only so many services or processes, the costliest; 0 for MAX_CANDIDATES */
	const struct advice_history *history; /* may be NULL */
	bool is_total;			      /* the frame is the sum of the history's intervals */
	struct service_cache *cache;	      /* may be NULL */
};

/* Fills an empty list. The current ones come first, and among them the costliest. */
void advice_find(struct findings *findings, const struct model *model,
		 const struct advice_query *query);
/* Adds to @request what those findings would rest on. */
void advice_request(struct request *request, const struct model *model,
		    const struct advice_query *query);
/* Adds an interval whose lookups are done. The query's own history is not used. */
void advice_history_add(struct advice_history *history, const struct model *model,
			const struct advice_query *query);
void advice_history_free(struct advice_history *history);

#define FINDING_SPAN_SIZE (2 * TIME_TEXT_SIZE + 4)
/* When it was seen, by the local clock; empty if that is unknown. */
void finding_format_span(char text[FINDING_SPAN_SIZE], const struct finding *finding);

static inline bool finding_is_current(const struct finding *finding)
{
	return finding->state == FINDING_SEEN || finding->state == FINDING_HELD;
}

void findings_free(struct findings *findings);
#endif
