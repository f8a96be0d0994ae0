/* Where in its file a replay is, and where that has findings and remote traffic. */
#include "screen.h"

#include "base/clock.h"
#include "base/util.h"
#include <math.h>

/* A lower screen needs the line for its table. */
#define MIN_LINES_FOR_TRAFFIC 14

static int column_of(const struct tui *tui, const struct timeline *timeline, uint64_t ns)
{
	uint64_t length_ns = excess(timeline->end_ns, timeline->start_ns);

	return (int)share_of((uint64_t)tui->track_width,
			     MIN(excess(ns, timeline->start_ns), length_ns), length_ns);
}

static struct summary_slot summary_at(const struct tui *tui, const struct browser *browser,
				      int cell)
{
	uint64_t start_ns = browser->timeline->start_ns, cells = (uint64_t)tui->track_width;
	uint64_t length_ns = excess(browser->timeline->end_ns, start_ns);

	return replay_summary_of(&browser->summary,
				 start_ns + share_of(length_ns, (uint64_t)cell, cells),
				 start_ns + share_of(length_ns, (uint64_t)cell + 1, cells));
}

static void draw_track(const struct tui *tui, const struct browser *browser)
{
	const struct frame *frame = browser->model->frame;
	bool is_ascii = tui->style == TEXT_ASCII;
	int after = MAX(column_of(tui, browser->timeline, frame->end_ns), 1);
	int first = MIN(column_of(tui, browser->timeline, frame->end_ns - frame->interval_ns),
			after - 1);

	for (int i = 0; i < tui->track_width; i++) {
		struct summary_slot slot = summary_at(tui, browser, i);
		int column = tui->track_start + i;

		if (i >= first && i < after)
			screen_put(tui, TIMELINE_LINE, column, LOOK_KEY, is_ascii ? "#" : "\u2588");
		else if (slot.begins_finding)
			screen_put(tui, TIMELINE_LINE, column, LOOK_ALARM, "!");
		else if (slot.has_finding)
			screen_put(tui, TIMELINE_LINE, column, LOOK_ALARM,
				   is_ascii ? "=" : "\u2550");
		else
			screen_put(tui, TIMELINE_LINE, column, LOOK_PLAIN,
				   is_ascii ? "-" : "\u2500");
	}
}

/* Against the file's own peak. A blank is unknown, or not read yet. */
static void draw_traffic(const struct tui *tui, const struct browser *browser, int line)
{
	struct summary_slot all = replay_summary_of(&browser->summary, 0, UINT64_MAX);

	screen_put(tui, line, 0, LOOK_PLAIN, "remote");
	if (browser->summary.is_whole && !all.has_traffic)
		screen_put(tui, line, tui->track_start, LOOK_PLAIN, "traffic is not known");
	for (int i = 0; i < tui->track_width; i++) {
		struct summary_slot slot = summary_at(tui, browser, i);
		double share = all.traffic ? slot.traffic / all.traffic : 0;

		if (slot.has_traffic)
			screen_put(tui, line, tui->track_start + i, LOOK_BAR,
				   trend_mark(1 + (int)lround(share * (TREND_HEIGHTS - 1)),
					      tui->style));
	}
}

int draw_timeline(struct tui *tui, const struct browser *browser)
{
	const struct timeline *timeline = browser->timeline;
	char end[32];
	int width = snprintf(end, sizeof(end), "%.1f",
			     seconds_of(excess(timeline->end_ns, timeline->origin_ns)));

	tui->track_start = screen_printf(
		tui, TIMELINE_LINE, 0, LOOK_STRONG, "%*.1fs of %ss ", width,
		seconds_of(excess(browser->model->frame->end_ns, timeline->origin_ns)), end);
	tui->track_width = MAX(COLS - tui->track_start, 1);
	if (tui->track_start >= COLS)
		return 1;
	draw_track(tui, browser);
	if (LINES < MIN_LINES_FOR_TRAFFIC)
		return 1;
	draw_traffic(tui, browser, TIMELINE_LINE + 1);
	return 2;
}

bool timeline_moment_at(const struct tui *tui, const struct browser *browser, int column,
			struct moment *moment)
{
	const struct timeline *timeline = browser->timeline;
	int cell = column - tui->track_start;

	if (!timeline || cell < 0 || cell >= tui->track_width)
		return false;
	*moment =
		(struct moment){ MOMENT_ELAPSED,
				 timeline->start_ns - timeline->origin_ns +
					 share_of(timeline->end_ns - timeline->start_ns,
						  (uint64_t)cell, (uint64_t)tui->track_width - 1) };
	return true;
}

bool timeline_moment_typed(const struct tui *tui, const struct browser *browser,
			   struct moment *moment)
{
	const struct timeline *timeline = browser->timeline;
	const struct frame *frame = browser->model->frame;
	struct file_span span = { excess(frame->end_unix_ns,
					 excess(frame->end_ns, timeline->start_ns)),
				  excess(timeline->end_ns, timeline->start_ns) };

	if (!moment_parse(moment, tui->typed_time))
		return false;
	*moment = moment_resolve(*moment, span);
	return moment->kind != MOMENT_WALL || frame->end_unix_ns;
}
