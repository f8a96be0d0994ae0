/* Keys from standard input: through curses if there is a screen, and else as plain bytes. */
#ifndef NUMATOP_TUI_KEYBOARD_H
#define NUMATOP_TUI_KEYBOARD_H
#include "tui/tui.h"

/* A zeroed one is ready. */
struct keyboard {
	bool has_ended;		 /* so standard input must no longer be polled */
	unsigned char lookahead; /* what followed an Esc without being part of a sequence */
};

/* Does not block. False when there is no more input for now. @tui may be NULL. */
bool keyboard_read(struct keyboard *keyboard, struct tui *tui, struct browser *browser,
		   struct tui_input *input);
/* Gives the other end of a pipe a moment to write its keys. */
void keyboard_wait(const struct keyboard *keyboard);
/* For when standard input was the data: takes keys from the terminal, if there is a screen. */
void keyboard_replace(struct keyboard *keyboard, bool has_screen);
#endif
