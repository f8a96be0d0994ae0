#include "view/layout.h"

#include "base/util.h"
#include <limits.h>
#include <string.h>

enum {
	MIN_TEXT_WIDTH = 9,
	COMMAND_WIDTH = 40,
	CLAIMED_TEXT = 24 /* what a long text takes before other columns have theirs */
};

static int natural_width(enum column_id id, const struct table *table,
			 const struct viewport *viewport)
{
	const struct column *column = &columns[id];
	int width = MAX(column->width, (int)strlen(column->title) + (id == viewport->marked));
	char cell[CELL_SIZE];

	for (size_t i = viewport->first_row;
	     i < table->rows.count && i - viewport->first_row < viewport->row_count; i++) {
		struct value value = column->get(&table->rows.items[i]);

		width = MAX(width,
			    value_format(cell, &value, column->unit, viewport->style, INT_MAX));
	}
	return width;
}

static int total_width(const struct layout *layout)
{
	int width = 0;

	for (int i = 0; i < layout->count; i++)
		width += 1 + layout->widths[i];
	return width;
}

static const struct frame *frame_of(const struct table *table)
{
	return table->rows.count ? table->rows.items[0].frame : NULL;
}

static int worth(enum column_id id, const struct table *table)
{
	const struct frame *frame = frame_of(table);
	unsigned int measured = frame ? frame->task_counters : ~0U;

	if (id == table->sorted_by)
		return PRIORITY_ALWAYS;
	if (frame_has_estimates(frame) && id == COLUMN_TASK_SAMPLES)
		return PRIORITY_LOW;
	if (frame_has_estimates(frame) && (id == COLUMN_LATENCY_NS || id == COLUMN_LATENCY_CYCLES))
		return PRIORITY_LOW - 1;
	if (columns[id].counters & ~measured &&
	    !(id == COLUMN_REMOTE_PCT && frame_has_samples(frame)))
		return PRIORITY_LOW - 1;
	if (id == COLUMN_PID && column_is_in(table->columns, COLUMN_TID))
		return PRIORITY_MEDIUM;
	/* Beside the counts themselves, these add little. */
	if ((id == COLUMN_RPI || id == COLUMN_LPI) && column_is_in(table->columns, COLUMN_RMA))
		return PRIORITY_MEDIUM;
	return (int)columns[id].priority;
}

static bool drop_column(struct layout *layout, const struct table *table)
{
	int victim = 0;

	for (int i = 0; i < layout->count; i++)
		if (worth(layout->columns[i], table) <= worth(layout->columns[victim], table))
			victim = i;
	if (worth(layout->columns[victim], table) == PRIORITY_ALWAYS)
		return false;
	for (int i = victim; i < layout->count; i++) {
		layout->columns[i] = layout->columns[i + 1];
		layout->widths[i] = layout->widths[i + 1];
	}
	layout->count--;
	return true;
}

/* Names give way when nothing else can, and a command line takes whatever is left. */
static void stretch_text(struct layout *layout, const struct table *table,
			 const struct viewport *viewport)
{
	for (int i = 0; i < layout->count; i++) {
		enum column_id id = layout->columns[i];
		int spare = viewport->width - total_width(layout);

		if (id == COLUMN_COMMAND || (spare < 0 && unit_is_text(columns[id].unit)))
			layout->widths[i] = MAX(layout->widths[i] + spare,
						MIN(layout->widths[i], MIN_TEXT_WIDTH));
		else if (spare > 0 && layout->widths[i] == CLAIMED_TEXT)
			layout->widths[i] +=
				MIN(spare, natural_width(id, table, viewport) - CLAIMED_TEXT);
	}
}

static bool is_wanted(enum column_id id, const struct table *table)
{
	if (!columns[id].is_optional || id == table->sorted_by)
		return column_suits(id, frame_of(table));
	array_for_each(row, &table->rows)
		if (columns[id].get(row).figure.state == FIGURE_KNOWN)
			return true;
	return false;
}

void layout_table(struct layout *layout, const struct table *table, const struct viewport *viewport)
{
	*layout = (struct layout){ .marked = viewport->marked };
	for (const enum column_id *id = table->columns; *id; id++) {
		if (!is_wanted(*id, table))
			continue;
		layout->columns[layout->count] = *id;
		layout->widths[layout->count++] =
			*id == COLUMN_COMMAND
				? MIN(COMMAND_WIDTH, viewport->width / 2)
				: MIN(natural_width(*id, table, viewport), CLAIMED_TEXT);
	}
	while (total_width(layout) > viewport->width && drop_column(layout, table))
		;
	stretch_text(layout, table, viewport);
	for (int i = 0, at = 1; i < layout->count; at += 1 + layout->widths[i++])
		layout->starts[i] = at;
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
