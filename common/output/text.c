/* Reports as text. On a terminal they fit its width; elsewhere scripts may rely on the columns. */
#include "output/writers.h"

#include "base/clock.h"
#include "base/util.h"
#include "view/layout.h"
#include "view/view.h"
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>

/* A serial line may not know its own. */
#define USUAL_WIDTH 80
#define MIN_WIDTH 40

struct terminal *terminal_measure(struct terminal *terminal, int fd)
{
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size))
		return NULL;
	terminal->width = size.ws_col ? MAX(size.ws_col, MIN_WIDTH) : USUAL_WIDTH;
	return terminal;
}

static void write_line(FILE *out, const struct layout *layout, const struct row *row)
{
	char cell[CELL_SIZE];
	int at = 0;

	for (int i = 0; i < layout->count; i++) {
		int start = layout_cell(cell, layout, i, row, TEXT_PRINTABLE);

		if (!*cell)
			continue;
		fprintf(out, "%*s%s", start - at, "", cell);
		at = start + text_width(cell, TEXT_PRINTABLE);
	}
	fputc('\n', out);
}

/* Returns how many columns did not fit. */
static int write_table(FILE *out, const struct table *table, const struct terminal *terminal)
{
	struct layout layout;

	layout_table(&layout, table,
		     &(struct viewport){ .width = terminal ? terminal->width : INT_MAX,
					 .row_count = SIZE_MAX,
					 .style = TEXT_PRINTABLE,
					 .medium = terminal ? LAYOUT_TERMINAL : LAYOUT_PIPE });
	write_line(out, &layout, NULL);
	array_for_each(row, &table->rows)
		write_line(out, &layout, row);
	return layout.dropped;
}

void text_write_table(FILE *out, const struct table *table)
{
	write_table(out, table, NULL);
}

/* It is broken at spaces for a @terminal, which may be NULL. */
static void write_paragraph(FILE *out, const struct terminal *terminal, const char *label,
			    const char *untrusted)
{
	int indent = (int)strlen(label);
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	for (const char *text = clean; *text; label = "") {
		int length = wrapped_length(text, terminal ? terminal->width - indent : INT_MAX);

		fprintf(out, "%-*s%.*s\n", indent, label, length, text);
		text += length;
		text += strspn(text, " ");
	}
}

static void write_note(FILE *out, struct terminal *terminal, const char *sentence)
{
	if (terminal) {
		size_t told = terminal->told.count;

		strings_add(&terminal->told, "%s", sentence);
		if (terminal->told.count == told)
			return;
	}
	write_paragraph(out, terminal, "! ", sentence);
}

static void write_heading(FILE *out, const char *label, const struct report *report)
{
	const struct frame *frame = report->frame;
	const struct sample_summary *sampling = report->sampling;
	struct strings sentences = { 0 };
	char time[TIME_TEXT_SIZE], method[64], cost[32] = "", text[CELL_SIZE];

	if (report->terminal)
		format_local_time(time, "%F %T", frame->end_unix_ns);
	else
		format_time(time, frame->end_unix_ns);
	frame_describe_method(frame, method, sizeof(method));
	if (frame->access != ACCESS_SAMPLES)
		snprintf(cost, sizeof(cost), "own CPU %.1f%%  ", frame_self_cpu_percent(frame));
	snprintf(text, sizeof(text), "%s%sinterval %.2fs  %s  %s  %slost %llu", time,
		 *time ? "  " : "", seconds_of(frame->interval_ns), frame->cpu_title, method, cost,
		 (unsigned long long)frame_losses(frame));
	write_paragraph(out, report->terminal, label, text);
	if (sampling && sampling->samples) {
		samples_describe(frame->profile, sampling, !report->terminal, text, sizeof(text));
		write_paragraph(out, report->terminal, "", text);
	}
	report_format_notes(report, &sentences);
	array_for_each(sentence, &sentences)
		write_note(out, report->terminal, *sentence);
	strings_free(&sentences);
}

static void write_findings(FILE *out, const struct table *table, const struct report *report)
{
	const struct terminal *terminal = report->terminal;
	char span[FINDING_SPAN_SIZE];

	array_for_each(row, &table->rows) {
		fprintf(out, "%s%td. %s\n", row == table->rows.items ? "" : "\n",
			row - table->rows.items + 1, row->finding->rule);
		write_paragraph(out, terminal, "   ", row->finding->evidence);
		write_paragraph(out, terminal, "   Cost: ", row->finding->cost);
		/* These two hold commands, which a line break would split in two. */
		write_paragraph(out, NULL, "   Try:  ", row->text);
		write_paragraph(out, NULL, "   Keep: ", row->finding->setting);
		finding_format_span(span, row->finding);
		if (terminal)
			write_paragraph(out, terminal, "   Seen: ", span);
		else
			write_paragraph(out, NULL, "   From: ", row->finding->from.text);
		if (!terminal && !finding_is_current(row->finding))
			write_paragraph(out, NULL, "   To:   ", row->finding->to.text);
	}
	if (!table->rows.count)
		write_paragraph(out, terminal, "", advice_explain_none(report->frame));
}

void text_write_report(FILE *out, const struct report *report)
{
	int dropped = 0;

	if (report->before)
		write_heading(out, "before  ",
			      &(struct report){ report->before, .terminal = report->terminal });
	else if (!report->is_first)
		fputc('\n', out);
	write_heading(out, report->before ? "after   " : "", report);
	for (size_t i = 0; i < report->table_count; i++) {
		fputc('\n', out);
		if (report->table_count > 1)
			fprintf(out, "%s:\n", report->tables[i].name);
		if (report->tables[i].table.columns[0] == COLUMN_RULE)
			write_findings(out, &report->tables[i].table, report);
		else
			dropped += write_table(out, &report->tables[i].table, report->terminal);
	}
	if (dropped)
		write_note(out, report->terminal,
			   "Some columns do not fit; widen the terminal, or add | less -S");
	if (report->verdict) {
		fputs("\nVerdict:\n", out);
		write_findings(out, report->verdict, report);
	}
}
