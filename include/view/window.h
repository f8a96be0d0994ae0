/* The windows of the TUI and of the classic dump. A window is one row of the table in windows.c. */
#ifndef NUMATOP_VIEW_WINDOW_H
#define NUMATOP_VIEW_WINDOW_H
#include "view/table.h"

enum window_id {
	WINDOW_NONE,
	WINDOW_HOME,		/* Intel's 1 */
	WINDOW_PER_INSTRUCTION, /* 2 */
	WINDOW_PROCESS,		/* 3 */
	WINDOW_THREADS,		/* 4 */
	WINDOW_THREAD,		/* 5 */
	WINDOW_NODES,		/* 11 */
	WINDOW_NODE,		/* 12 */
	WINDOW_COUNT
};

/* What a window is about. */
struct subject {
	struct task_key process;
	pid_t tid;
	int node;
};

struct classic_column {
	enum column_id id;
	int width;
};

/* A line of a window that is a list of facts and not a table. */
struct fact {
	const char *label;
	char *text;
	bool is_estimate;
	bool is_classic; /* the dump has it too */
};

#define TITLE_SIZE 160

/* A window filled from one model, which it borrows. */
struct page {
	enum window_id window;
	char title[TITLE_SIZE]; /* untrusted */
	struct table table;
	ARRAY(struct fact) facts;
};

struct page_request {
	enum window_id window;
	struct subject subject;
	struct selection selection;
	enum column_id sort;
	bool shows_commands;
};

struct window {
	const enum column_id *columns;
	const enum column_id *command_columns; /* with command lines for names, if it has any */
	const struct classic_column
		*classic; /* ends with COLUMN_NONE; released, so never changed */
	enum column_id default_sort;
	bool lists_tasks; /* and so can be filtered */
	enum window_id opens;
	/* Returns -ESRCH if the subject is gone. */
	int (*fill)(struct page *page, const struct model *model,
		    const struct page_request *request);
};

extern const struct window windows[WINDOW_COUNT];

/* Returns 0, -ESRCH or -ENOMEM. Either way, @page is to be freed. */
int page_build(struct page *page, const struct model *model, const struct page_request *request);
void page_free(struct page *page);
#endif
