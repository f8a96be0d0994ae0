/* The advice view, as a card for each finding. */
#include "html.h"

static void write_part(FILE *out, const struct row *row, enum column_id id, const char *before,
		       const char *after)
{
	struct value value = columns[id].get(row);

	if (value.figure.state != FIGURE_KNOWN || (unit_is_text(columns[id].unit) && !*value.text))
		return;
	fputs(before, out);
	if (unit_is_text(columns[id].unit))
		html_text(out, value.text);
	else
		html_value(out, &value, columns[id].unit);
	fputs(after, out);
}

void html_findings(FILE *out, const struct report *report, const struct table *table)
{
	(void)report;
	fputs("<ol class=\"findings\">\n", out);
	array_for_each(row, &table->rows) {
		fputs("<li><h3>", out);
		write_part(out, row, COLUMN_FINDING_PROCESS, "", " ");
		write_part(out, row, COLUMN_FINDING_PID, "(", ") ");
		write_part(out, row, COLUMN_RULE, "<span class=\"rule\">", "</span>");
		if (!finding_is_current(row->finding))
			fputs(" <span class=\"rule\">ended</span>", out);
		fputs("</h3><dl>", out);
		write_part(out, row, COLUMN_EVIDENCE, "<dt>Evidence</dt><dd>", "</dd>");
		write_part(out, row, COLUMN_COST, "<dt>Cost</dt><dd>", "</dd>");
		write_part(out, row, COLUMN_FIX, "<dt>Try</dt><dd><code>", "</code></dd>");
		write_part(out, row, COLUMN_SETTING, "<dt>To last</dt><dd>", "</dd>");
		write_part(out, row, COLUMN_FROM, "<dt>From</dt><dd>", "</dd>");
		fputs("</dl></li>\n", out);
	}
	fputs("</ol>\n", out);
}
