/* The current window: its title, and its table or facts. */
#include "screen.h"

#include "base/util.h"
#include "view/view.h"
#include <string.h>

enum {
	FACT_LABEL_WIDTH = 29,
	MIN_TABLE_LINES = 3
};

static void draw_header(const struct tui *tui, int line)
{
	char cell[CELL_SIZE];

	screen_fill(tui, line, LOOK_HEADER);
	for (int i = 0; i < tui->layout.count; i++) {
		int column = layout_cell(cell, &tui->layout, i, NULL, tui->style);

		screen_put(tui, line, column, LOOK_HEADER, cell);
	}
}

static void draw_row(const struct tui *tui, const struct row *row, int line, bool is_selected)
{
	char cell[CELL_SIZE];

	if (is_selected)
		screen_fill(tui, line, LOOK_SELECTED);
	for (int i = 0; i < tui->layout.count; i++) {
		int column = layout_cell(cell, &tui->layout, i, row, tui->style);
		enum column_id id = tui->layout.columns[i];
		enum look look = LOOK_PLAIN;

		if (id == COLUMN_REMOTE_PCT || id == COLUMN_SAMPLED_REMOTE_PCT)
			look = look_for_remote(columns[id].get(row).figure);
		else if (row->traffic && (id == COLUMN_BALANCE || id == COLUMN_TRAFFIC_BAR) &&
			 !columns[COLUMN_BALANCE].get(row).is_blank)
			look = LOOK_ALARM;
		else if (columns[id].unit == UNIT_BAR)
			look = id == COLUMN_REMOTE_BAR ? LOOK_WARNING : LOOK_BAR;
		screen_put(tui, line, column, is_selected ? LOOK_SELECTED : look, cell);
	}
}

static void draw_table(struct tui *tui, struct browser *browser, int room)
{
	const struct table *table = &browser->page.table;
	const struct place *place = browser_place(browser);
	const char *message = browser->page.if_empty;

	browser_fit(browser, (size_t)room - 1);
	layout_table(&tui->layout, table,
		     &(struct viewport){ COLS, place->first_row, browser->page_rows, tui->style,
					 table->sorted_by });
	draw_header(tui, tui->header_line);
	for (size_t i = place->first_row;
	     i < MIN(table->rows.count, place->first_row + browser->page_rows); i++)
		draw_row(tui, &table->rows.items[i],
			 tui->header_line + 1 + (int)(i - place->first_row),
			 i == place->cursor && browser->page.window != WINDOW_LATENCY);
	for (int line = 1; !table->rows.count && *message && line < room; line++) {
		int length = wrapped_length(message, COLS - 2);

		screen_printf(tui, tui->header_line + line, 1, LOOK_PLAIN, "%.*s", length, message);
		message += length + (int)strspn(message + length, " ");
	}
}

static void draw_findings(struct tui *tui, struct browser *browser, int room)
{
	const struct table *table = &browser->page.table;
	int list_lines = 1 + CLAMP(room / 3, 1, (int)table->rows.count);

	draw_table(tui, browser, list_lines);
	draw_finding(tui, table->rows.items[browser_place(browser)->cursor].finding,
		     tui->header_line + list_lines + (room > 2 * list_lines + 4),
		     tui->header_line + room);
}

static void draw_facts(struct tui *tui, struct browser *browser, int room)
{
	const struct place *place = browser_place(browser);

	browser_fit(browser, (size_t)room);
	tui->layout = (struct layout){ 0 };
	for (size_t i = place->first_row;
	     i < MIN(browser->page.facts.count, place->first_row + browser->page_rows); i++) {
		const struct fact *fact = &browser->page.facts.items[i];
		bool scrolls = browser->page.facts.count > browser->page_rows;

		screen_printf(tui, tui->header_line + (int)(i - place->first_row), 1,
			      scrolls && i == place->cursor ? LOOK_SELECTED : LOOK_PLAIN,
			      "%-*s%s%s", FACT_LABEL_WIDTH, fact->label,
			      fact->is_estimate ? "~" : "", fact->text);
	}
}

/* What is in its last brackets is left out rather than cut. */
static int draw_title(const struct tui *tui, int line, const struct page *page)
{
	bool is_shortened = page->short_title_length && text_width(page->title, tui->style) > COLS;

	return screen_printf(tui, line, 0, LOOK_STRONG, "%.*s",
			     is_shortened ? page->short_title_length : TITLE_SIZE, page->title);
}

/* What comes between the title and the table, as far as @room allows. Returns the lines used. */
static int draw_preface(struct tui *tui, const struct browser *browser, int first_line, int room)
{
	const struct page *page = &browser->page;
	int line = first_line, rows = (int)page->preface.rows.count;
	char text[CELL_SIZE];

	if (*page->subtitle && line < first_line + room) {
		int column = screen_put(tui, line, 0, LOOK_PLAIN, page->subtitle);

		if (*page->remark)
			screen_printf(tui, line, column, LOOK_WARNING, "  ~ %s", page->remark);
		line++;
	}
	if (page->samples.samples && line < first_line + room) {
		samples_describe(browser->model->frame->profile, &page->samples, false, text,
				 sizeof(text));
		screen_put(tui, line++, 0, LOOK_PLAIN, text);
	}
	if (page->window == WINDOW_MATRIX || page->window == WINDOW_GROUP_MATRIX)
		line += draw_heat_map(tui, &page->table, line, first_line + room - line);
	if (rows && line + rows + 2 <= first_line + room) {
		layout_table(&tui->layout, &page->preface,
			     &(struct viewport){ COLS, 0, SIZE_MAX, tui->style });
		draw_header(tui, line++);
		array_for_each(row, &page->preface.rows)
			draw_row(tui, row, line++, false);
		line++;
	}
	return line - first_line;
}

void draw_page(struct tui *tui, struct browser *browser, int line, int room)
{
	int title_end = draw_title(tui, line, &browser->page);
	size_t rows = browser->page.table.rows.count + browser->page.facts.count, first;
	char position[64];
	int length;

	tui->header_line =
		line + 1 + draw_preface(tui, browser, line + 1, room - 1 - MIN_TABLE_LINES);
	room -= tui->header_line - (line + 1);
	if (browser->page.facts.count)
		draw_facts(tui, browser, room - 1);
	else if (browser->page.table.findings.count)
		draw_findings(tui, browser, room - 1);
	else
		draw_table(tui, browser, room - 1);
	first = browser_place(browser)->first_row;
	length = snprintf(position, sizeof(position), "%zu-%zu of %zu", first + 1,
			  MIN(first + browser->page_rows, rows), rows);
	if (rows > browser->page_rows && title_end + 2 + length <= COLS)
		screen_put(tui, line, COLS - length, LOOK_PLAIN, position);
}
