/* A column is one row of a table in columns.c. Every front end works from those rows. */
#ifndef NUMATOP_VIEW_COLUMN_H
#define NUMATOP_VIEW_COLUMN_H
#include "advice/advice.h"
#include "frame/request.h"
#include "model/groups.h"
#include "model/samples.h"
#include "view/history.h"

/* Several processes that the screen shows as one row. */
struct fold {
	uint64_t service;	      /* its key, or 0 for the idle kernel threads */
	char label[48];		      /* untrusted */
	struct ids members;	      /* the frame's indexes */
	struct frame_process process; /* borrows from the busiest, but has the placement of all */
	uint64_t most_work;
	struct activity activity;
	struct placement placement;
	bool has_run, lacks_placements;
};

/*
 * A process, a thread or a node; a task's part on one node; or a group of samples. What it is not
 * about is NULL.
 */
struct row {
	const struct frame *frame;
	const struct frame_process *process;
	const struct frame_thread *thread;
	const struct frame_node *node;
	const struct activity *activity; /* NULL too if the task did not run */
	const struct sample_group *group;
	const struct task_group *task_group;
	const struct device *device;
	const struct traffic *traffic;
	struct fold *fold;
	size_t depth; /* in the group's call chain, or among the sources of a socket's L3 */
	/* A table may have many thousands of rows. Only the columns about these read them. */
	union {
		const struct finding *finding;
		const struct row
			*sides; /* of a comparison: before and after, without a frame if absent */
		double all_remote; /* the remote accesses of all the table's rows */
	};
	union {
		const char *text; /* a finding's command, or the empty nodes that one stands for */
		const struct history *history; /* may be NULL for a traffic too */
	};
};

/* The three columns that a figure has in a comparison. */
#define COMPARED(id) id##_BEFORE, id##_AFTER, id##_CHANGE

enum column_id {
	COLUMN_NONE, /* ends a list */
	COLUMN_PID,
	COLUMN_TID,
	COLUMN_NAME,
	COLUMN_THREAD_NAME,
	COLUMN_COMMAND,
	COLUMN_CPU_S,
	COLUMN_CPU_PCT,
	COLUMN_RMA,
	COLUMN_LMA,
	COLUMN_RMA_PER_LMA,
	COLUMN_REMOTE_PCT,
	COLUMN_METHOD,
	COLUMN_COVERAGE_PCT,
	COLUMN_ESTIMATE_COVERAGE_PCT,
	COLUMN_MARGIN_PCT,
	COLUMN_PAGES_REMOTE_PCT,
	COLUMN_MOVED_PCT,
	COLUMN_WITHHELD,
	COLUMN_ATTRIBUTION,
	COLUMN_CPI,
	COLUMN_RPI,
	COLUMN_LPI,
	COLUMN_INSTRUCTIONS,
	COLUMN_CYCLES,
	COLUMN_RUNS_ON,
	COLUMN_MEMORY_ON,
	COLUMN_NODE,
	COLUMN_SOCKET,
	COLUMN_CPUS,
	COLUMN_ONLINE_CPUS,
	COLUMN_DISTANCES,
	COLUMN_MEM_TOTAL,
	COLUMN_MEM_FREE,
	COLUMN_UNATTRIBUTED_CPU_S,
	COLUMN_UNATTRIBUTED_RMA,
	COLUMN_UNATTRIBUTED_LMA,
	COLUMN_RESIDENT,
	COLUMN_RESIDENT_METHOD,
	COLUMN_AGE_S,
	COLUMN_TASK_SAMPLES,
	COLUMN_SAMPLES,
	COLUMN_STALLS,
	COLUMN_LOADS,
	COLUMN_STORES,
	COLUMN_HITM,
	COLUMN_ACCESS_PCT,
	COLUMN_SHARE_PCT,
	COLUMN_SAMPLED_REMOTE_PCT,
	COLUMN_LATENCY_CYCLES,
	COLUMN_LATENCY_NS,
	COLUMN_START,
	COLUMN_SIZE,
	COLUMN_AREA,
	COLUMN_MAPPING,
	COLUMN_PROCESS,
	COLUMN_OP,
	COLUMN_L1,
	COLUMN_LFB,
	COLUMN_L2,
	COLUMN_L3,
	COLUMN_LOCAL_DRAM,
	COLUMN_REMOTE_DRAM,
	COLUMN_REMOTE_CACHE,
	COLUMN_PMEM,
	COLUMN_CXL,
	COLUMN_IO,
	COLUMN_UNKNOWN,
	COLUMN_WEIGHT_SUM,
	COLUMN_CPU_NODE,
	COLUMN_MEM_NODE,
	COLUMN_PAGE_NODE,
	COLUMN_RELATION,
	COLUMN_DISTANCE,
	COLUMN_SYMBOL,
	COLUMN_OBJECT,
	COLUMN_SOURCE,
	COLUMN_VARIABLE,
	COLUMN_EVENT,
	COLUMN_FRAMES,
	COLUMN_CHAIN_SAMPLES,
	COLUMN_CHAIN_PCT,
	COLUMN_FRAME,
	COLUMN_FRAME_SOURCE,
	COLUMN_ADDRESS,
	COLUMN_LINE,
	COLUMN_OFFSET,
	COLUMN_KIND,
	COLUMN_OFFSETS,
	COLUMN_PIDS,
	COLUMN_TIDS,
	COLUMN_FUNCTIONS,
	COLUMN_LOCALITY,
	COLUMN_P50,
	COLUMN_P90,
	COLUMN_P99,
	COLUMN_LATENCY_PCT,
	COLUMN_FROM_CYCLES,
	COLUMN_TO_CYCLES,
	COLUMN_LOCAL,
	COLUMN_REMOTE,
	COLUMN_OTHER,
	COLUMN_LOCAL_BAR,
	COLUMN_REMOTE_BAR,
	COLUMN_DRAM_BYTES,
	COLUMN_DRAM_RATE,
	COLUMN_OCCUPANCY,
	COLUMN_MONITORED_TOTAL,
	COLUMN_MONITORED_LOCAL,
	COLUMN_SCOPE,
	COLUMN_UNIT_ID,
	COLUMN_UNIT_SOCKET,
	COLUMN_MEDIUM,
	COLUMN_PMU,
	COLUMN_READ_BYTES,
	COLUMN_WRITE_BYTES,
	COLUMN_TOTAL_BYTES,
	COLUMN_READ_RATE,
	COLUMN_WRITE_RATE,
	COLUMN_TOTAL_RATE,
	COLUMN_TRAFFIC_BAR,
	COLUMN_TREND,
	COLUMN_BALANCE,
	COLUMN_TRAFFIC_METHOD,
	COLUMN_READ_PCT,
	COLUMN_BUS_UTIL_PCT,
	COLUMN_CAS,
	COLUMN_ACTIVATE,
	COLUMN_PRECHARGE,
	COLUMN_CAS_RATE,
	COLUMN_ACTIVATE_RATE,
	COLUMN_PRECHARGE_RATE,
	COLUMN_READ_COMMANDS,
	COLUMN_WRITE_COMMANDS,
	COLUMN_RANK_CHANGES,
	COLUMN_READ_WRITE_CHANGES,
	COLUMN_OTHER_DIE_PCT,
	COLUMN_OTHER_SOCKET_PCT,
	COLUMN_READ_ACTIVATE,
	COLUMN_WRITE_ACTIVATE,
	COLUMN_READ_PRECHARGE,
	COLUMN_WRITE_PRECHARGE,
	COLUMN_READ_BUS_UTIL_PCT,
	COLUMN_WRITE_BUS_UTIL_PCT,
	COLUMN_L3_SOURCE,
	COLUMN_HIT_PCT,
	COLUMN_MISS_NS,
	COLUMN_L3_MISSES,
	COLUMN_GROUP_NAME,
	COLUMN_POOL_NAME,
	COLUMN_GROUP_KIND,
	COLUMN_CGROUP,
	COLUMN_POD_UID,
	COLUMN_CONTAINER_ID,
	COLUMN_PROCESSES,
	COLUMN_RULE,
	COLUMN_FINDING_PID,
	COLUMN_FINDING_PROCESS,
	COLUMN_EVIDENCE,
	COLUMN_COST,
	COLUMN_AFFECTED_CPUS,
	COLUMN_FIX,
	COLUMN_MOVES,
	COLUMN_HEAP_BYTES,
	COLUMN_STACK_BYTES,
	COLUMN_ANON_BYTES,
	COLUMN_FILE_BYTES,
	COLUMN_SHARED_BYTES,
	COLUMN_HUGE_BYTES,
	COLUMN_AFFINITY,
	COLUMN_CPUSET_CPUS,
	COLUMN_CPUSET_NODES,
	COLUMN_POLICY,
	COLUMN_NUMA_MISS,
	COLUMN_NUMA_FOREIGN,
	COLUMN_PROMOTED,
	COLUMN_HINT_FAULTS,
	COLUMN_MIGRATED,
	COLUMN_BASIS,
	COLUMN_FINDING_GROUP,
	COLUMN_FINDING_PIDS,
	COLUMN_FROM,
	COLUMN_TO,
	COLUMN_IS_CURRENT,
	COLUMN_SETTING,
	COLUMN_NODE_KIND,
	COLUMN_READ_BANDWIDTH,
	COLUMN_READ_LATENCY,
	COLUMN_RECLAIMABLE,
	COLUMN_SHMEM,
	COLUMN_NODE_THP,
	COLUMN_POOL_TOTAL,
	COLUMN_POOL_FREE,
	COLUMN_THP_BYTES,
	COLUMN_PAGES_MIGRATED,
	COLUMN_PREFERRED_NODE,
	COLUMN_GROUP_MIGRATED,
	COLUMN_GROUP_HINT_FAULTS,
	COLUMN_GROUP_PROMOTED,
	COLUMN_GROUP_DEMOTED,
	COLUMN_DEVICE_ADDRESS,
	COLUMN_DEVICE_CLASS,
	COLUMN_DEVICE_NAME,
	COLUMN_DEVICE_NODE,
	COLUMN_IRQ_NODES,
	COLUMN_DEVICE_PIDS,
	COLUMN_OBJECT_NAME,
	COLUMN_OBJECT_KIND,
	COLUMN_OBJECT_SIZE,
	COLUMN_OBJECT_SOURCE,
	COLUMN_ALLOCATED_AT,
	COLUMN_FIRST_TOUCH,
	COLUMN_FIRST_TOUCHER,
	COLUMN_TOUCH_NODES,
	COLUMN_PAGE_NODES,
	COLUMN_MEMBERS,
	COLUMN_MEMBER,
	COLUMN_CPUS_BUSY,
	COLUMN_RSS,
	COLUMN_AGED_MEMORY_ON,
	COLUMN_REMOTE_SHARE_PCT,
	COLUMN_CPU_LIST,
	COLUMN_SHARING,
	COLUMN_SINCE,
	COLUMN_CODE_FILE,
	COLUMN_COMPARED_METHOD,
	COMPARED(COLUMN_REMOTE),
	COMPARED(COLUMN_LATENCY),
	COMPARED(COLUMN_CPI),
	COMPARED(COLUMN_RMA_RATE),
	COMPARED(COLUMN_LMA_RATE),
	COMPARED(COLUMN_CPUS_BUSY),
	COMPARED(COLUMN_SAMPLE_RATE),
	COMPARED(COLUMN_READ_RATE),
	COMPARED(COLUMN_WRITE_RATE),
	COMPARED(COLUMN_TOTAL_RATE),
	COMPARED(COLUMN_HIT_PCT),
	COMPARED(COLUMN_MISS_NS),
	COMPARED(COLUMN_ACCESS_PCT),
	COLUMN_COUNT
};

/* Lower ones are dropped first as the terminal narrows. */
enum priority {
	PRIORITY_LOW,
	PRIORITY_MEDIUM,
	PRIORITY_HIGH,
	PRIORITY_TOP,
	PRIORITY_ALWAYS
};

/* Which method of measuring a column tells about. The screen shows these on request. */
enum diagnosed {
	DIAGNOSES_NOTHING,
	DIAGNOSES_COUNTS,
	DIAGNOSES_ESTIMATES,
};

struct column {
	const char *key; /* in JSON and CSV, and for --sort */
	const char *title;
	enum unit unit;
	int width; /* at least; a column that would otherwise jump about reserves some */
	enum priority priority;
	struct value (*get)(const struct row *row);
	const char *help;
	unsigned int counters; /* the COUNTER_BITs without which it is always unknown */
	unsigned int needs;    /* enum need: what must be looked up for the rows shown */
	/* Whether people are shown it; NULL: always. Machines get it in any case. */
	bool (*suits)(const struct frame *frame);
	bool is_optional; /* for people, it is left out where no row has it */
	enum diagnosed diagnoses;
	enum column_id plainer; /* takes its place where no script reads the table */
};

extern const struct column columns[COLUMN_COUNT];

/* The column in @list with this key or title, in any case; or COLUMN_NONE. */
enum column_id column_find(const enum column_id *list, const char *key);
bool column_is_in(const enum column_id *list, enum column_id id);
unsigned int columns_needs(const enum column_id *list);
/* @frame may be NULL, for a table without rows. */
bool column_suits(enum column_id id, const struct frame *frame);
/* Whether this machine, or the sampler in use, can never fill it. @frame may be NULL. */
bool column_is_dead(enum column_id id, const struct frame *frame);
/* The column that takes the place of @id as the order of @frame's rows. */
enum column_id column_for_order(enum column_id id, const struct frame *frame);
const struct usage *row_usage(const struct row *row);
#endif
