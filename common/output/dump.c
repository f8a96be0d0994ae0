#include "output/dump.h"

#include "base/util.h"
#include "view/browser.h"
#include <ctype.h>
#include <limits.h>
#include <string.h>

enum {
	FRAME_LINES = 10, /* of Intel's screen, around the list */
	NAME_BYTES = 11,
	LABEL_WIDTH = 30,
	FACT_WIDTH = 15,
};

/* Right-aligned, and apart from the field before even when it overflows. */
static void write_field(FILE *out, const char *text, int width, bool is_first)
{
	fprintf(out, "%s%*s", !is_first && (int)strlen(text) >= width ? " " : "", width, text);
}

static void write_header(FILE *out, const struct classic_column *classic, enum column_id starred)
{
	for (const struct classic_column *column = classic; column->id; column++) {
		const char *title = columns[column->id].title;
		/* Intel's doubles the percent sign, and parsers have come to expect it. */
		bool is_percent = strchr(title, '%');
		char text[32];

		snprintf(text, sizeof(text), "%s%s%s", column->id == starred ? "*" : "", title,
			 is_percent ? "%" : "");
		write_field(out, text, column->width + is_percent, column == classic);
	}
	fputc('\n', out);
}

static void write_row(FILE *out, const struct classic_column *classic, const struct row *row)
{
	for (const struct classic_column *column = classic; column->id; column++) {
		struct value value = columns[column->id].get(row);
		enum unit unit = columns[column->id].unit;
		char cell[CELL_SIZE], name[NAME_BYTES + 1];

		value.figure.is_estimate = false;
		if (value.figure.state == FIGURE_EMPTY)
			value.figure.state = FIGURE_KNOWN;
		if (unit == UNIT_TEXT && value.figure.state == FIGURE_KNOWN) {
			text_clean(name, sizeof(name), value.text, TEXT_PRINTABLE, INT_MAX);
			value.text = name;
		}
		value_format(cell, &value, unit, TEXT_PRINTABLE, INT_MAX);
		write_field(out, cell, column->width, column == classic);
	}
	fputc('\n', out);
}

static void write_rows(FILE *out, const struct page *page, int screen_lines)
{
	const struct window *window = &windows[page->window];
	size_t idle_room = SIZE_MAX;

	if (window->lists_tasks) {
		idle_room = (size_t)MAX(screen_lines - FRAME_LINES, 0);
		array_for_each(row, &page->table.rows)
			idle_room = excess(idle_room, row->activity != NULL);
	}
	write_header(out, window->classic,
		     window->command_columns ? page->table.sorted_by : COLUMN_NONE);
	array_for_each(row, &page->table.rows) {
		if (!row->activity && !idle_room)
			continue;
		idle_room -= !row->activity;
		write_row(out, window->classic, row);
	}
}

void dump_write_page(FILE *out, const struct page *page, int screen_lines)
{
	char title[TITLE_SIZE];

	text_clean(title, sizeof(title), page->title, TEXT_PRINTABLE, INT_MAX);
	fprintf(out, "\n*** %s\n", title);
	if (windows[page->window].classic)
		write_rows(out, page, screen_lines);
	array_for_each(fact, &page->facts)
		if (fact->is_classic)
			fprintf(out, "%-*s%*s\n", LABEL_WIDTH, fact->label, FACT_WIDTH, fact->text);
}

void dump_write_key(FILE *out, int key)
{
	/* Other controls could break a line or drive a terminal. */
	if (key == INPUT_ENTER || key == INPUT_UP || key == INPUT_DOWN ||
	    (key >= ' ' && key <= '~'))
		fprintf(out, "\n<-- User hit the key '%c' (ascii = %d) -->\n", tolower(key),
			tolower(key));
}
