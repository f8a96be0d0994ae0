/* What a finding advises. An action is a value until it is printed. numatop never runs one. */
#ifndef NUMATOP_ADVICE_ACTION_H
#define NUMATOP_ADVICE_ACTION_H
#include "frame/frame.h"

#define MAX_ACTIONS 4
#define COMMAND_SIZE 1000

/* Each comment names the members of struct action that the kind uses. */
enum action_kind {
	ACTION_PIN_THREADS,	    /* to those CPUs of `node` that `cpus` allows */
	ACTION_MIGRATE_PAGES,	    /* from `from` to `node` */
	ACTION_RESTART_ON_NODE,	    /* `arguments`, with the CPUs and the memory of `node` */
	ACTION_RESTART_LOCAL,	    /* `arguments`, without its memory policy */
	ACTION_RESTART_INTERLEAVED, /* `arguments` */
	ACTION_ADD_CPUSET_NODE,	    /* `node` to the `nodes` of `cpuset` */
	ACTION_DROP_PAGE_CACHE,
	ACTION_PROMOTE_HOT_PAGES,
	ACTION_REPORT_LINES,
	ACTION_REPORT_DRAM_USERS,
};

/* Its pointers are into the frame, and its texts are untrusted. */
struct action {
	enum action_kind kind;
	struct task_key task; /* zero in a finding about the machine */
	const struct frame_node *node;
	const struct frame_node *from; /* NULL for all nodes */
	const char *cpus, *nodes;      /* lists such as "0-3,8"; NULL for all CPUs */
	const char *cpuset;	       /* its directory */
	const char *arguments;	       /* checked to be quoted; NULL if they are not to be run */
};

/* To be taken in this order, each only if the one before has succeeded. */
struct actions {
	struct action items[MAX_ACTIONS];
	size_t count;
};

/* Writes one line that is safe to paste as root. If that is too long, writes "" and fails. */
bool actions_format(const struct actions *actions, char command[COMMAND_SIZE]);
#endif
