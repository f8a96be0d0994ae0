/* Where in its file a replay is. */
#include "screen.h"

#include "base/clock.h"
#include "base/util.h"

static int column_of(const struct tui *tui, const struct timeline *timeline, uint64_t ns)
{
	uint64_t length_ns = excess(timeline->end_ns, timeline->start_ns);

	return (int)share_of((uint64_t)tui->track_width,
			     MIN(excess(ns, timeline->start_ns), length_ns), length_ns);
}

void draw_timeline(struct tui *tui, const struct browser *browser)
{
	const struct timeline *timeline = browser->timeline;
	const struct frame *frame = browser->model->frame;
	bool is_ascii = tui->style == TEXT_ASCII;
	char end[32];
	int width = snprintf(end, sizeof(end), "%.1f",
			     seconds_of(excess(timeline->end_ns, timeline->origin_ns)));
	int first, after;

	tui->track_start =
		screen_printf(tui, TIMELINE_LINE, 0, LOOK_STRONG, "%*.1fs of %ss ", width,
			      seconds_of(excess(frame->end_ns, timeline->origin_ns)), end);
	tui->track_width = MAX(COLS - tui->track_start, 1);
	after = MAX(column_of(tui, timeline, frame->end_ns), 1);
	first = MIN(column_of(tui, timeline, frame->end_ns - frame->interval_ns), after - 1);
	for (int i = 0; i < tui->track_width; i++)
		if (i >= first && i < after)
			screen_put(tui, TIMELINE_LINE, tui->track_start + i, LOOK_KEY,
				   is_ascii ? "#" : "\u2588");
		else
			screen_put(tui, TIMELINE_LINE, tui->track_start + i, LOOK_PLAIN,
				   is_ascii ? "-" : "\u2500");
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
	const struct frame *frame = browser->model->frame;
	uint64_t start_unix_ns =
		excess(frame->end_unix_ns, excess(frame->end_ns, browser->timeline->start_ns));

	return (moment_parse(moment, tui->typed_time) ||
		moment_parse_clock(moment, tui->typed_time, start_unix_ns)) &&
	       (moment->kind != MOMENT_WALL || frame->end_unix_ns);
}
