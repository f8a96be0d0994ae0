#include "view/layout.h"

#include "base/util.h"
#include <limits.h>
#include <string.h>

enum {
	MIN_TEXT_WIDTH = 9,
	COMMAND_WIDTH = 40,
	CLAIMED_TEXT = 24 /* what a long text takes before other columns have theirs */
};

struct fitting {
	struct layout *layout;
	const struct table *table;
	const struct viewport *viewport;
	const struct frame *frame; /* NULL for a table without rows */
};

/* What the column takes whatever its rows hold. */
static int reserved_width(const struct fitting *fitting, enum column_id id)
{
	const struct column *column = &columns[id];
	const struct frame *frame = fitting->frame;
	int width =
		MAX(column->width, (int)strlen(column->title) + (id == fitting->layout->marked));

	if (id == COLUMN_COMMAND)
		return MIN(COMMAND_WIDTH, fitting->viewport->width / 2);
	if (column->unit != UNIT_SHARES || !fitting->table->keeps_columns || !frame)
		return width;
	return MAX(width, shares_width(frame->nodes.count, id == COLUMN_AGED_MEMORY_ON));
}

static int natural_width(const struct fitting *fitting, enum column_id id)
{
	const struct viewport *viewport = fitting->viewport;
	const struct table *table = fitting->table;
	const struct column *column = &columns[id];
	int width = reserved_width(fitting, id);
	char cell[CELL_SIZE];

	for (size_t i = viewport->first_row; id != COLUMN_COMMAND && i < table->rows.count &&
					     i - viewport->first_row < viewport->row_count;
	     i++) {
		struct value value = column->get(&table->rows.items[i]);

		width = MAX(width,
			    value_format(cell, &value, column->unit, viewport->style, INT_MAX));
	}
	return width;
}

/* A cell of shares has spaces in it, so one space does not set it off. */
static int gap_before(const struct fitting *fitting, int index)
{
	const enum column_id *ids = fitting->layout->columns;
	int gap = fitting->viewport->medium == LAYOUT_SCREEN ? 1 : 2;

	if (!index)
		return fitting->viewport->medium == LAYOUT_SCREEN;
	if (fitting->viewport->medium == LAYOUT_PIPE || columns[ids[index]].unit != UNIT_SHARES)
		return gap;
	return columns[ids[index - 1]].unit == UNIT_SHARES ? 3 : 2;
}

static int spare_width(const struct fitting *fitting)
{
	int spare = fitting->viewport->width;

	for (int i = 0; i < fitting->layout->count; i++)
		spare -= gap_before(fitting, i) + fitting->layout->widths[i];
	return spare;
}

static int worth(const struct fitting *fitting, enum column_id id)
{
	const struct table *table = fitting->table;
	const struct frame *frame = fitting->frame;
	bool is_report = fitting->viewport->medium != LAYOUT_SCREEN;

	if (id == table->sorted_by)
		return PRIORITY_ALWAYS;
	if (table->is_on_screen && table->shows_diagnostics && columns[id].diagnoses)
		return PRIORITY_TOP;
	if (frame_has_estimates(frame) && id == COLUMN_TASK_SAMPLES)
		return PRIORITY_LOW;
	if (column_is_dead(id, frame) && !(table->is_on_screen && id == COLUMN_REMOTE_PCT))
		return PRIORITY_LOW - 1;
	/* These repeat CPUS and REMOTE%. Only a screen with Intel's other columns keeps them long.
	 */
	if (((id == COLUMN_CPU_PCT && column_is_in(table->columns, COLUMN_CPUS_BUSY)) ||
	     id == COLUMN_RMA_PER_LMA) &&
	    (is_report || column_is_dead(COLUMN_RMA, frame)))
		return PRIORITY_LOW - 1;
	if (is_report && columns[id].unit == UNIT_SHARES)
		return PRIORITY_TOP;
	if (id == COLUMN_PID && column_is_in(table->columns, COLUMN_TID))
		return PRIORITY_MEDIUM;
	/* Beside the counts themselves, these add little. */
	if ((id == COLUMN_RPI || id == COLUMN_LPI) && column_is_in(table->columns, COLUMN_RMA))
		return PRIORITY_MEDIUM;
	return (int)columns[id].priority;
}

static void drop_columns(const struct fitting *fitting)
{
	struct layout *layout = fitting->layout;

	while (spare_width(fitting) < 0) {
		int victim = 0;

		for (int i = 0; i < layout->count; i++)
			if (worth(fitting, layout->columns[i]) <=
			    worth(fitting, layout->columns[victim]))
				victim = i;
		if (worth(fitting, layout->columns[victim]) == PRIORITY_ALWAYS)
			return;
		for (int i = victim; i < layout->count; i++) {
			layout->columns[i] = layout->columns[i + 1];
			layout->widths[i] = layout->widths[i + 1];
		}
		layout->count--;
		layout->dropped++;
	}
}

/* Names give way when nothing else can, and a command line takes whatever is left. */
static void stretch_text(const struct fitting *fitting)
{
	struct layout *layout = fitting->layout;

	for (int i = 0; i < layout->count; i++) {
		enum column_id id = layout->columns[i];
		int spare = spare_width(fitting);
		int least = MAX(MIN_TEXT_WIDTH,
				(int)strlen(columns[id].title) + (id == layout->marked));

		if (id == COLUMN_COMMAND || (spare < 0 && unit_can_be_cut(columns[id].unit)))
			layout->widths[i] =
				MAX(layout->widths[i] + spare, MIN(layout->widths[i], least));
		else if (spare > 0 && layout->widths[i] == CLAIMED_TEXT)
			layout->widths[i] += MIN(spare, natural_width(fitting, id) - CLAIMED_TEXT);
	}
}

static bool is_wanted(const struct fitting *fitting, enum column_id id)
{
	const struct table *table = fitting->table;
	bool drops_unknown = fitting->viewport->medium == LAYOUT_TERMINAL && fitting->frame;

	if (!table_shows(table, id))
		return false;
	if (id == table->sorted_by && !drops_unknown)
		return true;
	return !(columns[id].is_optional || drops_unknown) || table_knows(table, id);
}

void layout_table(struct layout *layout, const struct table *table, const struct viewport *viewport)
{
	const struct fitting fitting = { layout, table, viewport, table_frame(table) };

	*layout = (struct layout){ .marked = viewport->marked };
	for (const enum column_id *id = table->columns; *id; id++) {
		if (!is_wanted(&fitting, *id))
			continue;
		layout->columns[layout->count] = *id;
		layout->widths[layout->count++] = reserved_width(&fitting, *id);
	}
	/* The rows then have no say in which columns there are, unless the names cannot give way.
	 */
	if (table->keeps_columns)
		drop_columns(&fitting);
	for (int i = 0; i < layout->count; i++)
		if (layout->columns[i] != COLUMN_COMMAND)
			layout->widths[i] =
				MIN(natural_width(&fitting, layout->columns[i]), CLAIMED_TEXT);
	if (table->keeps_columns)
		stretch_text(&fitting);
	drop_columns(&fitting);
	stretch_text(&fitting);
	for (int i = 0, at = 0; i < layout->count; at += layout->widths[i++])
		layout->starts[i] = at += gap_before(&fitting, i);
}

int layout_cell(char cell[CELL_SIZE], const struct layout *layout, int index, const struct row *row,
		enum text_style style)
{
	const struct column *column = &columns[layout->columns[index]];
	int room = layout->widths[index], used;

	if (row) {
		struct value value = column->get(row);

		used = value_format(cell, &value, column->unit, style, room);
	} else {
		char title[32];

		snprintf(title, sizeof(title), "%s%s",
			 layout->columns[index] == layout->marked ? "*" : "", column->title);
		used = text_clean(cell, CELL_SIZE, title, style, room);
	}
	return layout->starts[index] + (unit_is_left_aligned(column->unit) ? 0 : room - used);
}
