/* A column is one row of a table in columns.c. Every front end works from those rows. */
#ifndef NUMATOP_VIEW_COLUMN_H
#define NUMATOP_VIEW_COLUMN_H
#include "model/model.h"
#include "view/value.h"

/* A process, a thread or a node; or a task's part on one node. What it is not about is NULL. */
struct row {
	const struct frame *frame;
	const struct frame_process *process;
	const struct frame_thread *thread;
	const struct frame_node *node;
	const struct activity *activity; /* NULL too if the task did not run */
};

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

struct column {
	const char *key; /* in JSON and CSV, and for --sort */
	const char *title;
	enum unit unit;
	int width; /* at least; a column that would otherwise jump about reserves some */
	enum priority priority;
	struct value (*get)(const struct row *row);
	const char *help;
	unsigned int counters; /* the COUNTER_BITs without which it is always unknown */
	unsigned int details;  /* what must be asked of the source for the rows shown */
};

extern const struct column columns[COLUMN_COUNT];

/* The column in @list with this key, or COLUMN_NONE. */
enum column_id column_find(const enum column_id *list, const char *key);
bool column_is_in(const enum column_id *list, enum column_id id);
const struct usage *row_usage(const struct row *row);
#endif
