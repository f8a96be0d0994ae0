/* Charts of remote share and bandwidth over the run. */
#include "html.h"

#include "base/clock.h"
#include "base/util.h"
#include <math.h>

enum {
	COLOURS = 8,
	PROCESSES_DRAWN = 6,
	GRID_LINES = 4,
	TIME_TICKS = 6,
	/* The plot's place in a picture of 560 by 210. */
	LEFT = 44,
	WIDTH = 496,
	TOP = 10,
	HEIGHT = 176,
};

struct chart {
	enum series_kind kind;
	const char *title, *absence;
	enum unit unit;
	const char *suffix;
	double scale; /* of the axis's numbers */
};

#define NO_SHARE                                                                                   \
	"No interval has a remote share. That takes counters, or enough samples in each "          \
	"--interval."

static const struct chart charts[] = {
	{ SERIES_PROCESS_REMOTE, "Remote share of the most active processes, %", NO_SHARE,
	  UNIT_TENTHS, "%", 1 },
	{ SERIES_NODE_REMOTE, "Remote share by the node of the CPU, %", NO_SHARE, UNIT_TENTHS, "%",
	  1 },
	{ SERIES_SOCKET_RATE, "Memory bandwidth, read and written, GB/s",
	  "The memory controllers were not counted.", UNIT_RATE, " GB/s", 1e9 },
};

struct plot {
	const struct chart *chart;
	const struct series_set *set;
	const struct series *first;
	size_t count;
	double seconds, ceiling;
};

/* 1, 2 or 5 times a power of ten. */
static double round_up(double least)
{
	double power = pow(10, floor(log10(least)));

	if (least <= power)
		return power;
	if (least <= 2 * power)
		return 2 * power;
	return least <= 5 * power ? 5 * power : 10 * power;
}

static double ceiling_of(const struct plot *plot)
{
	double most = 0;

	if (plot->chart->unit != UNIT_RATE)
		return 100;
	for (size_t i = 0; i < plot->count; i++)
		for (size_t step = 0; step < plot->set->step_count; step++)
			most = fmax(most, series_value(&plot->first[i], step).figure.number);
	return GRID_LINES * round_up(fmax(most / GRID_LINES, 1e6));
}

static double x_of(const struct plot *plot, double seconds)
{
	return LEFT + WIDTH * seconds / plot->seconds;
}

static double y_of(const struct plot *plot, double number)
{
	return TOP + HEIGHT * (1 - number / plot->ceiling);
}

static void write_axes(FILE *out, const struct plot *plot)
{
	double tick = round_up(plot->seconds / TIME_TICKS);

	for (int i = 0; i <= GRID_LINES; i++) {
		double number = plot->ceiling * i / GRID_LINES, y = y_of(plot, number);

		fprintf(out, "<path class=\"grid\" d=\"M%d %.1fh%d\"/>", LEFT, y, WIDTH);
		fprintf(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n", LEFT - 6,
			y + 4, number / plot->chart->scale);
	}
	for (int i = 0; i * tick <= plot->seconds; i++)
		fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g s</text>\n",
			x_of(plot, i * tick), TOP + HEIGHT + 18, i * tick);
}

/* A figure holds for its whole step, so the line is a stair. An unknown one leaves a gap. */
static void write_line(FILE *out, const struct plot *plot, const struct series *series)
{
	double last_x = -1, last_y = 0;

	for (size_t i = 0; i < plot->set->step_count; i++) {
		struct value value = series_value(series, i);
		double from = seconds_of(plot->set->steps[i].start_ns);
		double to = seconds_of(plot->set->steps[i].end_ns);
		double x = x_of(plot, from), y = y_of(plot, value.figure.number);

		if (value.figure.state != FIGURE_KNOWN)
			continue;
		fprintf(out, "<path%s d=\"M%.1f %.1fV%.1fH%.1f\"><title>",
			value.figure.is_estimate ? " class=\"estimate\"" : "", x,
			x - last_x < 1 ? last_y : y, y, x_of(plot, to));
		html_text(out, series->label);
		fprintf(out, ", %.1f to %.1f s: ", from, to);
		html_value(out, &value, plot->chart->unit);
		fprintf(out, "%s</title></path>\n", plot->chart->suffix);
		last_x = x_of(plot, to);
		last_y = y;
	}
}

static bool has_estimates(const struct plot *plot, const struct series *series)
{
	for (size_t step = 0; step < plot->set->step_count; step++)
		if (series_value(series, step).figure.is_estimate)
			return true;
	return false;
}

static void write_plot(FILE *out, const struct plot *plot)
{
	fprintf(out, "<svg viewBox=\"0 0 560 210\" role=\"img\" aria-label=\"%s\">\n",
		plot->chart->title);
	write_axes(out, plot);
	for (size_t i = plot->count; i-- > 0;) {
		fprintf(out, "<g class=\"line c%zu\">\n", i % COLOURS);
		write_line(out, plot, &plot->first[i]);
		fputs("</g>\n", out);
	}
	fputs("</svg><ul class=\"legend\">", out);
	for (size_t i = 0; i < plot->count; i++) {
		fprintf(out, "<li class=\"c%zu\">", i % COLOURS);
		html_text(out, plot->first[i].label);
		fputs(has_estimates(plot, &plot->first[i]) ? " ~</li>" : "</li>", out);
	}
	fputs("</ul>", out);
}

static void write_chart(FILE *out, const struct chart *chart, const struct series_set *set)
{
	struct plot plot = { chart, set };

	array_for_each(series, set)
		if (series->kind == chart->kind && !plot.count++)
			plot.first = series;
	if (chart->kind == SERIES_PROCESS_REMOTE)
		plot.count = MIN(plot.count, PROCESSES_DRAWN);
	fprintf(out, "<figure><figcaption>%s</figcaption>\n", chart->title);
	if (plot.count) {
		plot.seconds = seconds_of(set->steps[set->step_count - 1].end_ns ?: 1);
		plot.ceiling = ceiling_of(&plot);
		write_plot(out, &plot);
	} else {
		html_absence(out, chart->absence);
	}
	fputs("</figure>\n", out);
}

void html_timelines(FILE *out, const struct report *report)
{
	fputs("<div class=\"charts\">\n", out);
	for (size_t i = 0; i < COUNT_OF(charts); i++)
		write_chart(out, &charts[i], report->series);
	fputs("</div>\n", out);
	if (report->series->joins)
		fprintf(out, "<p class=\"aside\">Each step is the mean of %llu intervals.</p>\n",
			1ULL << report->series->joins);
}
