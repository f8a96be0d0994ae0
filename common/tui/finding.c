/* The selected finding in full, below the list of them. */
#include "screen.h"

#include "base/util.h"
#include <string.h>

/* Returns the line after it. A command wraps only at the edge, so that it can be copied. */
static int draw_wrapped(const struct tui *tui, int line, int end, enum look look,
			const char *untrusted)
{
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, tui->style, CELL_SIZE);
	for (const char *text = clean; *text && line < end; line++) {
		int length = look == LOOK_KEY ? MIN((int)strlen(text), COLS)
					      : wrapped_length(text, COLS - 1);

		screen_printf(tui, line, 0, look, "%.*s", length, text);
		text += length;
		text += look == LOOK_KEY ? 0 : strspn(text, " ");
	}
	return line;
}

void draw_finding(const struct tui *tui, const struct finding *finding, int line, int end)
{
	char command[COMMAND_SIZE];
	int command_lines;

	actions_format(&finding->actions, command);
	command_lines = ((int)strlen(command) + COLS - 1) / COLS;
	/* A part of a command could do harm. */
	if (command_lines > end - line) {
		draw_wrapped(tui, line, end, LOOK_PLAIN, "Enlarge the window to see the command.");
		return;
	}
	line = draw_wrapped(tui, line, end - command_lines, LOOK_PLAIN, finding->evidence);
	if (command_lines && line + command_lines + 2 <= end) {
		screen_put(tui, line + 1, 0, LOOK_STRONG, "Try this; numatop does not run it:");
		line += 2;
	}
	line = draw_wrapped(tui, line, end, LOOK_KEY, command);
	/* It has commands in it too, so it is whole or absent. Wrapping takes up to twice the
	 * lines. */
	if (*finding->setting && line + 3 + 2 * (int)strlen(finding->setting) / COLS <= end) {
		screen_put(tui, line + 1, 0, LOOK_STRONG, "To make it last:");
		draw_wrapped(tui, line + 2, end, LOOK_PLAIN, finding->setting);
	}
}
