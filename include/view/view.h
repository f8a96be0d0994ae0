/* The views that `report` prints. A view is one row of the table in views.c. */
#ifndef NUMATOP_VIEW_VIEW_H
#define NUMATOP_VIEW_VIEW_H
#include "view/table.h"

struct view {
	const char *name, *help;
	const enum column_id *data_columns; /* for machines */
	const enum column_id *text_columns; /* for people */
	void (*add_rows)(struct table *table, const struct model *model,
			 const struct selection *selection);
	enum column_id default_sort; /* COLUMN_NONE: as the rows were added */
	unsigned int needs;	     /* enum need */
	enum note_code absence;	     /* by which a frame says that it has nothing for the view */
	/* For a view of samples, in place of add_rows: */
	sample_grouper *group;
	bool with_nobody;
	bool is_pooled; /* by group */
};

struct view_request {
	const struct scope *scope;
	const char *sort_key; /* a view without this key keeps its default */
	size_t top;	      /* 0: all rows */
	bool is_for_people;
	enum chain_event event;
	enum group_by group_by;
	struct advice_query advice; /* but for its scope */
	bool is_for_reading;  /* on a terminal or a page, so no script depends on the columns */
	bool ranks_by_remote; /* unless there is a sort key */
};

/* Ends with a row that has no name. */
extern const struct view views[];
/* The part of the nodes view that needs no measuring. */
extern const enum column_id topology_columns[];

const struct view *view_find(const char *name);
const struct view *view_find_in(const struct view *table, const char *name);
/* By its key or title, among the columns for machines and then those for people; or COLUMN_NONE. */
enum column_id view_find_column(const struct view *view, const char *name);
bool view_needs_process_lookups(const struct view *view, bool is_for_people);
/* The caller frees @table. */
void view_build(struct table *table, const struct view *view, const struct model *model,
		const struct view_request *request);
/* Adds to @notes why rows of @table lack their placement, if any do. */
void view_explain_placement(const struct table *table, size_t first, size_t count,
			    struct notes *notes);

/* The same for what a view or window with these @needs lacks of devices, balancing or objects. */
void view_explain_gaps(unsigned int needs, const struct frame *frame, struct notes *notes);

/* Where much of the code in @summary has no name, adds the step that would help. */
void view_explain_names(unsigned int needs, const struct frame *frame,
			const struct sample_summary *summary, struct notes *notes);

/* Why the counters and the samples of a process differ much, or NULL. The caller frees it. */
char *row_explain_disagreement(const struct row *row);

/* What to say where there is no finding. */
const char *advice_explain_none(const struct frame *frame);
/* Whether a note tells why @view is empty. If so, *@note is that, and borrows from @frame. */
bool view_find_absence(const struct view *view, const struct frame *frame, struct note *note);
/* Why a file has no call chains of @event, or 0. */
enum note_code chains_explain_absence(const struct frame *frame, enum chain_event event);

/* How the frame's figures were obtained, in a few words. */
void frame_describe_method(const struct frame *frame, char *text, size_t size);
/* How many samples there are, and how many of them could not be explained. */
void samples_describe(const struct profile *profile, const struct sample_summary *summary,
		      bool is_piped, char *text, size_t size);
double frame_self_cpu_percent(const struct frame *frame);
#endif
