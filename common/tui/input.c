/* From curses' key codes and mouse reports to the browser's keys. */
#include "screen.h"

#include "base/util.h"
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
	WHEEL_ROWS = 3,
	CONTROL_U = 0x15,
	DELETE = 0x7f
};

static int translate(int code)
{
	switch (code) {
	case KEY_UP:
		return INPUT_UP;
	case KEY_DOWN:
		return INPUT_DOWN;
	case KEY_PPAGE:
		return INPUT_PAGE_UP;
	case KEY_NPAGE:
		return INPUT_PAGE_DOWN;
	case KEY_HOME:
		return INPUT_FIRST;
	case KEY_END:
		return INPUT_LAST;
	case KEY_LEFT:
		return INPUT_LEFT;
	case KEY_RIGHT:
		return INPUT_RIGHT;
	case KEY_ENTER:
		return INPUT_ENTER;
	case KEY_BACKSPACE:
		return '\b';
	case '\n': /* from a pipe it only ends a line of keys */
		return isatty(STDIN_FILENO) ? INPUT_ENTER : 0;
	default:
		return code < KEY_MIN ? code : 0;
	}
}

void tui_begin(struct tui *tui, enum browser_effect effect)
{
	if (effect == EFFECT_HELP)
		tui->mode = TUI_HELP;
	else
		tui->mode = effect == EFFECT_FILTER ? TUI_FILTERING : TUI_SEEKING;
	*tui->typed_time = '\0';
	tui->help_top = 0;
}

static void edit(struct tui *tui, char *text, int key)
{
	size_t length = strlen(text);

	if (key == INPUT_ENTER || key == INPUT_ESCAPE)
		tui->mode = TUI_BROWSING;
	if (key == INPUT_ESCAPE || key == CONTROL_U) {
		length = 0;
	} else if (key == '\b' || key == DELETE) {
		/* Back over UTF-8 continuation bytes too. */
		while (length && (text[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= 0xff && length < FILTER_SIZE - 1) {
		text[length++] = (char)key;
	}
	text[length] = '\0';
}

static void edit_time(struct tui *tui, struct browser *browser, int key, struct tui_input *input)
{
	edit(tui, tui->typed_time, key);
	if (key != INPUT_ENTER || !*tui->typed_time)
		return;
	if (timeline_moment_typed(tui, browser, &input->moment))
		input->effect = EFFECT_SEEK;
	else
		browser->message = browser->model->frame->end_unix_ns
					   ? "That is no time; try 90 or 03:15"
					   : "This file has no clock; give seconds";
}

static void scroll_help(struct tui *tui, int key)
{
	if (key == INPUT_UP || key == INPUT_DOWN)
		tui->help_top += key == INPUT_UP ? -1 : 1;
	else if (key == INPUT_PAGE_UP || key == INPUT_PAGE_DOWN)
		tui->help_top += key == INPUT_PAGE_UP ? 2 - LINES : LINES - 2;
	else if (key == INPUT_FIRST || key == INPUT_LAST)
		tui->help_top = key == INPUT_FIRST ? 0 : INT_MAX / 2;
	else if (key)
		tui->mode = TUI_BROWSING;
}

static void click(const struct tui *tui, struct browser *browser, const MEVENT *mouse,
		  struct tui_input *input)
{
	const struct place *place = browser_place(browser);
	size_t offset = (size_t)(mouse->y - tui->header_line - 1), row = place->first_row + offset;

	if (mouse->y == TIMELINE_LINE && timeline_moment_at(tui, browser, mouse->x, &input->moment))
		input->effect = EFFECT_SEEK;
	for (int i = 0; mouse->y == tui->header_line && i < tui->layout.count; i++)
		if (mouse->x >= tui->layout.starts[i] - 1 &&
		    mouse->x < tui->layout.starts[i] + tui->layout.widths[i])
			input->effect = browser_sort_by(browser, tui->layout.columns[i]);
	if (mouse->y <= tui->header_line || offset >= browser->page_rows ||
	    row >= browser->page.table.rows.count)
		return;
	if (row == place->cursor && place->is_pinned)
		input->key = INPUT_ENTER;
	browser_select(browser, row);
}

static void take_mouse(struct tui *tui, struct browser *browser, struct tui_input *input)
{
	size_t cursor = browser_place(browser)->cursor;
	MEVENT mouse;

	if (getmouse(&mouse) != OK)
		return;
	if (tui->mode == TUI_HELP)
		tui->help_top += WHEEL_ROWS * (!!(mouse.bstate & BUTTON5_PRESSED) -
					       !!(mouse.bstate & BUTTON4_PRESSED));
	else if (mouse.bstate & BUTTON4_PRESSED)
		browser_select(browser, excess(cursor, WHEEL_ROWS));
	else if (mouse.bstate & BUTTON5_PRESSED)
		browser_select(browser, cursor + WHEEL_ROWS);
	else if (mouse.bstate & BUTTON1_PRESSED && tui->mode == TUI_BROWSING)
		click(tui, browser, &mouse, input);
}

bool tui_read(struct tui *tui, struct browser *browser, struct tui_input *input)
{
	int code = getch(), key = translate(code);

	if (code == ERR)
		return false;
	*input = (struct tui_input){ .effect = EFFECT_MOVED };
	if (code == KEY_MOUSE)
		take_mouse(tui, browser, input);
	else if (tui->mode == TUI_HELP)
		scroll_help(tui, key);
	else if (tui->mode == TUI_SEEKING)
		edit_time(tui, browser, key, input);
	else if (tui->mode == TUI_FILTERING && key != INPUT_UP && key != INPUT_DOWN)
		edit(tui, browser_filter(browser), key);
	else
		input->key = key;
	return true;
}
