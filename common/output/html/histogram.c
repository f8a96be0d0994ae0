/* The histogram view, as a chart for each of the processes with most samples. */
#include "html.h"

#include "base/util.h"
#include <math.h>

enum {
	PROCESSES_DRAWN = 6,
	MAX_TICKS = 7,
};

static const struct {
	enum column_id id;
	const char *class, *label;
} parts[] = {
	{ COLUMN_OTHER, "other", "cache or unknown" },
	{ COLUMN_LOCAL, "local", "local memory" },
	{ COLUMN_REMOTE, "remote", "another node" },
};

struct histogram {
	const struct row *row; /* any of its process */
	double loads, tallest;
};

struct histograms {
	ARRAY_FIELDS(struct histogram);
	int min_power, max_power; /* of two, which all the charts span so that they compare */
};

static void add_bucket(struct histograms *all, const struct row *row)
{
	struct histogram *found = NULL;
	double loads = 0;

	for (size_t i = all->count; !found && i-- > 0;)
		if (all->items[i].row->process == row->process)
			found = &all->items[i];
	found = found ?: array_push(all);
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		loads += html_number(parts[i].id, row);
	*found = (struct histogram){ row, found->loads + loads, fmax(found->tallest, loads) };
	all->min_power = MIN(all->min_power, ilogb(fmax(html_number(COLUMN_FROM_CYCLES, row), 1)));
	all->max_power =
		MAX(all->max_power, ilogb(fmax(html_number(COLUMN_TO_CYCLES, row), 1)) + 1);
}

static int compare_loads(const void *left, const void *right)
{
	const struct histogram *a = left, *b = right;

	return COMPARE(b->loads, a->loads) ?: COMPARE(a->row, b->row);
}

static double x_of(const struct histograms *all, double cycles)
{
	return 100 * (log2(fmax(cycles, 1)) - all->min_power) / (all->max_power - all->min_power);
}

static void write_bucket(FILE *out, const struct histograms *all, const struct row *row,
			 double tallest)
{
	double from = html_number(COLUMN_FROM_CYCLES, row), to = html_number(COLUMN_TO_CYCLES, row);
	double x = x_of(all, from), y = 100;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		double loads = html_number(parts[i].id, row), height;

		if (!loads)
			continue;
		height = fmax(100 * loads / tallest, 1);
		y -= height;
		fprintf(out, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" ", parts[i].class, x, y);
		fprintf(out, "width=\"%.1f\" height=\"%.1f\">",
			fmax(x_of(all, to + 1) - x - 0.2, 0.2), height);
		fprintf(out, "<title>%.0f to %.0f cycles, %s: %.0f loads</title></rect>\n", from,
			to, parts[i].label, loads);
	}
}

static void write_histogram(FILE *out, const struct histograms *all, const struct histogram *one,
			    const struct table *table)
{
	fputs("<figure><figcaption>", out);
	html_process(out, one->row);
	fputs("</figcaption>\n", out);
	html_plot_begin(out, "Sampled loads by latency");
	html_plot_level(out, 100, 0);
	html_plot_level(out, 0, one->tallest);
	for (int power = all->min_power; power <= all->max_power;
	     power += 1 + (all->max_power - all->min_power) / MAX_TICKS) {
		char text[32];

		snprintf(text, sizeof(text), "%.0f", exp2(power));
		html_plot_tick(out, x_of(all, exp2(power)), text);
	}
	html_plot_begin_shapes(out);
	array_for_each(row, &table->rows)
		if (row->process == one->row->process)
			write_bucket(out, all, row, one->tallest);
	html_plot_end(out);
	fputs("</figure>\n", out);
}

void html_histograms(FILE *out, const struct report *report, const struct table *table)
{
	struct histograms all = { .min_power = 64 };
	size_t count;

	array_for_each(row, &table->rows)
		add_bucket(&all, row);
	array_sort(&all, compare_loads);
	count = MIN(all.count, report->top ?: PROCESSES_DRAWN);
	fputs("<ul class=\"legend\">", out);
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		fprintf(out, "<li class=\"%s\">%s</li>", parts[i].class, parts[i].label);
	fputs("</ul>\n<div class=\"charts\">\n", out);
	for (size_t i = 0; i < count; i++)
		write_histogram(out, &all, &all.items[i], table);
	fputs("</div>\n", out);
	if (count < all.count)
		fprintf(out,
			"<p class=\"aside\">The %zu of %zu processes with most samples; "
			"--top sets how many.</p>\n",
			count, all.count);
	html_table_of_chart(out, report, table);
	array_free(&all);
}
