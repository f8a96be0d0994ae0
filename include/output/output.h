/* Writes tables as text, JSON, CSV or folded stacks. The caller checks the stream for errors. */
#ifndef NUMATOP_OUTPUT_OUTPUT_H
#define NUMATOP_OUTPUT_OUTPUT_H
#include "view/table.h"

struct named_table {
	const char *name;
	struct table table;
};

struct report {
	const struct frame *frame;
	const struct named_table *tables;
	size_t table_count;
	bool is_first;
	const struct sample_summary *sampling; /* NULL without a profile */
	const struct table *verdict;	       /* findings to end with, or NULL */
	const struct frame *before;	       /* for a comparison, the earlier run */
};

struct format {
	const char *name;
	bool is_for_people;
	bool takes_one_view;
	bool has_notes; /* otherwise they go to stderr */
	/* Returns 0 or -ENOMEM. */
	int (*write)(FILE *out, const struct report *report);
	const char *only_view; /* or NULL */
};

/* Ends with a row that has no name. The first is the default. */
extern const struct format formats[];
#endif
