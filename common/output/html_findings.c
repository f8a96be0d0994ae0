/* The advice view, as a card for each finding. */
#include "html.h"

#include "view/view.h"

static enum column_id column_of(const char *key)
{
	return column_find(view_find("advice")->data_columns, key);
}

static void write_part(FILE *out, const struct row *row, const char *key, const char *before,
		       const char *after)
{
	enum column_id id = column_of(key);
	struct value value = id ? columns[id].get(row) : (struct value){ 0 };

	if (value.figure.state != FIGURE_KNOWN || (unit_is_text(columns[id].unit) && !*value.text))
		return;
	fputs(before, out);
	if (unit_is_text(columns[id].unit))
		html_text(out, value.text);
	else
		html_value(out, &value, columns[id].unit);
	fputs(after, out);
}

int html_findings(FILE *out, const struct report *report, const struct table *table)
{
	(void)report;
	fputs("<ol class=\"findings\">\n", out);
	array_for_each(row, &table->rows) {
		fputs("<li><h3>", out);
		write_part(out, row, "process", "", " ");
		write_part(out, row, "pid", "(", ") ");
		write_part(out, row, "rule", "<span class=\"rule\">", "</span>");
		fputs("</h3><dl>", out);
		write_part(out, row, "evidence", "<dt>Evidence</dt><dd>", "</dd>");
		write_part(out, row, "cost", "<dt>Cost</dt><dd>", "</dd>");
		write_part(out, row, "command", "<dt>Try</dt><dd><code>", "</code></dd>");
		fputs("</dl></li>\n", out);
	}
	fputs("</ol>\n", out);
	return 0;
}
