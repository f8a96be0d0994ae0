/* A table that the page's script can sort. */
#include "html.h"

#include "base/util.h"
#include "view/view.h"
#include <limits.h>
#include <string.h>

#define USUAL_ROWS 200
#define MAX_DISAGREEMENTS 10

struct shown {
	enum column_id ids[COLUMN_COUNT];
	size_t count;
};

static bool is_name(enum column_id id)
{
	return columns[id].priority == PRIORITY_ALWAYS && unit_is_text(columns[id].unit);
}

/* The column that names the rows goes first, where it stays in view. */
static void choose_columns(struct shown *shown, const struct table *table)
{
	size_t name = 0;
	enum column_id first;

	for (const enum column_id *id = table->columns; *id; id++)
		if (columns[*id].unit != UNIT_BAR && columns[*id].unit != UNIT_TREND &&
		    table_shows(table, *id) && (table_knows(table, *id) || is_name(*id)))
			shown->ids[shown->count++] = *id;
	while (name < shown->count && !is_name(shown->ids[name]))
		name++;
	if (name == shown->count)
		return;
	first = shown->ids[name];
	memmove(shown->ids + 1, shown->ids, name * sizeof(first));
	shown->ids[0] = first;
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
	html_text(out, column->help);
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
	char cell[CELL_SIZE];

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
	value_format(cell, &value, unit, TEXT_PRINTABLE, INT_MAX);
	html_name(out, cell, unit == UNIT_PATH && *cell == '/');
	fputs("</td>", out);
}

static void write_meanings(FILE *out, const struct shown *shown)
{
	fputs("<details class=\"meanings\"><summary>What the columns mean</summary><dl>", out);
	for (size_t i = 0; i < shown->count; i++) {
		fputs("<dt>", out);
		html_text(out, columns[shown->ids[i]].title);
		fputs("</dt><dd>", out);
		html_text(out, columns[shown->ids[i]].help);
		fputs(".</dd>\n", out);
	}
	fputs("</dl></details>\n", out);
}

void html_table(FILE *out, const struct report *report, const struct table *table)
{
	size_t count = MIN(table->rows.count, report->top ?: USUAL_ROWS);
	struct shown shown = { .count = 0 };

	choose_columns(&shown, table);
	fputs("<div class=\"scroll\" tabindex=\"0\"><table class=\"data sortable\">\n<thead><tr>",
	      out);
	for (size_t i = 0; i < shown.count; i++)
		write_title(out, shown.ids[i], table);
	fputs("</tr></thead>\n<tbody>\n", out);
	for (size_t row = 0; row < count; row++) {
		fputs("<tr>", out);
		for (size_t i = 0; i < shown.count; i++)
			write_cell(out, shown.ids[i], &table->rows.items[row]);
		fputs("</tr>\n", out);
	}
	fputs("</tbody></table></div>\n", out);
	if (count < table->rows.count)
		fprintf(out,
			"<p class=\"aside\">The first %zu of %zu rows; --top sets how many.</p>\n",
			count, table->rows.count);
	write_meanings(out, &shown);
}

void html_table_of_chart(FILE *out, const struct report *report, const struct table *table)
{
	fputs("<details><summary>The figures as a table</summary>\n", out);
	html_table(out, report, table);
	fputs("</details>\n", out);
}

void html_processes(FILE *out, const struct report *report, const struct table *table)
{
	size_t told = 0;

	html_table(out, report, table);
	array_for_each(row, &table->rows) {
		char *sentence = told < MAX_DISAGREEMENTS ? row_explain_disagreement(row) : NULL;

		if (!sentence)
			continue;
		fputs("<p class=\"disagreement\"><b>", out);
		html_process(out, row);
		fprintf(out, "</b>: %s</p>\n", sentence);
		free(sentence);
		told++;
	}
}
