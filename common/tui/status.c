/* The top line of the screen. */
#include "screen.h"

#include "base/clock.h"
#include "base/util.h"
#include "view/view.h"
#include <string.h>

enum {
	GAP = 2,
	PART_SIZE = 96
};

enum part {
	STATE,
	HOST,
	MACHINE,
	METHOD,
	COST,
	LOST,
	PARTS
};

static bool is_paused(const struct browser *browser)
{
	return browser->timeline ? !browser->timeline->is_playing : browser->is_paused;
}

static void write_parts(char parts[PARTS][PART_SIZE], const struct browser *browser)
{
	const struct frame *frame = browser->model->frame;
	const char *state = browser->timeline ? "REPLAY" : "LIVE";
	char clock[TIME_TEXT_SIZE], method[64];

	format_local_time(clock, browser->timeline ? " %F %T" : " %T", frame->end_unix_ns);
	snprintf(parts[HOST], PART_SIZE, "%.*s", (int)strcspn(frame->host, "."), frame->host);
	snprintf(parts[STATE], PART_SIZE, "%s%s", is_paused(browser) ? "PAUSED" : state, clock);
	snprintf(parts[MACHINE], PART_SIZE, "%s, %zu node%s", frame->cpu_title, frame->nodes.count,
		 frame->nodes.count == 1 ? "" : "s");
	frame_describe_method(frame, method, sizeof(method));
	memcpy(parts[METHOD], method, sizeof(method));
	if (frame_has_estimates(frame) && !frame->task_counters)
		snprintf(parts[METHOD], PART_SIZE, "estimated%s", strchrnul(method, ','));
	*parts[COST] = '\0';
	if (frame->access != ACCESS_SAMPLES)
		snprintf(parts[COST], PART_SIZE, "own CPU %.1f%%", frame_self_cpu_percent(frame));
	snprintf(parts[LOST], PART_SIZE, "lost %llu", (unsigned long long)frame_losses(frame));
}

/* Empties the parts that there is no room for. A loss outlasts the rest. */
static void fit_parts(char parts[PARTS][PART_SIZE], int room, bool has_loss)
{
	static const enum part orders[][PARTS] = { { STATE, METHOD, MACHINE, HOST, COST, LOST },
						   { STATE, LOST, METHOD, MACHINE, HOST, COST } };
	const enum part *by_worth = orders[has_loss];

	for (size_t i = 0; i < PARTS; i++) {
		char *part = parts[by_worth[i]];

		if (!*part)
			continue;
		if (GAP + (int)strlen(part) > room && by_worth[i] == METHOD)
			part[strcspn(part, ",")] = '\0';
		if (GAP + (int)strlen(part) > room)
			*part = '\0';
		else
			room -= GAP + (int)strlen(part);
	}
}

void draw_status(const struct tui *tui, const struct browser *browser)
{
	const struct frame *frame = browser->model->frame;
	int column = screen_put(tui, 0, 0, LOOK_STRONG, "numatop");
	char parts[PARTS][PART_SIZE];

	write_parts(parts, browser);
	fit_parts(parts, COLS - column, frame->lost);
	for (int part = 0; part < PARTS; part++) {
		bool stands_out =
			(part == LOST && frame->lost) || (part == STATE && is_paused(browser));

		if (*parts[part])
			column = screen_put(tui, 0, column + GAP,
					    stands_out ? LOOK_ALARM : LOOK_PLAIN, parts[part]);
	}
}
