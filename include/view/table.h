/* Rows under columns. Front ends print tables and compute nothing. A table borrows its model. */
#ifndef NUMATOP_VIEW_TABLE_H
#define NUMATOP_VIEW_TABLE_H
#include "model/scope.h"
#include "source/source.h"
#include "view/column.h"

struct table {
	const enum column_id *columns; /* ends with COLUMN_NONE */
	ARRAY(struct row) rows;
	enum column_id sorted_by;
};

/* Which tasks to list. */
struct selection {
	const struct scope *scope;
	const char *text; /* a further filter, or NULL */
	bool with_idle;	  /* a process named by its PID is listed in any case */
};

bool selection_includes(const struct selection *selection, const struct frame_process *process);

/* These append rows, and return 0 or -ENOMEM. */
int table_add_processes(struct table *table, const struct model *model,
			const struct selection *selection);
int table_add_threads(struct table *table, const struct model *model,
		      const struct selection *selection);
int table_add_threads_of(struct table *table, const struct model *model, size_t process,
			 const char *text);
int table_add_nodes(struct table *table, const struct frame *frame);
/* A row of @task for each node. */
int table_add_nodes_of(struct table *table, struct row task);

struct row process_row(const struct model *model, size_t process);
struct row thread_row(const struct model *model, size_t thread);

/*
 * Figures from the largest; ids and text from the smallest; unknown values last. Rows that tie
 * keep their order. Returns 0 or -ENOMEM.
 */
int table_sort(struct table *table, enum column_id by);
/* Asks @source for what the columns @shown need, for up to @count rows from @first. */
void table_ask(const struct table *table, const enum column_id *shown, size_t first, size_t count,
	       struct source *source);
void table_free(struct table *table);
#endif
