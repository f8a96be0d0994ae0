/* Which columns of a table fit a width, and where. */
#ifndef NUMATOP_VIEW_LAYOUT_H
#define NUMATOP_VIEW_LAYOUT_H
#include "view/table.h"

struct layout {
	enum column_id columns[COLUMN_COUNT]; /* ends with COLUMN_NONE */
	int starts[COLUMN_COUNT], widths[COLUMN_COUNT];
	int count, dropped; /* the latter for lack of room */
	enum column_id marked;
};

enum layout_medium {
	LAYOUT_SCREEN,
	LAYOUT_TERMINAL, /* a report, without the columns that no row has */
	LAYOUT_PIPE,	 /* a report that scripts may read */
};

struct viewport {
	int width;
	size_t first_row, row_count; /* the rows that will be shown */
	enum text_style style;
	enum column_id marked; /* its title gets a '*' */
	enum layout_medium medium;
};

/* Drops columns by priority, first those that this machine cannot fill, never the sorted one. */
void layout_table(struct layout *layout, const struct table *table,
		  const struct viewport *viewport);
/* The text of one cell, and the screen column at which it starts. A NULL @row is the header. */
int layout_cell(char cell[CELL_SIZE], const struct layout *layout, int index, const struct row *row,
		enum text_style style);
#endif
