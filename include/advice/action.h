/* What a finding advises. An action is a value until it is printed. numatop never runs one. */
#ifndef NUMATOP_ADVICE_ACTION_H
#define NUMATOP_ADVICE_ACTION_H
#include "frame/frame.h"

#define MAX_ACTIONS 4
#define COMMAND_SIZE 1000

/* Each comment names the members of struct action that the kind uses. */
enum action_kind {
	ACTION_PIN_THREADS,	    /* to `cpus`, which are on `node` */
	ACTION_MIGRATE_PAGES,	    /* from `nodes` to `node` */
	ACTION_RESTART_ON_NODE,	    /* `arguments`, on `node`; only on `cpus` if there are any */
	ACTION_RESTART_LOCAL,	    /* `arguments`, without its memory policy */
	ACTION_RESTART_INTERLEAVED, /* `arguments`, over `nodes` */
	ACTION_ADD_CPUSET_NODE,	    /* `node` to the `nodes` of the cpuset at `path` */
	ACTION_EVICT_FILE,	    /* `path` from the page cache */
	ACTION_PROMOTE_HOT_PAGES,
	ACTION_REPORT_LINES,
	ACTION_REPORT_DRAM_USERS,
};

/* Its texts are untrusted. */
struct action {
	enum action_kind kind;
	int node;
	const char *cpus, *nodes; /* lists such as "0-3,8"; NULL for all nodes */
	const char *path;
	const char *arguments; /* checked to be quoted; NULL if they are not to be run */
};

/* To be taken in this order, each only if the one before has succeeded. It owns its texts. */
struct actions {
	struct action items[MAX_ACTIONS];
	size_t count;
	ARRAY(struct task_key) tasks; /* the processes to act on, parents first */
	/* Where they are too many to list, one of these finds just them: */
	char *cgroup_directory;
	bool is_family; /* the first and its children */
};

/* Writes one line that is safe to paste as root. If that is too long, writes "" and fails. */
bool actions_format(const struct actions *actions, char command[COMMAND_SIZE]);
/* Appends a copy. */
void actions_add(struct actions *actions, struct action action);
/* The first of that kind, or NULL. */
const struct action *actions_find(const struct actions *actions, enum action_kind kind);
/* @copy is overwritten, and is to be freed. */
void actions_copy(struct actions *copy, const struct actions *actions);
void actions_free(struct actions *actions);
#endif
