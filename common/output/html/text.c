/* Names and figures as text of the page. */
#include "html.h"

#include <limits.h>

/* A suggested command may hold a whole path, and is of no use if cut. */
#define MAX_TEXT_SIZE (2 * PATH_MAX)

void html_text(FILE *out, const char *untrusted)
{
	char clean[MAX_TEXT_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	for (const char *c = clean; *c; c++) {
		if (*c == '<' || *c == '>' || *c == '&' || *c == '"' || *c == '\'')
			fprintf(out, "&#%d;", *c);
		else
			fputc(*c, out);
	}
}

void html_value(FILE *out, const struct value *value, enum unit unit)
{
	char cell[CELL_SIZE];

	value_format(cell, value, unit, TEXT_PRINTABLE, INT_MAX);
	html_text(out, cell);
}

void html_cell(FILE *out, enum column_id id, const struct row *row)
{
	struct value value = columns[id].get(row);

	html_value(out, &value, columns[id].unit);
}

void html_process(FILE *out, const struct row *row)
{
	html_cell(out, COLUMN_NAME, row);
	fputs(" (", out);
	html_cell(out, COLUMN_PID, row);
	fputc(')', out);
}

void html_absence(FILE *out, const char *why)
{
	fputs("<p class=\"absent\">", out);
	html_text(out, why);
	fputs("</p>\n", out);
}

double html_number(enum column_id id, const struct row *row)
{
	struct figure figure = columns[id].get(row).figure;

	return figure.state == FIGURE_KNOWN ? figure.number : 0;
}
