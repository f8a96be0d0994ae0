/* numatop without a command, and numatop replay: the screen, the classic dump, or both. */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/sink.h"
#include "base/util.h"
#include "output/dump.h"
#include "run.h"
#include "tui/keyboard.h"
#include <string.h>
#include <unistd.h>

#define FIRST_SCREEN_NS (150 * NS_PER_MS)
#define FIRST_DUMP_NS NS_PER_S
/* Long enough for the usual case, so that rows do not appear and then change. */
#define DETAIL_TIMEOUT_NS (20 * NS_PER_MS)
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
	bool awaits_frame; /* a key has moved the replay, and the next is meant for where it leads
			    */
	bool dump_is_waiting; /* for names or ranges, while the screen goes on */
};

static int dump_lines(const struct watcher *watcher)
{
	long lines = strtol(getenv("LINES") ?: "", NULL, 10);

	if (lines > 0)
		return (int)MIN(lines, INT32_MAX);
	return watcher->tui ? tui_lines(watcher->tui) : DEFAULT_SCREEN_LINES;
}

static int write_dump(struct watcher *watcher, struct error *err)
{
	struct page_request request = browser_classic_request(&watcher->browser);
	struct page page;
	int rc = page_build(&page, watcher->latest, &request);

	watcher->dump_is_waiting = false;
	if (!rc)
		dump_write_page(watcher->dump.file, &page, dump_lines(watcher));
	page_free(&page);
	return rc == -ENOMEM ? error_no_memory(err) : sink_flush(&watcher->dump, err);
}

/* Before the window or the frame changes. */
static int catch_up_dump(struct watcher *watcher, struct error *err)
{
	if (!watcher->dump_is_waiting || !watcher->latest)
		return 0;
	if ((watcher->tui ? run_answer(&watcher->run, watcher->latest->frame, 0)
			  : run_answer_fully(&watcher->run, watcher->latest->frame)) < 0)
		return error_no_memory(err);
	return write_dump(watcher, err);
}

static int dump_page(struct watcher *watcher, struct error *err)
{
	struct page_request request = browser_classic_request(&watcher->browser);
	int rc;

	watcher->latest_is_dumped = true;
	if (!watcher->dump.file)
		return 0;
	rc = page_ask(&request, watcher->latest, watcher->run.source)
		     ?: run_answer(&watcher->run, watcher->latest->frame, 0);
	if (rc < 0)
		return error_no_memory(err);
	watcher->dump_is_waiting =
		rc == SOURCE_PENDING && windows[request.window].needs & SAMPLE_NEEDS;
	return watcher->dump_is_waiting ? 0 : write_dump(watcher, err);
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
	bool waits =
		filters || windows[browser_place(&watcher->browser)->window].needs & SAMPLE_NEEDS;
	int rc;

	if (!watcher->browser.is_paused || !watcher->tui)
		show_latest(watcher);
	if (filters)
		run_ask_commands(&watcher->run, watcher->shown, true);
	rc = browser_ask(&watcher->browser, watcher->shown, watcher->run.source);
	if (!rc &&
	    run_answer(&watcher->run, watcher->shown->frame, waits ? DETAIL_TIMEOUT_NS : 0) < 0)
		rc = -ENOMEM;
	/* Showing it may lead home, where nothing is sampled. */
	rc = rc ?: browser_show(&watcher->browser, watcher->shown) ?: browser_ask(&watcher->browser, watcher->shown, watcher->run.source);
	return rc ? error_no_memory(err) : 0;
}

static int draw(struct watcher *watcher, struct error *err)
{
	return watcher->tui && tui_draw(watcher->tui, &watcher->browser, watcher->run.source) < 0
		       ? error_no_memory(err)
		       : 0;
}

/* False if the input is not for a player. */
static bool steer_replay(struct source *source, struct tui_input input)
{
	if (input.effect == EFFECT_PLAY_OR_PAUSE)
		source_play(source, !source_timeline(source)->is_playing);
	else if (input.effect == EFFECT_STEP_BACK || input.effect == EFFECT_STEP_ON)
		source_step(source, input.effect == EFFECT_STEP_ON ? 1 : -1);
	else if (input.effect == EFFECT_SEEK)
		source_seek(source, input.moment);
	else
		return false;
	return true;
}

static int take_key(struct watcher *watcher, struct tui_input input, struct error *err)
{
	int rc = catch_up_dump(watcher, err);
	enum browser_effect effect =
		input.key ? browser_key(&watcher->browser, input.key) : input.effect;

	if (!rc && watcher->dump.file) {
		dump_write_key(watcher->dump.file, input.key);
		rc = sink_flush(&watcher->dump, err);
	}
	input.effect = effect;
	watcher->awaits_frame = steer_replay(watcher->run.source, input);
	if (watcher->awaits_frame)
		return rc;
	if (effect == EFFECT_QUIT)
		run_quit(&watcher->run);
	else if (effect == EFFECT_REFRESH)
		source_hurry(watcher->run.source);
	else if ((effect == EFFECT_HELP || effect == EFFECT_FILTER || effect == EFFECT_ASK_TIME) &&
		 watcher->tui)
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
	     i++) {
		rc = take_key(watcher, input, err);
		if (watcher->awaits_frame)
			break;
	}
	return rc;
}

static int take_frame(struct watcher *watcher, struct frame *frame, struct error *err)
{
	struct model *model = model_build(frame);
	bool is_first = !watcher->latest;
	int rc = model ? catch_up_dump(watcher, err) : error_no_memory(err);

	if (rc < 0) {
		model_free(model);
		return rc;
	}
	if (watcher->latest != watcher->shown)
		model_free(watcher->latest);
	watcher->latest = model;
	watcher->latest_is_dumped = false;
	if (watcher->options->scope.filter) {
		run_ask_commands(&watcher->run, model, true);
		rc = run_answer(&watcher->run, frame, 10 * DETAIL_TIMEOUT_NS);
	}
	rc = rc < 0 ? error_no_memory(err) : update_page(watcher, err);
	/* Keys that were waiting choose the first window to be dumped. */
	if (!rc && is_first && watcher->options->input_path && !watcher->tui)
		keyboard_wait(&watcher->keyboard);
	if (!rc && is_first)
		rc = take_input(watcher, err);
	return rc ?: watcher->latest_is_dumped ? 0 : dump_page(watcher, err);
}

static int take_details(struct watcher *watcher, struct error *err)
{
	int rc = 0;

	if (watcher->dump_is_waiting &&
	    run_answer(&watcher->run, watcher->latest->frame, 0) != SOURCE_PENDING)
		rc = catch_up_dump(watcher, err);
	if (rc < 0 || !watcher->shown || !watcher->tui)
		return rc;
	/* Rows point into the frame, so thousands of them need not be listed and sorted again. */
	if (!browser_rows_need_details(&watcher->browser) && !watcher->options->scope.filter)
		return run_answer(&watcher->run, watcher->shown->frame, 0) < 0
			       ? error_no_memory(err)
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

static int start_live(struct watcher *watcher, struct error *err)
{
	uint64_t interval_ns = watcher->options->interval_ns ?: DEFAULT_INTERVAL_NS;

	return run_start(
		&watcher->run,
		(struct live_options){
			.request.needs = NEED_IDLE_TASKS,
			.interval_ns = interval_ns,
			.first_interval_ns =
				MIN(interval_ns, watcher->tui ? FIRST_SCREEN_NS : FIRST_DUMP_NS) },
		err);
}

static int start_replay(struct watcher *watcher, struct error *err)
{
	const struct options *options = watcher->options;
	int rc = draw(watcher, err)
			 ?: run_start_file(&watcher->run,
					   (struct file_options){
						   .is_played = watcher->tui,
						   .interval_ns = options->interval_ns
									  ?: DEFAULT_INTERVAL_NS,
						   .needs = SAMPLE_NEEDS },
					   err);

	if (rc < 0)
		return rc;
	watcher->browser.timeline = source_timeline(watcher->run.source);
	if (!strcmp(options->input_path, "-"))
		keyboard_replace(&watcher->keyboard, watcher->tui);
	return 0;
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
	if (rc < 0 || !options->input_path)
		return rc ?: start_live(watcher, err);
	return start_replay(watcher, err)
		       ?: dump_path ? sink_open(&watcher->dump, dump_path, err)
				    : 0;
}

static int watch_frames(struct watcher *watcher, struct error *err)
{
	int output_fd = watcher->tui ? STDOUT_FILENO : watcher->dump.fd, rc = 0;

	while (!rc && !(rc = draw(watcher, err))) {
		bool takes_keys = watcher->shown && !watcher->keyboard.has_ended;
		struct frame *frame = NULL;
		int event = run_wait(&watcher->run, takes_keys ? STDIN_FILENO : NO_FD, output_fd,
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
	run_close(&watcher.run);
	browser_free(&watcher.browser);
	show_latest(&watcher);
	model_free(watcher.latest);
	return rc;
}
