/* Writes tables as text, JSON, CSV, folded stacks or HTML. The caller checks the stream. */
#ifndef NUMATOP_OUTPUT_OUTPUT_H
#define NUMATOP_OUTPUT_OUTPUT_H
#include "view/series.h"
#include "view/view.h"

struct named_table {
	const char *name;
	struct table table;
};

/* Where text is read as it is written. */
struct terminal {
	int width;
	struct strings told; /* the notes that it has had */
};

struct report {
	const struct frame *frame;
	const struct named_table *tables;
	size_t table_count;
	bool is_first;
	const struct sample_summary *sampling; /* NULL without a profile */
	const struct table *verdict;	       /* findings to end with, or NULL */
	const struct frame *before;	       /* for a comparison, the earlier run */
	struct terminal *terminal;	       /* NULL unless text goes to one */
	/* For a page, whose tables are whole: */
	const char *input; /* untrusted: the file, the command, or "live" */
	const struct series_set *series;
	size_t top;
	enum chain_event event;

	struct notes notes; /* its own, which follow those of its frame */
};

/* Returns @terminal with its current width, or NULL if @fd is no terminal. */
struct terminal *terminal_measure(struct terminal *terminal, int fd);

/* Adds the sentences of all the report's notes, each once. */
void report_format_notes(const struct report *report, struct strings *sentences);

struct format {
	const char *name;
	bool is_for_people;
	bool takes_one_view;
	bool has_notes; /* otherwise they go to stderr */
	void (*write)(FILE *out, const struct report *report);
	const char *only_view; /* or NULL */
	bool is_page;	       /* one document for the whole run, with timelines */
};

/* Ends with a row that has no name. The first is the default. */
extern const struct format formats[];

/* The views that a page shows unless told otherwise, from an @index of 0. NULL after the last. */
const struct view *html_default_view(size_t index);
#endif
