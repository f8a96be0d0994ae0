/* The browser's current place, as it is seen by its pages and its keys. */
#ifndef NUMATOP_TUI_PLACE_H
#define NUMATOP_TUI_PLACE_H
#include "tui/browser.h"

static inline struct place *here(struct browser *browser)
{
	return &browser->places[browser->depth];
}

static inline const struct window *window_of(const struct browser *browser)
{
	return &windows[browser_place(browser)->window];
}

static inline size_t line_count(const struct browser *browser)
{
	return browser->page.table.rows.count + browser->page.facts.count;
}

static inline bool lists_processes(const struct browser *browser)
{
	return window_of(browser)->command_columns;
}

/* Of the place that has this window's order and filter. The lists of processes share theirs. */
static inline int list_depth(const struct browser *browser)
{
	return lists_processes(browser) ? 0 : browser->depth;
}
#endif
