/* What the parts of the TUI share. */
#ifndef NUMATOP_TUI_SCREEN_H
#define NUMATOP_TUI_SCREEN_H
#include "tui/tui.h"
#include "view/layout.h"

#define NCURSES_NOMACROS
#include <curses.h>

enum {
	MIN_COLUMNS = 40,
	MIN_LINES = 10,
	TIMELINE_LINE = 1
};

enum look {
	LOOK_PLAIN,
	LOOK_STRONG,
	LOOK_HEADER,
	LOOK_SELECTED,
	LOOK_KEY,
	LOOK_BAR,
	LOOK_WARNING,
	LOOK_ALARM,
	LOOKS
};

enum tui_mode {
	TUI_BROWSING,
	TUI_HELP,
	TUI_FILTERING,
	TUI_SEEKING
};

struct tui {
	SCREEN *terminal;
	enum text_style style;
	attr_t looks[LOOKS];
	enum tui_mode mode;
	int help_top;
	struct strings notes;
	bool shows_page;
	/* Where the table was last drawn, for the mouse. */
	struct layout layout;
	int header_line;
	int track_start, track_width; /* of the timeline */
	char typed_time[FILTER_SIZE];
};

/* Writes text from @column on, cut at the edge, and returns the column after it. */
int screen_put(const struct tui *tui, int line, int column, enum look look, const char *untrusted);
int screen_printf(const struct tui *tui, int line, int column, enum look look, const char *format,
		  ...) __attribute__((format(printf, 5, 6)));
void screen_fill(const struct tui *tui, int line, enum look look);
/* Emphasis for a remote share; the number itself always says the same. */
enum look look_for_remote(struct figure percent);

void draw_status(const struct tui *tui, const struct browser *browser);
/* Returns the lines that it takes. */
int draw_timeline(struct tui *tui, const struct browser *browser);
/* These are false where there is no such time. */
bool timeline_moment_at(const struct tui *tui, const struct browser *browser, int column,
			struct moment *moment);
bool timeline_moment_typed(const struct tui *tui, const struct browser *browser,
			   struct moment *moment);
/* Draws up to @room lines from @line on, and returns how many. */
int draw_node_lines(const struct tui *tui, const struct browser *browser, int line, int room);
int draw_heat_map(const struct tui *tui, const struct table *table, int line, int room);
void draw_finding(const struct tui *tui, const struct finding *finding, int line, int end);
void draw_page(struct tui *tui, struct browser *browser, int line, int room);
void draw_footer(const struct tui *tui, struct browser *browser);
void draw_help(struct tui *tui, const struct browser *browser);
#endif
