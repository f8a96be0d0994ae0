/*
 * Everything known about one interval. A source fills it, and from the session on it is const.
 * Nothing that reads a frame touches the machine. frame/field.h explains the lists of fields.
 */
#ifndef NUMATOP_FRAME_FRAME_H
#define NUMATOP_FRAME_FRAME_H
#include "base/idmap.h"
#include "frame/note.h"
#include "frame/placement.h"
#include "frame/profile.h"
#include "host/balancing.h"
#include "platform/uncore.h"

struct task_name {
	char text[TASK_NAME_SIZE];
	bool is_known;
};

/* Cuts @text as the kernel would. */
struct task_name task_name_of(const char *text);

/* clang-format off */
/* A frame may have many thousands, so the order leaves few holes. */
#define PROCESS_FIELDS(FIELD) \
	FIELD(5, bool, has_exited, LAST) \
	FIELD(6, bool, is_kernel, LAST) \
	FIELD(7, bool, in_command, LAST) /* the user's command, or one of its descendants */ \
	FIELD(17, bool, is_descendant, OR) /* of a process that --descendants follows */ \
	/* A narrowed frame has lost other processes of its cgroup, or of its family. */ \
	FIELD(23, bool, lacks_cgroup_mates, OR) \
	FIELD(24, bool, lacks_family, OR) \
	/* By NUMA balancing or tiering. The pages are known if they were read, and without a gap. */ \
	FIELD(19, bool, has_migrations, OR) \
	FIELD(20, bool, has_migration_gap, OR) \
	FIELD(21, uint16_t, preferred_node, LAST_SET) /* of its busiest thread, plus 1 */ \
	/* A recording only counts the threads of an idle process. */ \
	FIELD(12, uint32_t, unlisted_threads, BY_HAND) \
	FIELD(18, uint64_t, pages_migrated, SUM) \
	/* The rest is NO_UID, 0 or NULL unless it was requested and could be read. */ \
	FIELD(8, uid_t, uid, LAST) \
	FIELD(15, pid_t, tree, BY_HAND) /* its ancestor below init, perhaps itself */ \
	FIELD(22, pid_t, family, LAST_SET) /* whose program it has run since a fork, or itself */ \
	FIELD(9, char *, cgroups, LAST_TEXT) /* a path on each line */ \
	FIELD(13, char *, user, LAST_TEXT) \
	FIELD(14, char *, pod, LAST_TEXT) \
	FIELD(10, char *, command, LAST_TEXT)
/* clang-format on */

struct frame_process {
	struct task_key key;
	struct task_name name, tree_name;
	PROCESS_FIELDS(FIELD_DECLARE)
	struct placement *placement; /* NULL unless it was looked up */
};

/* clang-format off */
#define THREAD_FIELDS(FIELD) \
	FIELD(5, bool, has_exited, LAST)
/* clang-format on */

struct frame_thread {
	struct task_key key;
	uint32_t process; /* index */
	struct task_name name;
	THREAD_FIELDS(FIELD_DECLARE)
};

struct frame_usage {
	uint32_t thread; /* index */
	int node;	 /* of the CPUs that ran it */
	struct usage usage;
};

/* clang-format off */
#define NODE_FIELDS(FIELD) \
	FIELD(16, uint64_t, capacity_ns, SUM) /* the interval times its CPUs */ \
	FIELD(19, unsigned int, known_page_events, LAST) /* a bit for each */
/* clang-format on */

struct frame_node {
	struct node node;
	struct usage total;
	/* The part of the total that no thread has: gaps, and interrupts on idle CPUs. */
	struct usage unattributed;
	uint64_t page_events[PAGE_EVENTS]; /* in the interval */
	NODE_FIELDS(FIELD_DECLARE)
};

#define MAX_CGROUPS 4096

/* What NUMA balancing and tiering did in one cgroup. */
struct frame_cgroup {
	char *path; /* untrusted */
	uint64_t events[CGROUP_EVENTS];
	unsigned int unknown_events; /* a bit for each */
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

/* clang-format off */
#define FRAME_FIELDS(FIELD) \
	FIELD(1, uint64_t, end_ns, LAST) /* by the monotonic clock */ \
	FIELD(2, uint64_t, end_unix_ns, LAST) /* 0 if unknown */ \
	FIELD(3, uint64_t, interval_ns, SUM) \
	FIELD(4, uint64_t, capacity_ns, SUM) /* the interval times the online CPUs */ \
	FIELD(5, char[48], cpu_title, LAST) \
	FIELD(6, enum access_level, access, LAST, ACCESS_LEVELS, ACCESS_SYSTEM) \
	FIELD(7, unsigned int, task_counters, OR) /* the COUNTER_BITs that are measured */ \
	FIELD(8, unsigned int, node_counters, OR) \
	FIELD(9, int, statistical_cpus, MAX) \
	FIELD(10, uint64_t, samples, SUM) \
	FIELD(11, uint64_t, lost, SUM) \
	FIELD(12, uint64_t, self_cpu_ns, SUM) \
	FIELD(13, size_t, live_processes, LAST) /* on the machine, listed here or not */ \
	FIELD(14, size_t, live_threads, LAST) \
	FIELD(15, bool, knows_sampled_nodes, OR) /* a perf.data's samples name their CPU */ \
	FIELD(16, bool, is_narrowed, LAST) /* it holds only the processes that were requested */ \
	FIELD(24, bool, has_uncore_details, OR) /* they were requested */ \
	FIELD(25, bool, knows_balancing_mode, LAST) \
	FIELD(26, unsigned int, balancing_mode, LAST) /* enum balancing_mode */ \
	FIELD(27, uint32_t, page_bytes, LAST) \
	FIELD(28, bool, has_devices, OR) /* they have been looked for */ \
	/* Untrusted, and empty if unknown. */ \
	FIELD(31, char[65], host, LAST) \
	FIELD(32, char[65], kernel, LAST)
/* clang-format on */

struct frame {
	FRAME_FIELDS(FIELD_DECLARE)
	bool is_recorded;	 /* it comes from a file, so nothing more can be looked up */
	bool has_merged_threads; /* a total whose threads only stand for their processes */
	struct notes notes;

	ARRAY(struct frame_node) nodes;
	ARRAY(struct frame_process) processes;
	ARRAY(struct frame_thread) threads;
	ARRAY(struct frame_usage) usages;   /* one for each thread and node that it ran on */
	ARRAY(struct frame_cgroup) cgroups; /* by path */
	struct devices devices;
	struct uncore_counts uncore;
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

/* The records that the kernel lost, and the samples that we dropped. */
uint64_t frame_losses(const struct frame *frame);
/* Leaves it empty, but with its room for tasks. */
void frame_clear(struct frame *frame);
void frame_free(struct frame *frame); /* accepts NULL */
/* These free what the row holds. */
void frame_process_free(struct frame_process *owner);
void frame_thread_free(struct frame_thread *owner);
struct frame_node *frame_find_node(const struct frame *frame, int id);
void frame_sort_cgroups(struct frame *frame);
const struct frame_cgroup *frame_find_cgroup(const struct frame *frame, const char *path);

/* Adds to the count with that key.  */
void frame_add_uncore(struct frame *frame, const struct uncore_count *count);
/* It stops at 0. */
void frame_subtract_uncore(struct frame *frame, const struct uncore_count *count);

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

/* Replaces its placement with a copy. */
void frame_set_placement(struct frame_process *process, const struct placement *placement);
#endif
