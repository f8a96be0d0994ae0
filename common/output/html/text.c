/* Names and figures as text of the page. */
#include "html.h"

#include <limits.h>
#include <string.h>

/* A suggested command may hold a whole path, and is of no use if cut. */
#define MAX_TEXT_SIZE (2 * PATH_MAX)
#define SHORT_NAME_WIDTH 48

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

/* Leaves out what is inside the brackets of templates and parameters. */
static void drop_arguments(char *name)
{
	const char *word = strstr(name, "operator");
	char *end = name;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		/* The brackets in an operator's own name need not pair. */
		bool is_bracket = depth || !word || at < word || at > word + strlen("operator<");

		depth -= is_bracket && depth && strchr(">)", *at);
		if (!depth)
			*end++ = *at;
		depth += is_bracket && strchr("<(", *at);
	}
	*end = '\0';
}

void html_name(FILE *out, const char *untrusted, bool is_path)
{
	char name[CELL_SIZE], start[CELL_SIZE];
	const char *end = name;

	text_clean(name, sizeof(name), untrusted, TEXT_PRINTABLE, INT_MAX);
	if (text_width(name, TEXT_PRINTABLE) <= SHORT_NAME_WIDTH) {
		html_text(out, name);
		return;
	}
	if (strstr(name, "::"))
		drop_arguments(name);
	/* A path and a qualified name say most at their end, and a list at its start. */
	while ((is_path || strstr(name, "::")) &&
	       (text_width(end, TEXT_PRINTABLE) > SHORT_NAME_WIDTH || (*end & 0xc0) == 0x80))
		end++;
	text_clean(start, sizeof(start), end, TEXT_PRINTABLE, SHORT_NAME_WIDTH);
	fprintf(out, "<details class=\"name\"><summary>%s", end > name ? "&hellip;" : "");
	html_text(out, start);
	fprintf(out, "%s</summary>", strcmp(start, end) ? "&hellip;" : "");
	html_text(out, untrusted);
	fputs("</details>", out);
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
