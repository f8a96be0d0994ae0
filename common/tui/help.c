/* The help screen, made from the notes, the keys and the current window's columns. */
#include "screen.h"

#include "base/util.h"
#include <string.h>

enum {
	TERM_WIDTH = 13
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

static void add_entry(struct sheet *sheet, const char *term, int indent, const char *text)
{
	put(sheet, 1, LOOK_KEY, term, (int)strlen(term));
	sheet->lines += (int)strlen(term) + 2 > indent;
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

static void add_columns(struct sheet *sheet, const struct table *table)
{
	for (const enum column_id *id = table->columns; id && *id; id++)
		if (columns[*id].help && table_shows(table, *id))
			add_entry(sheet, columns[*id].title, TERM_WIDTH, columns[*id].help);
}

static void add_keys(struct sheet *sheet, enum key_topic topic)
{
	add_heading(sheet, key_topic_titles[topic]);
	for (const struct key_binding *binding = key_bindings; binding->key; binding++)
		if (binding->help && binding->topic == topic)
			add_entry(sheet, binding->name, TERM_WIDTH, binding->help);
}

static void write_sheet(struct sheet *sheet, const struct browser *browser)
{
	if (sheet->tui->notes.count)
		add_heading(sheet, "Notes (numatop doctor says more)");
	array_for_each(note, &sheet->tui->notes)
		add_entry(sheet, "!", 3, *note);
	for (int topic = 0; topic < KEY_TOPICS; topic++)
		if (topic != TOPIC_REPLAY || browser->timeline)
			add_keys(sheet, topic);
	add_entry(sheet, "Mouse", TERM_WIDTH,
		  "Click a row to select it, again to open it; click a title to sort");
	add_heading(sheet, "This window and its columns");
	add_entry(sheet, windows[browser->page.window].name, TERM_WIDTH,
		  windows[browser->page.window].help);
	add_columns(sheet, &browser->page.preface);
	add_columns(sheet, &browser->page.table);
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
		   sheet.lines >= LINES
			   ? "Arrows scroll; End explains the columns; another key closes this"
			   : "Any key closes this");
}
