#include "screen.h"

#include "base/clock.h"
#include "session/player.h"
#include "session/session.h"
#include "tui/tui.h"
#include <curses.h>
#include <poll.h>
#include <unistd.h>
#include <wchar.h>

struct replay {
	struct session *session;
	struct model *model;
	struct browser browser;
};

/* The linker sends the product's calls here. */
int __wrap_isatty(int fd);
int __wrap_waddnstr(WINDOW *window, const char *text, int length);
int __real_waddnstr(WINDOW *window, const char *text, int length);
int __wrap_wmove(WINDOW *window, int line, int column);
int __real_wmove(WINDOW *window, int line, int column);
void __wrap_rescue_arm(void);
void __wrap_rescue_disarm(void);

static bool has_screen;

/* The keys are in a pipe, and libFuzzer discards what is drawn. */
int __wrap_isatty(int fd)
{
	return has_screen && (fd == STDIN_FILENO || fd == STDOUT_FILENO);
}

int __wrap_waddnstr(WINDOW *window, const char *text, int length)
{
	wchar_t wide[CELL_SIZE];
	size_t count = mbstowcs(wide, text, COUNT_OF(wide));

	REQUIRE(count != (size_t)-1 && wcswidth(wide, count) >= 0);
	REQUIRE(getcurx(window) + wcswidth(wide, count) <= COLS);
	return __real_waddnstr(window, text, length);
}

int __wrap_wmove(WINDOW *window, int line, int column)
{
	REQUIRE(line >= 0 && line < LINES && column >= 0 && column < COLS);
	return __real_wmove(window, line, column);
}

/* The sanitizers need the fatal signals for themselves. */
void __wrap_rescue_arm(void)
{
}

void __wrap_rescue_disarm(void)
{
}

/* Also those of the rows and columns that are out of view. */
static void format_cells(const struct table *table)
{
	char cell[CELL_SIZE];

	array_for_each(row, &table->rows) {
		for (const enum column_id *id = table->columns; *id; id++) {
			struct value value = columns[*id].get(row);

			value_format(cell, &value, columns[*id].unit, TEXT_PRINTABLE, 40);
		}
	}
}

static void show_next_frame(struct replay *replay)
{
	const struct frame *frame;
	struct error err;

	poll(&(struct pollfd){ session_fd(replay->session), POLLIN }, 1, -1);
	REQUIRE(session_next(replay->session, &frame, &err) != -ENOMEM);
	if (!frame)
		return;
	browser_hide(&replay->browser);
	if (replay->model) {
		const struct frame *old = replay->model->frame;

		browser_remember(&replay->browser, replay->model);
		model_free(replay->model);
		session_release(replay->session, old);
	}
	replay->model = model_build(frame);
	browser_show(&replay->browser, replay->model);
	format_cells(&replay->browser.page.table);
}

static void take_input(struct replay *replay, struct tui *tui, struct tui_input input)
{
	struct player *player = session_player(replay->session);
	enum browser_effect effect =
		input.key ? browser_key(&replay->browser, input.key) : input.effect;

	if (effect == EFFECT_NEXT_FINDING && browser_find_finding(&replay->browser, &input.moment))
		effect = EFFECT_SEEK;
	if (effect == EFFECT_STEP_BACK || effect == EFFECT_STEP_ON) {
		player_step(player, effect == EFFECT_STEP_ON ? 1 : -1);
		show_next_frame(replay);
	} else if (effect == EFFECT_SEEK) {
		player_seek(player, input.moment);
		show_next_frame(replay);
	} else if (effect == EFFECT_HELP || effect == EFFECT_FILTER ||
		   effect == EFFECT_PROMPT_TIME) {
		tui_begin(tui, effect);
	} else if (effect != EFFECT_NONE) {
		browser_hide(&replay->browser);
		browser_show(&replay->browser, replay->model);
	}
	if (effect == EFFECT_NEW_PAGE)
		format_cells(&replay->browser.page.table);
}

static void scan(struct replay *replay)
{
	struct browser *browser = &replay->browser;

	for (const struct frame *frame; (frame = player_scan(session_player(replay->session)));) {
		struct model *model = model_build(frame);

		replay_summary_add(&browser->summary, browser->timeline, model, browser->scope);
		model_free(model);
	}
	browser->summary.is_whole = true;
}

static void browse(struct replay *replay, int width, int height)
{
	struct tui_input input;
	struct error err;
	struct tui *tui;

	setenv("TERM", "xterm", 1);
	setenv("LC_ALL", "C.UTF-8", 1);
	has_screen = true;
	REQUIRE(!tui_open(&tui, &err));
	resize_term(height, width);
	for (tui_draw(tui, &replay->browser); tui_read(tui, &replay->browser, &input);
	     tui_draw(tui, &replay->browser))
		take_input(replay, tui, input);
	tui_close(tui);
	has_screen = false;
}

void fuzz_screen(const char *path, int width, int height, struct fuzz_input keys)
{
	struct file_options options = { path, .is_played = true, .interval_ns = NS_PER_S,
					.needs = SAMPLE_NEEDS };
	static const struct scope everything;
	struct replay replay = { 0 };
	struct error err;

	if (session_open_file(&replay.session, &options, &err) < 0)
		return;
	browser_init(&replay.browser, &everything);
	replay.browser.timeline = player_timeline(session_player(replay.session));
	replay.browser.is_on_screen = true;
	scan(&replay);
	show_next_frame(&replay);
	fuzz_type(keys);
	if (replay.model)
		browse(&replay, width, height);
	browser_free(&replay.browser);
	model_free(replay.model);
	session_close(replay.session);
}
