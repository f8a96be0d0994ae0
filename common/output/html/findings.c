/* The advice view, as a card for each finding. */
#include "html.h"

#include "view/view.h"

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

static void write_span(FILE *out, const struct finding *finding)
{
	char span[FINDING_SPAN_SIZE];

	finding_format_span(span, finding);
	if (!*span)
		return;
	fputs("<dt>Seen</dt><dd>", out);
	html_text(out, span);
	fputs("</dd>", out);
}

/* Advice tells only of lines that bounce between nodes. Returns whether there are any at all. */
static bool warn_of_lines(FILE *out, const struct report *report)
{
	const struct table *lines = html_table_named(report, "lines");
	size_t falsely = 0, count = lines ? lines->rows.count : 0;

	if (!count)
		return false;
	array_for_each(row, &lines->rows)
		falsely += row->group->sharing == SHARING_FALSE;
	fprintf(out, "<p class=\"warning\">%zu cache %s between CPUs", count,
		count == 1 ? "line bounces" : "lines bounce");
	if (falsely == count)
		fputs(" because of false sharing", out);
	else if (falsely)
		fprintf(out, ", %zu of them because of false sharing", falsely);
	fputs(". Moving pages does not help: see <a href=\"#lines\">Cache lines</a>.</p>\n", out);
	return true;
}

void html_no_findings(FILE *out, const struct report *report)
{
	const struct frame *frame = report->frame;

	if (warn_of_lines(out, report))
		return;
	html_absence(out, advice_explain_none(frame));
	if (!html_table_named(report, "lines") || !frame_has_samples(frame) ||
	    frame_has_estimates(frame) || frame->profile->hitm == HITM_UNKNOWN)
		html_absence(out, "This report cannot tell whether there is false sharing.");
}

void html_findings(FILE *out, const struct report *report, const struct table *table)
{
	bool tells_of_lines = false;

	fputs("<ol class=\"findings\">\n", out);
	array_for_each(row, &table->rows) {
		tells_of_lines |= row->finding->kind == FINDING_SHARING;
		fputs("<li><h3>", out);
		write_part(out, row, COLUMN_FINDING_PROCESS, "", " ");
		write_part(out, row, COLUMN_FINDING_PID, "(", ") ");
		write_part(out, row, COLUMN_RULE, "<span class=\"rule\">", "</span>");
		if (!finding_is_current(row->finding))
			fputs(" <span class=\"rule\">ended</span>", out);
		fputs("</h3><dl>", out);
		write_part(out, row, COLUMN_EVIDENCE, "<dt>Evidence</dt><dd>", "</dd>");
		write_part(out, row, COLUMN_COST, "<dt>Cost</dt><dd>", "</dd>");
		write_part(out, row, COLUMN_FIX, "<dt>Try</dt><dd class=\"command\"><code>",
			   "</code><button class=\"copy\" aria-live=\"polite\">Copy</button></dd>");
		write_part(out, row, COLUMN_SETTING, "<dt>To last</dt><dd>", "</dd>");
		write_span(out, row->finding);
		fputs("</dl></li>\n", out);
	}
	fputs("</ol>\n", out);
	if (!tells_of_lines)
		warn_of_lines(out, report);
}
