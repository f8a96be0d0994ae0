#include "output/writers.h"

#include "base/clock.h"
#include "view/layout.h"
#include "view/view.h"
#include <limits.h>

static void write_line(FILE *out, const struct layout *layout, const struct row *row)
{
	char cell[CELL_SIZE];
	int at = 0;

	for (int i = 0; i < layout->count; i++) {
		/* A second space between columns, as there is no width to save. */
		int start = layout_cell(cell, layout, i, row, TEXT_PRINTABLE) + i - 1;

		if (!*cell)
			continue;
		fprintf(out, "%*s%s", start - at, "", cell);
		at = start + text_width(cell, TEXT_PRINTABLE);
	}
	fputc('\n', out);
}

void text_write_table(FILE *out, const struct table *table)
{
	struct layout layout;

	layout_table(&layout, table,
		     &(struct viewport){
			     .width = INT_MAX, .row_count = SIZE_MAX, .style = TEXT_PRINTABLE });
	write_line(out, &layout, NULL);
	array_for_each(row, &table->rows)
		write_line(out, &layout, row);
}

static void write_heading(FILE *out, const char *label, const struct report *report)
{
	const struct frame *frame = report->frame;
	const struct sample_summary *sampling = report->sampling;
	struct strings sentences = { 0 };
	char time[TIME_TEXT_SIZE], method[64], note[CELL_SIZE];

	format_time(time, frame->end_unix_ns);
	frame_describe_method(frame, method, sizeof(method));
	fprintf(out, "%s%s%sinterval %.2fs  %s  %s  ", label, time, *time ? "  " : "",
		seconds_of(frame->interval_ns), frame->cpu_title, method);
	if (frame->access != ACCESS_SAMPLES)
		fprintf(out, "own CPU %.1f%%  ", frame_self_cpu_percent(frame));
	fprintf(out, "lost %llu\n", (unsigned long long)frame_losses(frame));
	if (sampling && sampling->samples) {
		samples_describe(frame->profile, sampling, note, sizeof(note));
		fprintf(out, "%s\n", note);
	}
	report_format_notes(report, &sentences);
	array_for_each(sentence, &sentences) {
		text_clean(note, sizeof(note), *sentence, TEXT_PRINTABLE, INT_MAX);
		fprintf(out, "! %s\n", note);
	}
	strings_free(&sentences);
}

static void write_paragraph(FILE *out, const char *label, const char *untrusted)
{
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	if (*clean)
		fprintf(out, "%s%s\n", label, clean);
}

static void write_findings(FILE *out, const struct table *table, const struct frame *frame)
{
	array_for_each(row, &table->rows) {
		fprintf(out, "%s%td. %s\n", row == table->rows.items ? "" : "\n",
			row - table->rows.items + 1, row->finding->rule);
		write_paragraph(out, "   ", row->finding->evidence);
		write_paragraph(out, "   Cost: ", row->finding->cost);
		write_paragraph(out, "   Try:  ", row->text);
		write_paragraph(out, "   Keep: ", row->finding->setting);
		write_paragraph(out, "   From: ", row->finding->from.text);
	}
	if (!table->rows.count)
		fprintf(out, "%s\n", advice_explain_none(frame));
}

void text_write_report(FILE *out, const struct report *report)
{
	if (report->before) {
		write_heading(out, "before  ", &(struct report){ report->before });
		write_heading(out, "after   ", report);
	} else {
		write_heading(out, report->is_first ? "" : "\n", report);
	}
	for (size_t i = 0; i < report->table_count; i++) {
		fputc('\n', out);
		if (report->table_count > 1)
			fprintf(out, "%s:\n", report->tables[i].name);
		if (report->tables[i].table.columns[0] == COLUMN_RULE)
			write_findings(out, &report->tables[i].table, report->frame);
		else
			text_write_table(out, &report->tables[i].table);
	}
	if (report->verdict) {
		fputs("\nVerdict:\n", out);
		write_findings(out, report->verdict, report->frame);
	}
}
