/* The help screen, made from the notes, the keys and the current window's columns. */
#include "screen.h"

#include "base/util.h"
#include <string.h>

enum {
	TERM_WIDTH = 12
};

/* Lines are counted from the top of the text, and drawn if they are scrolled into view. */
struct sheet {
	const struct tui *tui;
	int lines;
	bool only_counts;
};

static void put(const struct sheet *sheet, int column, enum look look, const char *text, int length)
{
	int line = sheet->lines - sheet->tui->help_top;

	if (!sheet->only_counts && line >= 0 && line < LINES - 1)
		screen_printf(sheet->tui, line, column, look, "%.*s", length, text);
}

int wrapped_length(const char *text, int width)
{
	const char *space;

	if ((int)strlen(text) <= width)
		return (int)strlen(text);
	space = memrchr(text, ' ', (size_t)width + 1);
	return space && space > text ? (int)(space - text) : width;
}

static void add_entry(struct sheet *sheet, const char *term, int indent, const char *text)
{
	put(sheet, 1, LOOK_KEY, term, (int)strlen(term));
	do {
		int length = wrapped_length(text, COLS - indent);

		put(sheet, indent, LOOK_PLAIN, text, length);
		sheet->lines++;
		text += length;
		text += strspn(text, " ");
	} while (*text);
}

static void add_heading(struct sheet *sheet, const char *heading)
{
	sheet->lines += sheet->lines > 0;
	put(sheet, 0, LOOK_STRONG, heading, (int)strlen(heading));
	sheet->lines++;
}

static void add_columns(struct sheet *sheet, const enum column_id *list, const struct frame *frame)
{
	for (; list && *list; list++)
		if (columns[*list].help && column_suits(*list, frame))
			add_entry(sheet, columns[*list].title, TERM_WIDTH, columns[*list].help);
}

static void write_sheet(struct sheet *sheet, const struct browser *browser)
{
	if (sheet->tui->notes.count)
		add_heading(sheet, "Notes (numatop doctor says more)");
	array_for_each(note, &sheet->tui->notes)
		add_entry(sheet, "!", 3, *note);
	add_heading(sheet, "Keys");
	for (const struct key_binding *binding = key_bindings; binding->key; binding++)
		if (binding->help)
			add_entry(sheet, binding->name, TERM_WIDTH, binding->help);
	add_entry(sheet, "Mouse", TERM_WIDTH,
		  "Click a row to select it, again to open it; click a title to sort");
	add_heading(sheet, "Columns");
	add_columns(sheet, browser->page.preface.columns, browser->model->frame);
	add_columns(sheet, browser->page.table.columns, browser->model->frame);
	add_entry(sheet, "-", TERM_WIDTH, "Unknown, which is not zero");
	add_entry(sheet, "~", TERM_WIDTH, "An estimate: from samples, or from part of the time");
}

void draw_help(struct tui *tui, const struct browser *browser)
{
	struct sheet sheet = { .tui = tui, .only_counts = true };

	write_sheet(&sheet, browser);
	tui->help_top = CLAMP(tui->help_top, 0, MAX(sheet.lines - (LINES - 1), 0));
	write_sheet(&(struct sheet){ .tui = tui }, browser);
	screen_fill(tui, LINES - 1, LOOK_SELECTED);
	screen_put(tui, LINES - 1, 0, LOOK_SELECTED,
		   sheet.lines >= LINES ? "Arrows scroll; another key closes this"
					: "Any key closes this");
}
