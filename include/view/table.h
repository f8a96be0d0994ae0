/* Rows under columns. Front ends print tables and compute nothing. A table borrows its model. */
#ifndef NUMATOP_VIEW_TABLE_H
#define NUMATOP_VIEW_TABLE_H
#include "model/scope.h"
#include "view/column.h"

struct table {
	const enum column_id *columns; /* ends with COLUMN_NONE */
	ARRAY(struct row) rows;
	enum column_id sorted_by;
	struct sample_groups groups;	/* that its rows are about, if any */
	struct task_groups task_groups; /* likewise */
	struct findings findings;	/* likewise */
	char (*commands)[COMMAND_SIZE]; /* one for each finding */
	char *empty_nodes;		/* the text of the row that stands for them */
	ARRAY(struct fold *) folds;
	const struct frame *frame;   /* if its columns are to suit that even without rows */
	enum column_id *own_columns; /* if the list was made for this table */
	bool is_on_screen, shows_diagnostics;
	bool keeps_columns; /* which of them fit does not depend on the rows */
};

/* Which tasks to list. */
struct selection {
	const struct scope *scope;
	const char *text; /* a further filter, or NULL */
	size_t max_idle;  /* of the idle processes; those named by their PIDs are all listed */
	enum chain_event event;
	enum group_by group_by;
	uint64_t group;		    /* the key of the only one, or 0 */
	struct advice_query advice; /* but for its scope */
	bool folds_empty_nodes;
	bool skips_idle_kernel;
};

bool selection_includes(const struct selection *selection, const struct frame_process *process);

/* These append rows. */
void table_add_processes(struct table *table, const struct model *model,
			 const struct selection *selection);
void table_add_threads(struct table *table, const struct model *model,
		       const struct selection *selection);
void table_add_threads_of(struct table *table, const struct model *model, size_t process,
			  const char *text);
void table_add_nodes(struct table *table, const struct model *model,
		     const struct selection *selection);
void table_add_task_groups(struct table *table, const struct model *model,
			   const struct selection *selection);
void table_add_findings(struct table *table, const struct model *model,
			const struct selection *selection);
/* These ignore @selection. */
void table_add_traffic(struct table *table, const struct model *model,
		       const struct selection *selection);
void table_add_caches(struct table *table, const struct model *model,
		      const struct selection *selection);
void table_add_devices(struct table *table, const struct model *model,
		       const struct selection *selection);
/* A row of @task for each node. If @folds, many empty nodes have one row, or for a process none. */
void table_add_nodes_of(struct table *table, struct row task, bool folds);
/* Whether they are too many for a line each. */
bool frame_has_many_empty_nodes(const struct frame *frame);

/* A row for each group. @filter says whose samples; it may be without a profile. */
void table_add_groups(struct table *table, sample_grouper *group,
		      const struct sample_filter *filter);

/*
 * The filter for the samples of @selection's processes, or of only @process among them if its id is
 * not 0. The caller frees it.
 */
void sample_filter_init(struct sample_filter *filter, const struct model *model,
			const struct selection *selection, struct task_key process);
void sample_filter_of_scope(struct sample_filter *filter, const struct model *model,
			    const struct scope *scope);
/* Makes one of the processes of each group, which @table then has for its rows to refer to. */
void sample_filter_pool(struct sample_filter *filter, struct table *table, enum group_by by);
/* Lets the samples of no known task through too, unless the scope names some tasks. */
void sample_filter_add_nobody(struct sample_filter *filter, const struct scope *scope);
void sample_filter_free(struct sample_filter *filter);

struct row process_row(const struct model *model, size_t process);
struct row thread_row(const struct model *model, size_t thread);

/* May be NULL for a table without rows. */
const struct frame *table_frame(const struct table *table);
/* Whether people are shown the column, if there is room. */
bool table_shows(const struct table *table, enum column_id id);
/* Whether any row has a value in it. */
bool table_knows(const struct table *table, enum column_id id);

/*
 * Figures from the largest; ids and text from the smallest; unknown values last. Rows that tie
 * keep their order.
 */
void table_sort(struct table *table, enum column_id by);
void table_free(struct table *table);
#endif
