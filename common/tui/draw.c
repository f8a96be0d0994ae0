/* Shares the screen out among its parts. */
#include "screen.h"

#include "base/util.h"
#include "view/view.h"

enum {
	FOOTER_LINES = 2,
	LINES_BEFORE_NODES = 12
};

static void gather_notes(struct tui *tui, const struct browser *browser)
{
	struct notes gaps = { 0 };

	strings_free(&tui->notes);
	if (browser->page.note)
		strings_add(&tui->notes, "%s", browser->page.note);
	notes_format(&browser->model->frame->notes, &tui->notes);
	view_explain_placement(&browser->page.table, browser_place(browser)->first_row,
			       browser->page_rows, &gaps);
	view_explain_gaps(windows[browser->page.window].needs, browser->model->frame, &gaps);
	view_explain_names(windows[browser->page.window].needs, browser->model->frame,
			   &browser->page.samples, &gaps);
	notes_format(&gaps, &tui->notes);
	notes_free(&gaps);
}

static void draw_browser(struct tui *tui, struct browser *browser)
{
	int line = browser->timeline ? TIMELINE_LINE + draw_timeline(tui, browser) : 1;
	int spare = LINES - LINES_BEFORE_NODES - (line - 1);
	/* A third of what is to spare, but the usual two nodes as soon as they fit. */
	int node_room = MAX(spare / 3, MIN(spare - 1, 2));

	draw_status(tui, browser);
	if (windows[browser->page.window].command_columns)
		line += draw_node_lines(tui, browser, line, node_room);
	line += spare > 0;
	draw_page(tui, browser, line, LINES - FOOTER_LINES - line);
	draw_footer(tui, browser);
}

void tui_draw(struct tui *tui, struct browser *browser)
{
	if (browser->model)
		gather_notes(tui, browser);
	tui->shows_page = false;
	erase();
	if (COLS < MIN_COLUMNS || LINES < MIN_LINES) {
		screen_printf(tui, 0, 0, LOOK_PLAIN, "Too small: needs %dx%d", MIN_COLUMNS,
			      MIN_LINES);
	} else if (!browser->model) {
		screen_put(tui, 0, 0, LOOK_STRONG, "numatop");
	} else if (tui->mode == TUI_HELP) {
		draw_help(tui, browser);
	} else {
		draw_browser(tui, browser);
		tui->shows_page = true;
	}
	refresh();
}

const enum column_id *tui_columns(const struct tui *tui)
{
	static const enum column_id none[] = { COLUMN_NONE };

	return tui->shows_page ? tui->layout.columns : none;
}
