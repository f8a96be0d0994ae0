/* The bottom of the screen: a line for what the user should know, and one for the keys. */
#include "screen.h"

#include "base/util.h"
#include <string.h>

static void draw_notice(const struct tui *tui, struct browser *browser, int line)
{
	const char *filter = browser_filter(browser);
	char more[32] = "";

	if (tui->mode == TUI_SEEKING) {
		screen_printf(tui, line, screen_put(tui, line, 0, LOOK_KEY, "Go to: "), LOOK_STRONG,
			      "%s_", tui->typed_time);
	} else if (tui->mode == TUI_FILTERING || (*filter && !browser->message)) {
		int column = screen_put(tui, line, 0, LOOK_KEY, "Filter: ");

		column = screen_put(tui, line, column, LOOK_STRONG, filter);
		screen_put(tui, line, column, LOOK_PLAIN,
			   tui->mode == TUI_FILTERING ? "_" : "  (Esc clears it)");
	} else if (browser->message) {
		screen_printf(tui, line, 0, LOOK_WARNING, "! %s", browser->message);
	} else if (browser->findings.count) {
		static const char key[] = "  A: advice", cut[] = "...";
		int room = COLS - (int)strlen(key);
		int column = screen_printf(tui, line, 0, LOOK_ALARM, "! %s",
					   browser->findings.items[0].headline);

		if (column > room)
			screen_put(tui, line, room - (int)strlen(cut), LOOK_ALARM, cut);
		screen_put(tui, line, MIN(column, room), LOOK_KEY, key);
	} else if (tui->notes.count) {
		bool is_truncated = 2 + text_width(tui->notes.items[0], tui->style) > COLS;

		screen_printf(tui, line, 0, LOOK_WARNING, "! %s", tui->notes.items[0]);
		if (is_truncated || tui->notes.count > 1)
			snprintf(more, sizeof(more), "%s ?: more", is_truncated ? "..." : "");
		screen_put(tui, line, COLS - (int)strlen(more), LOOK_WARNING, more);
	}
}

static int hint_width(const struct key_binding *binding)
{
	return (int)(strlen(binding->name) + 1 + strlen(binding->hint) + 2);
}

/* Help and quit are always there; the others, as far as they fit. */
static bool is_essential(const struct key_binding *binding)
{
	return binding->key == '?' || binding->key == 'q';
}

static void draw_keys(const struct tui *tui, const struct browser *browser, int line)
{
	int column = 0, spare = COLS + 1;

	for (const struct key_binding *binding = key_bindings; binding->key; binding++)
		spare -= is_essential(binding) ? hint_width(binding) : 0;
	for (const struct key_binding *binding = key_bindings; binding->key; binding++) {
		if (!browser_hints(browser, binding))
			continue;
		if (!is_essential(binding) && (spare -= hint_width(binding)) < 0)
			continue;
		column = screen_put(tui, line, column, LOOK_KEY, binding->name);
		column = screen_put(tui, line, column + 1, LOOK_PLAIN, binding->hint) + 2;
	}
}

void draw_footer(const struct tui *tui, struct browser *browser)
{
	draw_notice(tui, browser, LINES - 2);
	if (tui->mode == TUI_FILTERING)
		screen_put(tui, LINES - 1, 0, LOOK_PLAIN, "Enter keeps it, Esc clears it");
	else if (tui->mode == TUI_SEEKING)
		screen_put(tui, LINES - 1, 0, LOOK_PLAIN,
			   "Such as 90, 5m, 02:13 or 2030-01-31 02:13");
	else
		draw_keys(tui, browser, LINES - 1);
}
