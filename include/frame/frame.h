/* Everything known about one interval. Nothing that reads a frame line accesses the machine. */
#ifndef NUMATOP_FRAME_FRAME_H
#define NUMATOP_FRAME_FRAME_H
#include "base/idmap.h"
#include "frame/note.h"
#include "frame/profile.h"
#include "host/affinity.h"
#include "host/balancing.h"
#include "host/residency.h"
#include "host/task.h"
#include "platform/uncore.h"

struct task_name {
	char text[TASK_NAME_SIZE];
	bool is_known;
};

/* Cuts @text as the kernel would. */
struct task_name task_name_of(const char *text);

struct placement {
	int failure; /* 0, or why the residency is unknown, as -errno */
	struct residency residency;
	struct affinity affinity;
	uint64_t read_ns; /* when, by the monotonic clock */
};

/* Frees what it holds. */
static inline void placement_free(struct placement *placement)
{
	array_free(&placement->residency);
	affinity_free(&placement->affinity);
}

struct frame_process {
	struct task_key key;
	struct task_name name;
	bool has_exited;
	bool is_kernel;
	bool in_command;	   /* the user's command, or one of its descendants */
	uint32_t unlisted_threads; /* a recording only counts those of an idle process */
	/* The rest is NO_UID or NULL unless it was asked for and could be read. */
	uid_t uid;
	char *cgroups;	  /* a path on each line */
	char *user, *pod; /* their names */
	pid_t tree;	  /* its ancestor below init, perhaps itself; 0 if unknown */
	struct task_name tree_name;
	char *command;
	struct placement *placement;
};

struct frame_thread {
	struct task_key key;
	uint32_t process; /* index */
	struct task_name name;
	bool has_exited;
};

struct frame_usage {
	uint32_t thread; /* index */
	int node;	 /* of the CPUs that ran it */
	struct usage usage;
};

struct frame_node {
	struct node node;
	struct usage total;
	/* The part of the total that no thread has: gaps, and interrupts on idle CPUs. */
	struct usage unattributed;
	uint64_t capacity_ns;		   /* the interval times its CPUs */
	uint64_t page_events[PAGE_EVENTS]; /* in the interval */
	unsigned int known_page_events;	   /* a bit for each */
};

enum count_state {
	COUNT_EXACT,
	COUNT_SCALED, /* from part of the time */
	COUNT_UNKNOWN,
};

struct uncore_count {
	struct uncore_key key;
	char pmu[32];
	uint64_t value;
	uint32_t state; /* enum count_state: the worst of what it is the sum of */
};

struct uncore_counts {
	ARRAY_FIELDS(struct uncore_count);
	struct hash_table index;
};

/* What resctrl says of the one task that is monitored, if any. Bytes, or UNKNOWN_BYTES. */
struct cache_use {
	pid_t pid, tid;
	int64_t occupancy, total, local;
	char absence[160]; /* why some are unknown */
};

enum access_level {
	ACCESS_PROC,	  /* no perf events */
	ACCESS_OWN_TASKS, /* on one's own tasks, in user mode */
	ACCESS_SYSTEM,
	ACCESS_SAMPLES, /* a file of perf's: samples, but no CPU time or counts */
	ACCESS_LEVELS
};

struct frame {
	uint64_t end_unix_ns; /* 0 if unknown */
	uint64_t end_ns;      /* by the monotonic clock */
	uint64_t interval_ns;
	uint64_t capacity_ns; /* the interval times the online CPUs */
	char cpu_title[48];
	enum access_level access;
	unsigned int task_counters, node_counters; /* the COUNTER_BITs that are measured */
	int statistical_cpus;
	uint64_t samples, lost;
	uint64_t self_cpu_ns;
	size_t live_processes, live_threads; /* on the machine, listed here or not */
	bool knows_sampled_nodes; /* for ACCESS_SAMPLES: the samples say on which CPU they were */
	bool is_narrowed;	  /* it holds only the processes that were asked for */
	bool is_recorded;	  /* it comes from a file, so nothing more can be asked for */
	struct notes notes;
	uint64_t details_version; /* for the source, which adds details as they come */

	ARRAY(struct frame_node) nodes;
	ARRAY(struct frame_process) processes;
	ARRAY(struct frame_thread) threads;
	ARRAY(struct frame_usage) usages; /* one for each thread and node that it ran on */
	struct uncore_counts uncore;
	bool has_uncore_details; /* they were asked for */
	struct cache_use cache_use;
	struct profile *profile; /* NULL unless samples were wanted */
};

static inline bool frame_has_samples(const struct frame *frame)
{
	return frame->profile && *frame->profile->sampler;
}

static inline bool frame_has_estimates(const struct frame *frame)
{
	return frame && frame->profile && frame->profile->is_estimated;
}

/* Accepts NULL. */
void frame_free(struct frame *frame);
void frame_process_free(struct frame_process *process);
struct frame_node *frame_find_node(const struct frame *frame, int id);

/* Adds to the count with that key. Returns 0 or -ENOMEM. */
int frame_add_uncore(struct frame *frame, const struct uncore_count *count);

/* How a CPU's node and a memory's node stand to each other. */
enum relation {
	RELATION_UNKNOWN,
	RELATION_LOCAL,
	RELATION_DIE, /* another node of the same socket */
	RELATION_SOCKET,
	RELATION_CPULESS,
	RELATION_REMOTE, /* in a way that the topology does not tell */
};

enum relation frame_relation(const struct frame *frame, int cpu_node, int memory_node);
const char *relation_name(enum relation relation); /* NULL for unknown */

/* These replace what the target held with a copy. They return 0 or -ENOMEM. */
int frame_set_text(char **target, const char *text);
int frame_set_placement(struct frame_process *process, const struct placement *placement);
#endif
