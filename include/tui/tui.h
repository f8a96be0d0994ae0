/* The screen. It draws a browser and turns what the terminal sends into its keys. */
#ifndef NUMATOP_TUI_TUI_H
#define NUMATOP_TUI_TUI_H
#include "tui/browser.h"

struct tui;

/* A key for the browser, or else what the screen has done with the input itself. */
struct tui_input {
	int key; /* 0 for none */
	enum browser_effect effect;
	struct moment moment; /* for EFFECT_SEEK */
};

/* Takes over the terminal on stdout, and gives it back even after a crash or without memory. */
int tui_open(struct tui **out, struct error *err);
void tui_close(struct tui *tui); /* accepts NULL */
/* For a signal handler, when the run must end: curses could wait for ever to write or to read. */
void tui_stop_waiting(void);

/* The browser may have no model yet. */
void tui_draw(struct tui *tui, struct browser *browser);
/* The columns that were last drawn, which may be none. */
const enum column_id *tui_columns(const struct tui *tui);
/* Does not block. False when there is no more input for now. */
bool tui_read(struct tui *tui, struct browser *browser, struct tui_input *input);
/* For EFFECT_HELP, EFFECT_FILTER and EFFECT_PROMPT_TIME. */
void tui_begin(struct tui *tui, enum browser_effect effect);
void tui_resize(struct tui *tui);
int tui_lines(const struct tui *tui);
#endif
