/* Charts of remote share and bandwidth over the run, with its findings. */
#include "html.h"

#include "base/clock.h"
#include "base/util.h"
#include "time_axis.h"
#include <math.h>

enum {
	COLOURS = 8,
	PROCESSES_DRAWN = 6, /* beside those that have a finding */
	GRID_LINES = 4,
	/* A finding's number goes below those of findings that began so near it, in percent. */
	CROWDED = 6,
	MAX_STACKED = 8,
	LABEL_HEIGHT = 14,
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
	{ SERIES_PROCESS_REMOTE, "Remote share by process, %", NO_SHARE, UNIT_TENTHS, "%", 1 },
	{ SERIES_NODE_REMOTE, "Remote share by the node of the CPU, %", NO_SHARE, UNIT_TENTHS, "%",
	  1 },
	{ SERIES_SOCKET_RATE, "Memory bandwidth, read and written, GB/s",
	  "The memory controllers were not counted.", UNIT_RATE, " GB/s", 1e9 },
};

struct plot {
	const struct chart *chart;
	const struct series_set *set;
	const struct table *findings;
	ARRAY(const struct series *) lines;
	double ceiling;
};

static double ceiling_of(const struct plot *plot)
{
	double most = 0;

	if (plot->chart->unit != UNIT_RATE)
		return 100;
	array_for_each(line, &plot->lines)
		for (size_t step = 0; step < plot->set->step_count; step++)
			most = fmax(most, series_value(*line, step).figure.number);
	return GRID_LINES * round_up(fmax(most / GRID_LINES, 1e6));
}

static double x_of_finding(const struct plot *plot, struct finding_time time)
{
	return time_axis_x(plot->set, excess(time.ns, plot->set->origin_ns));
}

static void mark_findings(FILE *out, const struct plot *plot)
{
	const struct row *rows = plot->findings->rows.items;
	size_t count = plot->findings->rows.count;

	fputs("<g class=\"bands\">", out);
	for (size_t i = 0; i < count; i++) {
		double from = x_of_finding(plot, rows[i].finding->from);

		fprintf(out, "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>", from,
			fmax(x_of_finding(plot, rows[i].finding->to) - from, 0));
	}
	fputs("</g>\n", out);
	for (size_t i = 0; i < count; i++) {
		double x = x_of_finding(plot, rows[i].finding->from);
		int near = 0;

		for (size_t earlier = 0; earlier < i; earlier++)
			near += fabs(x_of_finding(plot, rows[earlier].finding->from) - x) < CROWDED;
		fprintf(out, "<g class=\"mark\"><line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>",
			x, x);
		if (near < MAX_STACKED)
			fprintf(out, "<text x=\"%.2f%%\" dx=\"2\" y=\"%d\">#%zu</text>", x,
				near * LABEL_HEIGHT - 4, i + 1);
		fputs("</g>\n", out);
	}
}

/* A figure holds for its whole step, so the line is a stair. An unknown one leaves a gap. */
static void write_line(FILE *out, const struct plot *plot, const struct series *series)
{
	double last_x = -1, last_y = 0;

	for (size_t i = 0; i < plot->set->step_count; i++) {
		struct series_step step = plot->set->steps[i];
		struct value value = series_value(series, i);
		double x = time_axis_x(plot->set, step.start_ns);
		double y = 100 * (1 - value.figure.number / plot->ceiling);
		char time[TIME_TEXT_SIZE];

		if (value.figure.state != FIGURE_KNOWN)
			continue;
		fprintf(out, "<path%s d=\"M%.2f %.1fV%.1fH%.2f\"><title>",
			value.figure.is_estimate ? " class=\"estimate\"" : "", x,
			x - last_x < 0.2 ? last_y : y, y, time_axis_x(plot->set, step.end_ns));
		html_text(out, series->label);
		time_axis_format(time, plot->set, step.start_ns);
		fprintf(out, ", from %s: ", time);
		html_value(out, &value, plot->chart->unit);
		fprintf(out, "%s</title></path>\n", plot->chart->suffix);
		last_x = time_axis_x(plot->set, step.end_ns);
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

static bool is_about(const struct finding *finding, const struct series *series)
{
	return series->kind == SERIES_PROCESS_REMOTE && finding->kind != FINDING_MACHINE &&
	       task_key_number(finding->subject.task) == series->key;
}

static void write_legend(FILE *out, const struct plot *plot)
{
	fputs("<ul class=\"legend\">", out);
	for (size_t i = 0; i < plot->lines.count; i++) {
		const struct series *series = plot->lines.items[i];

		fprintf(out, "<li class=\"c%zu\"><button data-line=\"%zu\" aria-pressed=\"false\">",
			i % COLOURS, i);
		html_text(out, series->label);
		fputs(has_estimates(plot, series) ? " ~" : "", out);
		array_for_each(row, &plot->findings->rows)
			if (is_about(row->finding, series))
				fprintf(out, " <b>#%td</b>", row - plot->findings->rows.items + 1);
		fputs(series->activity ? "</button></li>" : ", share unknown</button></li>", out);
	}
	fputs("</ul>\n", out);
}

static void write_figures(FILE *out, const struct plot *plot)
{
	fputs("<details><summary>The figures as a table</summary>\n<div class=\"scroll\" "
	      "tabindex=\"0\"><table class=\"data\"><thead><tr><th scope=\"col\">FROM</th>",
	      out);
	array_for_each(line, &plot->lines) {
		fputs("<th scope=\"col\">", out);
		html_text(out, (*line)->label);
		fputs("</th>", out);
	}
	fputs("</tr></thead><tbody>\n", out);
	for (size_t step = 0; step < plot->set->step_count; step++) {
		char time[TIME_TEXT_SIZE];

		time_axis_format(time, plot->set, plot->set->steps[step].start_ns);
		fprintf(out, "<tr><td>%s</td>", time);
		array_for_each(line, &plot->lines) {
			struct value value = series_value(*line, step);

			fputs("<td>", out);
			html_value(out, &value, plot->chart->unit);
			fputs("</td>", out);
		}
		fputs("</tr>\n", out);
	}
	fputs("</tbody></table></div></details>\n", out);
}

static void write_plot(FILE *out, const struct plot *plot)
{
	html_plot_begin(out, plot->chart->title);
	for (int i = 0; i <= GRID_LINES; i++)
		html_plot_level(out, 100 - 100.0 * i / GRID_LINES,
				plot->ceiling * i / GRID_LINES / plot->chart->scale);
	time_axis_write(out, plot->set);
	mark_findings(out, plot);
	html_plot_begin_shapes(out);
	for (size_t i = plot->lines.count; i-- > 0;) {
		fprintf(out, "<g class=\"line c%zu\" data-line=\"%zu\">\n", i % COLOURS, i);
		write_line(out, plot, plot->lines.items[i]);
		fputs("</g>\n", out);
	}
	html_plot_end(out);
	write_legend(out, plot);
	write_figures(out, plot);
}

static bool has_finding(const struct plot *plot, const struct series *series)
{
	array_for_each(row, &plot->findings->rows)
		if (is_about(row->finding, series))
			return true;
	return false;
}

static void write_chart(FILE *out, struct plot plot)
{
	size_t room = plot.chart->kind == SERIES_PROCESS_REMOTE ? PROCESSES_DRAWN : SIZE_MAX;

	array_for_each(series, plot.set)
		if (series->kind == plot.chart->kind && has_finding(&plot, series))
			array_append(&plot.lines, series);
	room += room == SIZE_MAX ? 0 : plot.lines.count;
	array_for_each(series, plot.set)
		if (series->kind == plot.chart->kind && series->activity &&
		    plot.lines.count < room && !has_finding(&plot, series))
			array_append(&plot.lines, series);
	fprintf(out, "<figure><figcaption>%s</figcaption>\n", plot.chart->title);
	plot.ceiling = ceiling_of(&plot);
	if (plot.lines.count)
		write_plot(out, &plot);
	else
		html_absence(out, plot.chart->absence);
	fputs("</figure>\n", out);
	array_free(&plot.lines);
}

void html_timelines(FILE *out, const struct report *report)
{
	static const struct table no_findings;
	const struct series_set *set = report->series;
	char zone[TIME_TEXT_SIZE];

	fputs("<div class=\"charts\">\n", out);
	for (size_t i = 0; i < COUNT_OF(charts); i++)
		write_chart(out,
			    (struct plot){ &charts[i], set,
					   html_table_named(report, "advice") ?: &no_findings });
	fputs("</div>\n<p class=\"aside\">", out);
	format_local_time(zone, "Times are in %Z, from %F.", set->origin_unix_ns);
	html_text(out, *zone ? zone : "Times count from the start.");
	if (set->joins)
		fprintf(out, " Each step is the mean of %llu intervals.", 1ULL << set->joins);
	fputs("</p>\n", out);
}
