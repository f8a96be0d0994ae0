/* numatop without a command: the screen, the classic dump, or both. */
#include "commands.h"

#include "base/clock.h"
#include "base/util.h"
#include "keyboard.h"
#include "output/dump.h"
#include "run.h"
#include "sink.h"
#include <unistd.h>

#define FIRST_SCREEN_NS (150 * NS_PER_MS)
#define FIRST_DUMP_NS NS_PER_S
/* Long enough for the usual case, so that rows do not appear and then change. */
#define DETAIL_PATIENCE_NS (20 * NS_PER_MS)
enum {
	DEFAULT_SCREEN_LINES = 24,
	KEYS_PER_TURN = 64
};

struct watcher {
	const struct options *options;
	struct run run;
	struct sink dump;
	struct tui *tui; /* NULL without a terminal */
	struct keyboard keyboard;
	struct browser browser;
	struct model *latest, *shown; /* the same, unless the screen is paused */
	bool latest_is_dumped;
};

static int dump_lines(const struct watcher *watcher)
{
	long lines = strtol(getenv("LINES") ?: "", NULL, 10);

	if (lines > 0)
		return (int)MIN(lines, INT32_MAX);
	return watcher->tui ? tui_lines(watcher->tui) : DEFAULT_SCREEN_LINES;
}

static int dump_page(struct watcher *watcher, struct error *err)
{
	struct page page;
	int rc;

	watcher->latest_is_dumped = true;
	if (!watcher->dump.file)
		return 0;
	rc = browser_classic_page(&watcher->browser, watcher->latest, &page);
	if (!rc)
		dump_write_page(watcher->dump.file, &page, dump_lines(watcher));
	page_free(&page);
	return rc == -ENOMEM ? error_no_memory(err) : sink_flush(&watcher->dump, err);
}

static void show_latest(struct watcher *watcher)
{
	if (watcher->shown != watcher->latest)
		model_free(watcher->shown);
	watcher->shown = watcher->latest;
}

/* Brings the browser's page up to date with the model, the keys and the details. */
static int update_page(struct watcher *watcher, struct error *err)
{
	bool filters = *browser_filter(&watcher->browser);
	int rc;

	if (!watcher->browser.is_paused || !watcher->tui)
		show_latest(watcher);
	if (filters)
		run_ask_commands(&watcher->run, watcher->shown, true);
	rc = run_answer(&watcher->run, watcher->shown->frame, filters ? DETAIL_PATIENCE_NS : 0)
		     ?: browser_show(&watcher->browser, watcher->shown);
	return rc ? error_no_memory(err) : 0;
}

static int draw(struct watcher *watcher, struct error *err)
{
	return watcher->tui && tui_draw(watcher->tui, &watcher->browser, watcher->run.source) < 0
		       ? error_no_memory(err)
		       : 0;
}

static int take_key(struct watcher *watcher, struct tui_input input, struct error *err)
{
	enum browser_effect effect =
		input.key ? browser_key(&watcher->browser, input.key) : input.effect;
	int rc = 0;

	if (watcher->dump.file) {
		dump_write_key(watcher->dump.file, input.key);
		rc = sink_flush(&watcher->dump, err);
	}
	if (effect == EFFECT_QUIT)
		run_finish(&watcher->run);
	else if (effect == EFFECT_REFRESH)
		source_hurry(watcher->run.source);
	else if ((effect == EFFECT_HELP || effect == EFFECT_FILTER) && watcher->tui)
		tui_begin(watcher->tui, effect);
	else if (effect != EFFECT_NONE)
		rc = rc ?: update_page(watcher, err);
	return rc ?: effect == EFFECT_NEW_PAGE ? dump_page(watcher, err) : 0;
}

static int take_input(struct watcher *watcher, struct error *err)
{
	struct tui_input input;
	int rc = 0;

	/* In turns, so that endless input cannot keep frames and signals out. */
	for (int i = 0; !rc && i < KEYS_PER_TURN && !watcher->run.is_finishing &&
			keyboard_read(&watcher->keyboard, watcher->tui, &watcher->browser, &input);
	     i++)
		rc = take_key(watcher, input, err);
	return rc;
}

static int take_frame(struct watcher *watcher, struct frame *frame, struct error *err)
{
	struct model *model = model_build(frame);
	bool is_first = !watcher->latest;
	int rc = 0;

	if (!model)
		return error_no_memory(err);
	if (watcher->latest != watcher->shown)
		model_free(watcher->latest);
	watcher->latest = model;
	watcher->latest_is_dumped = false;
	if (watcher->options->scope.filter) {
		run_ask_commands(&watcher->run, model, true);
		rc = run_answer(&watcher->run, frame, 10 * DETAIL_PATIENCE_NS);
	}
	rc = rc ? error_no_memory(err) : update_page(watcher, err);
	/* Keys that were waiting choose the first window to be dumped. */
	if (!rc && is_first)
		rc = take_input(watcher, err);
	return rc ?: watcher->latest_is_dumped ? 0 : dump_page(watcher, err);
}

static int take_details(struct watcher *watcher, struct error *err)
{
	if (!watcher->shown || !watcher->tui)
		return 0;
	/* Rows point into the frame, so thousands of them need not be listed and sorted again. */
	if (!browser_rows_need_details(&watcher->browser) && !watcher->options->scope.filter)
		return run_answer(&watcher->run, watcher->shown->frame, 0) ? error_no_memory(err)
									   : 0;
	return update_page(watcher, err);
}

static int take_event(struct watcher *watcher, enum run_event event, struct frame *frame,
		      struct error *err)
{
	if (event == RUN_FRAME)
		return take_frame(watcher, frame, err);
	if (event == RUN_INPUT)
		return take_input(watcher, err);
	if (event == RUN_RESIZE && watcher->tui)
		tui_resize(watcher->tui);
	return event == RUN_DETAILS ? take_details(watcher, err) : 0;
}

static int watch_frames(struct watcher *watcher, struct error *err)
{
	struct live_options live = { .needs = NEED_IDLE_TASKS,
				     .interval_ns =
					     watcher->options->interval_ns ?: DEFAULT_INTERVAL_NS };
	int output_fd = watcher->tui ? STDOUT_FILENO : watcher->dump.fd, rc;

	live.first_interval_ns =
		MIN(live.interval_ns, watcher->tui ? FIRST_SCREEN_NS : FIRST_DUMP_NS);
	rc = run_start(&watcher->run, live, err);
	while (!rc && !(rc = draw(watcher, err))) {
		bool takes_keys = watcher->shown && !watcher->keyboard.has_ended;
		struct frame *frame = NULL;
		int event = run_wait(&watcher->run, takes_keys ? STDIN_FILENO : NO_FD, output_fd,
				     &frame, err);

		if (event == RUN_END)
			break;
		rc = event < 0 ? event : take_event(watcher, event, frame, err);
	}
	return rc;
}

int watch_main(const struct options *options, struct error *err)
{
	struct watcher watcher = { .options = options };
	int rc = options->dump_path ? sink_open(&watcher.dump, options->dump_path, err) : 0;

	browser_init(&watcher.browser, &options->scope);
	rc = rc ?: run_prepare(&watcher.run, options, false, err);
	if (!rc && !watcher.dump.is_stdout) {
		rc = tui_open(&watcher.tui, err);
		if (rc == -ENOTTY && watcher.dump.file)
			rc = 0;
	}
	rc = rc ?: watch_frames(&watcher, err);
	tui_close(watcher.tui);
	rc = sink_close(&watcher.dump, rc, err);
	run_close(&watcher.run);
	browser_free(&watcher.browser);
	show_latest(&watcher);
	model_free(watcher.latest);
	return rc;
}
