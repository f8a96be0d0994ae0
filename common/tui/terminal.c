/* Taking the terminal over, giving it back, and putting text on it. */
#include "screen.h"

#include "rescue.h"
#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	ESCAPE_DELAY_MS = 25
};

static void choose_looks(struct tui *tui)
{
	static const struct {
		attr_t plain, coloured;
		short colour;
	} looks[LOOKS] = {
		[LOOK_PLAIN] = { A_NORMAL, A_NORMAL, -1 },
		[LOOK_STRONG] = { A_BOLD, A_BOLD, -1 },
		[LOOK_HEADER] = { A_BOLD | A_UNDERLINE, A_REVERSE, COLOR_CYAN },
		[LOOK_SELECTED] = { A_REVERSE, A_REVERSE, -1 },
		[LOOK_KEY] = { A_BOLD, A_BOLD, COLOR_CYAN },
		[LOOK_BAR] = { A_NORMAL, A_NORMAL, COLOR_GREEN },
		[LOOK_WARNING] = { A_NORMAL, A_NORMAL, COLOR_YELLOW },
		[LOOK_ALARM] = { A_BOLD, A_BOLD, COLOR_RED },
	};
	const char *no_color = getenv("NO_COLOR");
	bool has_colour = !(no_color && *no_color) && has_colors() && start_color() == OK &&
			  use_default_colors() == OK;

	for (int look = 0; look < LOOKS; look++) {
		tui->looks[look] = has_colour ? looks[look].coloured : looks[look].plain;
		if (has_colour && looks[look].colour >= 0 &&
		    init_pair((short)look, looks[look].colour, -1) == OK)
			tui->looks[look] |= (attr_t)COLOR_PAIR(look);
	}
}

static int start_curses(struct tui *tui, struct error *err)
{
	const char *type = getenv("TERM");

	if (!isatty(STDOUT_FILENO))
		return error_set(
			err, -ENOTTY,
			"standard output is not a terminal; use numatop report, or -d FILE");
	rescue_save_modes();
	/* The real size, whatever LINES says: that is for the dump. */
	use_env(FALSE);
	use_tioctl(TRUE);
	tui->terminal = type && *type ? newterm(type, stdout, stdin) : NULL;
	if (tui->terminal && tigetstr("cup"))
		return 0;
	return error_set(
		err, -ENOTTY,
		"TERM=%s names no terminal that can show a screen; set TERM, or use numatop report",
		type ?: "");
}

int tui_open(struct tui **out, struct error *err)
{
	struct tui *tui = ecalloc(1, sizeof(*tui));
	int rc;

	/* Only the character set: numbers look the same in every locale. */
	setlocale(LC_CTYPE, "");
	tui->style = strcmp(nl_langinfo(CODESET), "UTF-8") ? TEXT_ASCII : TEXT_PRINTABLE;
	rc = start_curses(tui, err);
	if (rc < 0) {
		tui_close(tui);
		return rc;
	}
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
	/* ncurses waits for the end of a mouse report, which a pipe may never give. */
	if (!isatty(STDIN_FILENO))
		keyok(KEY_MOUSE, FALSE);
	choose_looks(tui);
	rescue_arm();
	*out = tui;
	return 0;
}

void tui_close(struct tui *tui)
{
	if (!tui)
		return;
	if (tui->terminal) {
		endwin();
		delscreen(tui->terminal);
	}
	rescue_disarm();
	strings_free(&tui->notes);
	free(tui);
}

void tui_resize(struct tui *tui)
{
	struct winsize size;

	(void)tui;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
}

int tui_lines(const struct tui *tui)
{
	(void)tui;
	return LINES;
}

int screen_put(const struct tui *tui, int line, int column, enum look look, const char *untrusted)
{
	char clean[CELL_SIZE];
	int width = text_clean(clean, sizeof(clean), untrusted, tui->style, COLS - column);

	wattrset(stdscr, (int)tui->looks[look]);
	if (width)
		mvaddstr(line, column, clean);
	return column + width;
}

int screen_printf(const struct tui *tui, int line, int column, enum look look, const char *format,
		  ...)
{
	char text[CELL_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return screen_put(tui, line, column, look, text);
}

void screen_fill(const struct tui *tui, int line, enum look look)
{
	wattrset(stdscr, A_NORMAL);
	mvhline(line, 0, ' ' | tui->looks[look], COLS);
}
