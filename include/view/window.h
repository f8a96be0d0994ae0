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
	WINDOW_AREAS,		/* 6 */
	WINDOW_MEMORY_NODES,	/* 7 */
	WINDOW_RANGES,		/* 8 */
	WINDOW_CHAINS,		/* 9 */
	WINDOW_AREA_CHAINS,	/* 10 */
	WINDOW_NODES,		/* 11 */
	WINDOW_NODE,		/* 12 */
	WINDOW_OCCUPANCY,	/* 13 */
	WINDOW_TASK_BANDWIDTH,	/* 14 */
	/* The rest is ours, and stays out of the dump. */
	WINDOW_FUNCTIONS,
	WINDOW_VARIABLES,
	WINDOW_LEVELS,
	WINDOW_LATENCY,
	WINDOW_MATRIX,
	WINDOW_LINES,
	WINDOW_OFFSETS,
	WINDOW_BANDWIDTH,
	WINDOW_L3,
	WINDOW_GROUPS,
	WINDOW_GROUP,
	WINDOW_PLACEMENT,
	WINDOW_ADVICE,
	WINDOW_BALANCING,
	WINDOW_GROUP_BALANCING,
	WINDOW_DEVICES,
	WINDOW_GROUP_AREAS,
	WINDOW_GROUP_FUNCTIONS,
	WINDOW_GROUP_MATRIX,
	WINDOW_OBJECTS,
	WINDOW_COUNT
};

#define LAST_CLASSIC_WINDOW WINDOW_TASK_BANDWIDTH

/* What a window is about. */
struct page_subject {
	struct task_key process;
	pid_t tid;
	int node;
	uint64_t start, end; /* of an area or a cache line */
	uint64_t group;	     /* the first part of its samples' key */
	uint64_t service;    /* of a folded row */
};

struct classic_column {
	enum column_id id;
	int width;
};

/* A line of a window that is a list of facts and not a table. */
struct fact {
	char label[32];
	char *text;
	bool is_estimate;
	bool is_classic; /* the dump has it too */
};

#define TITLE_SIZE 160

/* A window filled from one model, which it borrows. */
struct page {
	enum window_id window;
	char title[TITLE_SIZE]; /* untrusted */
	int short_title_length; /* without its last brackets */
	char subtitle[TITLE_SIZE];
	struct table preface; /* a few rows above the table */
	struct table table;
	ARRAY(struct fact) facts;
	const char *if_empty; /* what to say in place of rows */
	char *absence;	      /* a sentence made for if_empty, or NULL */
	const char *note;     /* why some figures are missing, or NULL */
	struct sample_summary samples;
	char remark[48]; /* beside the subtitle, where the rows are approximate */
};

struct page_request {
	enum window_id window;
	struct page_subject subject;
	struct selection selection;
	enum column_id sort;
	const struct history *history; /* may be NULL */
	bool shows_commands, may_rank_by_estimate;
	bool is_on_screen, shows_diagnostics, folds_idle_kernel, folds_services;
	bool is_preview; /* only its rows are wanted */
};

/* False if the subject is gone. */
typedef bool page_filler(struct page *page, const struct model *model,
			 const struct page_request *request);

struct window {
	const char *name, *help;
	const enum column_id *columns;
	const enum column_id *command_columns; /* with command lines for names, if it has any */
	const struct classic_column *classic;  /* ends with COLUMN_NONE; never to be changed */
	enum column_id default_sort;
	enum window_id opens;
	bool lists_tasks; /* and so can be filtered */
	bool keeps_order;
	unsigned int needs; /* enum need */
	bool is_pooled;	    /* it has the samples of a group */
	bool monitors;	    /* its task, through resctrl */
	page_filler *fill;
};

extern const struct window windows[WINDOW_COUNT];

/* False if the subject is gone. Either way, @page is to be freed. */
bool page_build(struct page *page, const struct model *model, const struct page_request *request);
void page_free(struct page *page);
/* For a filler. It adds the interval. */
void page_set_title(struct page *page, const struct model *model, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* What must be sampled for a page. */
struct frame_request page_needs(const struct page_request *request);
/* Adds the names or pages that it shows to @lookups. */
void page_add_lookups(const struct page_request *request, const struct model *model,
		      struct request *lookups);
#endif
