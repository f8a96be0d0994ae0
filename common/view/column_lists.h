/* Runs of columns that a view and a window have in common. */
#ifndef NUMATOP_VIEW_COLUMN_LISTS_H
#define NUMATOP_VIEW_COLUMN_LISTS_H
#include "view/column.h"

#define LIST(...) ((const enum column_id[]){ __VA_ARGS__, COLUMN_NONE })

#define ESTIMATE_COLUMNS                                                                           \
	COLUMN_TASK_SAMPLES, COLUMN_ESTIMATE_COVERAGE_PCT, COLUMN_PAGES_REMOTE_PCT, COLUMN_WITHHELD
#define UNIT_COLUMNS COLUMN_SCOPE, COLUMN_UNIT_ID, COLUMN_UNIT_SOCKET, COLUMN_MEDIUM
#define RATE_COLUMNS COLUMN_READ_RATE, COLUMN_WRITE_RATE, COLUMN_TOTAL_RATE
#define COMMAND_COLUMNS                                                                            \
	COLUMN_BUS_UTIL_PCT, COLUMN_OTHER_DIE_PCT, COLUMN_OTHER_SOCKET_PCT, COLUMN_READ_PCT,       \
		COLUMN_CAS_RATE, COLUMN_ACTIVATE_RATE, COLUMN_PRECHARGE_RATE,                      \
		COLUMN_READ_COMMANDS, COLUMN_WRITE_COMMANDS, COLUMN_ACTIVATE, COLUMN_PRECHARGE,    \
		COLUMN_RANK_CHANGES, COLUMN_READ_WRITE_CHANGES
#define PART_COLUMNS                                                                               \
	COLUMN_HEAP_BYTES, COLUMN_STACK_BYTES, COLUMN_ANON_BYTES, COLUMN_FILE_BYTES,               \
		COLUMN_SHARED_BYTES, COLUMN_HUGE_BYTES
#define AFFINITY_COLUMNS COLUMN_AFFINITY, COLUMN_CPUSET_CPUS, COLUMN_CPUSET_NODES, COLUMN_POLICY
#define FINDING_COLUMNS COLUMN_RULE, COLUMN_FINDING_PID, COLUMN_FINDING_PROCESS
#define L3_COLUMNS                                                                                 \
	COLUMN_UNIT_SOCKET, COLUMN_L3_SOURCE, COLUMN_HIT_PCT, COLUMN_MISS_NS, COLUMN_L3_MISSES
#define ROUTE_COLUMNS                                                                              \
	COLUMN_CPU_NODE, COLUMN_MEM_NODE, COLUMN_SAMPLES, COLUMN_SHARE_PCT, COLUMN_LATENCY_CYCLES, \
		COLUMN_LATENCY_NS, COLUMN_RELATION, COLUMN_DISTANCE, COLUMN_REMOTE_CACHE
#define LEVEL_COLUMNS                                                                              \
	COLUMN_OP, COLUMN_SAMPLES, COLUMN_L1, COLUMN_LFB, COLUMN_L2, COLUMN_L3, COLUMN_LOCAL_DRAM, \
		COLUMN_REMOTE_DRAM, COLUMN_REMOTE_CACHE, COLUMN_PMEM, COLUMN_CXL, COLUMN_IO,       \
		COLUMN_UNKNOWN
#define LATENCY_COLUMNS                                                                            \
	COLUMN_LOCALITY, COLUMN_LOADS, COLUMN_LATENCY_PCT, COLUMN_LATENCY_CYCLES,                  \
		COLUMN_LATENCY_NS, COLUMN_P50, COLUMN_P90, COLUMN_P99
#define HISTOGRAM_COLUMNS                                                                          \
	COLUMN_FROM_CYCLES, COLUMN_TO_CYCLES, COLUMN_OTHER, COLUMN_LOCAL, COLUMN_LOCAL_BAR,        \
		COLUMN_REMOTE, COLUMN_REMOTE_BAR
#define LINE_COLUMNS                                                                               \
	COLUMN_LINE, COLUMN_HITM, COLUMN_LOADS, COLUMN_STORES, COLUMN_KIND, COLUMN_VARIABLE,       \
		COLUMN_OFFSETS, COLUMN_TIDS, COLUMN_FUNCTIONS, COLUMN_MAPPING
#define OFFSET_COLUMNS                                                                             \
	COLUMN_OFFSET, COLUMN_TID, COLUMN_HITM, COLUMN_LOADS, COLUMN_STORES, COLUMN_VARIABLE,      \
		COLUMN_SYMBOL, COLUMN_SOURCE

/* What a list with functions in it needs. */
#define WITH_CODE (NEED_ACCESSES | NEED_CODE_NAMES)
#endif
