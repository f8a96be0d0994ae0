/* A table that the page's script can sort. */
#include "html.h"

#include "base/util.h"

#define USUAL_ROWS 200

static bool is_shown(enum column_id id, const struct table *table)
{
	const struct column *column = &columns[id];

	if (column->unit == UNIT_BAR || column->unit == UNIT_TREND ||
	    !column_suits(id, table->rows.items[0].frame))
		return false;
	array_for_each(row, &table->rows)
		if (!column->is_optional || column->get(row).figure.state == FIGURE_KNOWN)
			return true;
	return false;
}

static void write_title(FILE *out, enum column_id id, const struct table *table)
{
	const struct column *column = &columns[id];
	const char *order = unit_sorts_ascending(column->unit) ? "ascending" : "descending";

	fprintf(out, "<th scope=\"col\" data-key=\"%s\" data-order=\"%s\"%s", column->key, order,
		unit_is_left_aligned(column->unit) ? " class=\"text\"" : "");
	if (id == table->sorted_by)
		fprintf(out, " aria-sort=\"%s\"", order);
	fputs("><button title=\"", out);
	html_text(out, column->help ?: "");
	fputs("\">", out);
	html_text(out, column->title);
	fputs("</button></th>", out);
}

/* A cell sorts by its data-n, or else by its text; an unknown one comes last. */
static void write_cell(FILE *out, enum column_id id, const struct row *row)
{
	enum unit unit = columns[id].unit;
	struct value value = columns[id].get(row);
	bool is_known = value_is_known(&value);

	fputs("<td", out);
	if (unit_is_left_aligned(unit))
		fputs(is_known ? " class=\"text\"" : " class=\"text unknown\"", out);
	else if (!is_known)
		fputs(" class=\"unknown\"", out);
	if (is_known && value.figure.is_unbounded)
		fputs(" data-n=\"Infinity\"", out);
	else if (is_known && (unit < UNIT_TEXT || unit == UNIT_SHARES))
		fprintf(out, " data-n=\"%.17g\"", value.figure.number);
	fputc('>', out);
	html_value(out, &value, unit);
	fputs("</td>", out);
}

void html_table(FILE *out, const struct report *report, const struct table *table)
{
	size_t count = MIN(table->rows.count, report->top ?: USUAL_ROWS), width = 0;
	enum column_id shown[COLUMN_COUNT];

	for (const enum column_id *id = table->columns; *id; id++)
		if (is_shown(*id, table))
			shown[width++] = *id;
	fputs("<div class=\"scroll\"><table class=\"sortable\">\n<thead><tr>", out);
	for (size_t i = 0; i < width; i++)
		write_title(out, shown[i], table);
	fputs("</tr></thead>\n<tbody>\n", out);
	for (size_t row = 0; row < count; row++) {
		fputs("<tr>", out);
		for (size_t i = 0; i < width; i++)
			write_cell(out, shown[i], &table->rows.items[row]);
		fputs("</tr>\n", out);
	}
	fputs("</tbody></table></div>\n", out);
	if (count < table->rows.count)
		fprintf(out,
			"<p class=\"aside\">The first %zu of %zu rows; --top sets how many.</p>\n",
			count, table->rows.count);
}
