/* numatop without a command, and numatop replay: the screen, the classic dump, or both. */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/sink.h"
#include "base/util.h"
#include "lookups.h"
#include "output/dump.h"
#include "session/player.h"
#include "tui/keyboard.h"
#include <string.h>
#include <unistd.h>

#define FIRST_SCREEN_NS (150 * NS_PER_MS)
#define FIRST_DUMP_NS NS_PER_S
/* Long enough for the usual case, so that rows do not appear and then change. */
#define WINDOW_TIMEOUT_NS (20 * NS_PER_MS)
/* Likewise, so that the rows are listed only once. */
#define AHEAD_TIMEOUT_NS (5 * NS_PER_MS)
/* A replay's file is read for its timeline between keys, and the progress is drawn now and then. */
#define SCAN_SLICE_NS (10 * NS_PER_MS)
#define SCAN_DRAW_NS (200 * NS_PER_MS)
enum {
	FIRST_SCAN_FRAMES = 8,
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
	struct model *shown, *newer; /* the latter only while the screen is paused */
	bool latest_is_dumped;
	bool dump_is_waiting; /* for names or pages, while the screen goes on */
	bool awaits_frame;    /* a key has moved the replay, and the next is for where it leads */
	bool is_drawn;	      /* nothing has happened since that the screen would show */
	uint64_t scan_drawn_ns;
};

static int dump_lines(const struct watcher *watcher)
{
	long lines = strtol(getenv("LINES") ?: "", NULL, 10);

	if (lines > 0)
		return (int)MIN(lines, INT32_MAX);
	return watcher->tui ? tui_lines(watcher->tui) : DEFAULT_SCREEN_LINES;
}

static struct model *latest(const struct watcher *watcher)
{
	return watcher->newer ?: watcher->shown;
}

static int write_dump(struct watcher *watcher, struct error *err)
{
	struct page_request request = browser_classic_request(&watcher->browser);
	struct page page;

	watcher->dump_is_waiting = false;
	if (page_build(&page, latest(watcher), &request))
		dump_write_page(watcher->dump.file, &page, dump_lines(watcher));
	page_free(&page);
	return sink_flush(&watcher->dump, err);
}

/* If the browser shows @model, it lets go of the frame meanwhile. */
static void take_results(struct watcher *watcher, struct model *model)
{
	bool is_shown = model == watcher->browser.model;

	if (!session_has_results(watcher->run.session, model->frame))
		return;
	watcher->is_drawn = false;
	if (is_shown)
		browser_hide(&watcher->browser);
	lookups_take_results(&watcher->run, model);
	if (is_shown)
		browser_show(&watcher->browser, model);
}

/* Before the window or the frame changes. */
static int catch_up_dump(struct watcher *watcher, struct error *err)
{
	if (!watcher->dump_is_waiting)
		return 0;
	if (!watcher->tui)
		lookups_await_names(&watcher->run, latest(watcher));
	take_results(watcher, latest(watcher));
	return write_dump(watcher, err);
}

static int dump_page(struct watcher *watcher, struct error *err)
{
	struct page_request request = browser_classic_request(&watcher->browser);

	watcher->latest_is_dumped = true;
	if (!watcher->dump.file)
		return 0;
	if (windows[request.window].needs & SAMPLE_NEEDS) {
		page_add_lookups(&request, latest(watcher), &watcher->run.request);
		watcher->dump_is_waiting = !lookups_start(&watcher->run, latest(watcher), 0);
		if (watcher->dump_is_waiting)
			return 0;
		take_results(watcher, latest(watcher));
	}
	return write_dump(watcher, err);
}

/* Starts what the window needs, and waits briefly where its rows depend on the results. */
static void look_up_window(struct watcher *watcher, bool is_new_frame)
{
	struct browser *browser = &watcher->browser;
	struct request *request = &watcher->run.request;
	uint64_t timeout_ns = 0;

	browser_request(browser, watcher->shown, request);
	if (*browser_filter(browser) ||
	    windows[browser_place(browser)->window].needs & SAMPLE_NEEDS)
		timeout_ns = WINDOW_TIMEOUT_NS;
	else if (is_new_frame && watcher->tui &&
		 browser_request_ahead(browser, watcher->shown, tui_columns(watcher->tui), request))
		timeout_ns = AHEAD_TIMEOUT_NS;
	lookups_start(&watcher->run, watcher->shown, timeout_ns);
}

/* Brings the browser's page up to date with the frames, the keys and the lookups. */
static void update_page(struct watcher *watcher)
{
	struct browser *browser = &watcher->browser;
	bool is_new_frame = watcher->newer && (!browser->is_paused || !watcher->tui);
	int depth = browser->depth;

	browser_hide(browser);
	if (is_new_frame) {
		if (watcher->shown && watcher->tui)
			browser_remember(browser, watcher->shown);
		run_drop_model(&watcher->run, watcher->shown);
		watcher->shown = watcher->newer;
		watcher->newer = NULL;
	}
	look_up_window(watcher, is_new_frame);
	lookups_take_results(&watcher->run, watcher->shown);
	browser_show(browser, watcher->shown);
	/* Showing it may lead home, where nothing is sampled. */
	if (browser->depth != depth)
		look_up_window(watcher, false);
}

/* Only drawing decides which rows and columns are in view. */
static void draw(struct watcher *watcher)
{
	if (!watcher->tui)
		return;
	if (!watcher->is_drawn)
		tui_draw(watcher->tui, &watcher->browser);
	watcher->is_drawn = true;
	if (!watcher->shown)
		return;
	browser_request_rows(&watcher->browser, tui_columns(watcher->tui), &watcher->run.request);
	lookups_start(&watcher->run, watcher->shown, 0);
}

static void scan_replay(struct watcher *watcher, int min_frames)
{
	struct browser *browser = &watcher->browser;
	uint64_t start_ns = monotonic_ns();

	while (!browser->summary.is_whole &&
	       (min_frames-- > 0 || monotonic_ns() < start_ns + SCAN_SLICE_NS)) {
		const struct frame *frame = player_scan(session_player(watcher->run.session));
		struct model *model = frame ? model_build(frame) : NULL;

		if (model)
			replay_summary_add(&browser->summary, browser->timeline, model,
					   browser->scope);
		browser->summary.is_whole = !model;
		model_free(model);
	}
	watcher->run.has_chores = !browser->summary.is_whole;
	if (watcher->run.has_chores && start_ns < watcher->scan_drawn_ns + SCAN_DRAW_NS)
		return;
	watcher->scan_drawn_ns = start_ns;
	watcher->is_drawn = false;
}

/* False if the input does not move a replay. */
static bool steer_replay(struct watcher *watcher, struct tui_input input)
{
	struct player *player = session_player(watcher->run.session);

	if (input.effect == EFFECT_NEXT_FINDING &&
	    browser_find_finding(&watcher->browser, &input.moment)) {
		player_play(player, false);
		input.effect = EFFECT_SEEK;
	}
	if (input.effect == EFFECT_PLAY_OR_PAUSE)
		player_play(player, !player_timeline(player)->is_playing);
	else if (input.effect == EFFECT_STEP_BACK || input.effect == EFFECT_STEP_ON)
		player_step(player, input.effect == EFFECT_STEP_ON ? 1 : -1);
	else if (input.effect == EFFECT_SEEK)
		player_seek(player, input.moment);
	else
		return false;
	return true;
}

static int take_key(struct watcher *watcher, struct tui_input input, struct error *err)
{
	int rc = catch_up_dump(watcher, err);
	enum browser_effect effect =
		input.key ? browser_key(&watcher->browser, input.key) : input.effect;

	if (!rc && watcher->dump.file && key_is_classic(input.key)) {
		dump_write_key(watcher->dump.file, input.key);
		rc = sink_flush(&watcher->dump, err);
	}
	input.effect = effect;
	watcher->awaits_frame = steer_replay(watcher, input);
	if (watcher->awaits_frame)
		return rc;
	if (effect == EFFECT_QUIT)
		run_quit(&watcher->run);
	else if (effect == EFFECT_REFRESH)
		session_hurry(watcher->run.session);
	else if ((effect == EFFECT_HELP || effect == EFFECT_FILTER ||
		  effect == EFFECT_PROMPT_TIME) &&
		 watcher->tui)
		tui_begin(watcher->tui, effect);
	else if (effect != EFFECT_NONE)
		update_page(watcher);
	return !rc && effect == EFFECT_NEW_PAGE ? dump_page(watcher, err) : rc;
}

static int take_input(struct watcher *watcher, struct error *err)
{
	struct tui_input input;
	int rc = 0;

	/* In turns, so that endless input cannot keep frames and signals out. */
	for (int i = 0; !rc && i < KEYS_PER_TURN && !watcher->run.is_finishing &&
			keyboard_read(&watcher->keyboard, watcher->tui, &watcher->browser, &input);
	     i++) {
		rc = take_key(watcher, input, err);
		if (watcher->awaits_frame)
			break;
	}
	return rc;
}

static int take_frame(struct watcher *watcher, const struct frame *frame, struct error *err)
{
	bool is_first = !watcher->shown;
	int rc = catch_up_dump(watcher, err);

	if (rc < 0)
		return rc;
	run_drop_model(&watcher->run, watcher->newer);
	watcher->newer = model_build(frame);
	watcher->latest_is_dumped = false;
	lookups_for_scope(&watcher->run, watcher->newer, true);
	update_page(watcher);
	/* Keys that were waiting choose the first window to be dumped. */
	if (is_first && watcher->options->input_path && !watcher->tui)
		keyboard_wait(&watcher->keyboard);
	if (is_first)
		rc = take_input(watcher, err);
	return rc || watcher->latest_is_dumped ? rc : dump_page(watcher, err);
}

static int take_event(struct watcher *watcher, enum run_event event, const struct frame *frame,
		      struct error *err)
{
	if (event == RUN_IDLE) {
		scan_replay(watcher, 1);
		return 0;
	}
	/* Results that were waited for still announce themselves. A replay's timeline may move. */
	if (event != RUN_RESULTS || watcher->options->input_path)
		watcher->is_drawn = false;
	if (event == RUN_FRAME)
		return take_frame(watcher, frame, err);
	if (event == RUN_INPUT)
		return take_input(watcher, err);
	if (event == RUN_RESIZE && watcher->tui)
		tui_resize(watcher->tui);
	if (watcher->tui && watcher->shown)
		take_results(watcher, watcher->shown);
	if (watcher->dump_is_waiting && session_wait(watcher->run.session, 0))
		return catch_up_dump(watcher, err);
	return 0;
}

static int start_live(struct watcher *watcher, struct error *err)
{
	uint64_t interval_ns = watcher->options->interval_ns ?: DEFAULT_INTERVAL_NS;

	return run_start(
		&watcher->run,
		(struct live_options){
			.request.needs = NEED_IDLE_TASKS,
			.interval_ns = interval_ns,
			.hastens_first_frame = watcher->tui,
			.first_interval_ns =
				MIN(interval_ns, watcher->tui ? FIRST_SCREEN_NS : FIRST_DUMP_NS) },
		err);
}

static int start_replay(struct watcher *watcher, struct error *err)
{
	const struct options *options = watcher->options;
	struct file_options file = { .is_played = watcher->tui,
				     .interval_ns = options->interval_ns ?: DEFAULT_INTERVAL_NS,
				     .needs = SAMPLE_NEEDS };
	int rc;

	draw(watcher);
	rc = run_start_file(&watcher->run, file, err);
	if (rc < 0)
		return rc;
	watcher->browser.timeline = player_timeline(session_player(watcher->run.session));
	watcher->is_drawn = false;
	if (watcher->browser.timeline)
		scan_replay(watcher, FIRST_SCAN_FRAMES);
	if (!strcmp(options->input_path, "-"))
		keyboard_replace(&watcher->keyboard, watcher->tui);
	return options->dump_path ? sink_open(&watcher->dump, options->dump_path, err) : 0;
}

/* A bad input leaves the dump as it was. */
static int start(struct watcher *watcher, struct error *err)
{
	const struct options *options = watcher->options;
	const char *dump_path = options->dump_path;
	int rc = dump_path && !options->input_path ? sink_open(&watcher->dump, dump_path, err) : 0;

	rc = rc ?: run_prepare(&watcher->run, options, false, err);
	if (!rc && !(dump_path && !strcmp(dump_path, "-"))) {
		rc = tui_open(&watcher->tui, err);
		if (rc == -ENOTTY && dump_path)
			rc = 0;
	}
	if (rc < 0)
		return rc;
	watcher->browser.is_on_screen = watcher->tui;
	return options->input_path ? start_replay(watcher, err) : start_live(watcher, err);
}

static int watch_frames(struct watcher *watcher, struct error *err)
{
	int output_fd = watcher->tui ? STDOUT_FILENO : watcher->dump.fd, rc = 0;

	while (!rc) {
		bool takes_keys = watcher->shown && !watcher->keyboard.has_ended;
		const struct frame *frame;
		int event;

		draw(watcher);
		event = run_wait(&watcher->run, takes_keys ? STDIN_FILENO : NO_FD, output_fd,
				 &frame, err);
		if (event == RUN_END)
			return catch_up_dump(watcher, err);
		rc = event < 0 ? event : take_event(watcher, event, frame, err);
	}
	return rc;
}

int watch_main(const struct options *options, struct error *err)
{
	struct watcher watcher = { .options = options };
	int rc;

	browser_init(&watcher.browser, &options->scope);
	watcher.browser.group_by = options->group_by;
	rc = start(&watcher, err) ?: watch_frames(&watcher, err);
	tui_close(watcher.tui);
	rc = sink_close(&watcher.dump, rc, err);
	browser_free(&watcher.browser);
	model_free(watcher.shown);
	model_free(watcher.newer);
	run_close(&watcher.run);
	return rc;
}
