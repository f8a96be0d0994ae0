/* The top of the page: what was measured, where, and how far the figures can be trusted. */
#include "html.h"

#include "base/clock.h"
#include "view/view.h"

void html_title(FILE *out, const struct report *report)
{
	const struct frame *frame = report->frame;

	fputs("numatop: ", out);
	html_text(out, *frame->host ? frame->host : "unknown host");
	if (*frame->kernel) {
		fputs(", Linux ", out);
		html_text(out, frame->kernel);
	}
	fputs(", ", out);
	html_text(out, report->input ?: "");
}

static void write_fact(FILE *out, const char *label, const char *untrusted)
{
	fprintf(out, "<div><dt>%s</dt><dd>", label);
	html_text(out, *untrusted ? untrusted : "-");
	fputs("</dd></div>\n", out);
}

static void write_facts(FILE *out, const struct report *report)
{
	const struct frame *frame = report->frame;
	char text[CELL_SIZE];

	fputs("<dl class=\"facts\">\n", out);
	write_fact(out, "CPU", frame->cpu_title);
	snprintf(text, sizeof(text), "%zu", frame->nodes.count);
	write_fact(out, "Nodes", frame->nodes.count ? text : "");
	format_local_time(text, "%F %T %Z", frame->end_unix_ns);
	write_fact(out, "Ended", text);
	snprintf(text, sizeof(text), "%.2f s", seconds_of(frame->interval_ns));
	write_fact(out, "Length", text);
	frame_describe_method(frame, text, sizeof(text));
	write_fact(out, "Method", text);
	snprintf(text, sizeof(text), "%.1f%%", frame_self_cpu_percent(frame));
	write_fact(out, "numatop's CPU", frame->access == ACCESS_SAMPLES ? "" : text);
	snprintf(text, sizeof(text), "%llu", (unsigned long long)frame_losses(frame));
	write_fact(out, "Lost records", text);
	if (report->sampling && report->sampling->samples) {
		samples_describe(frame->profile, report->sampling, false, text, sizeof(text));
		write_fact(out, "Samples", text);
	}
	fputs("</dl>\n", out);
}

static void write_notes(FILE *out, const struct report *report)
{
	struct strings sentences = { 0 };

	if (frame_has_estimates(report->frame))
		strings_add(&sentences,
			    "The figures with ~ are estimates from a timer. They are shares of the "
			    "time that was spent on data, not counts of accesses.");
	report_format_notes(report, &sentences);
	if (!sentences.count)
		return;
	fputs("<ul class=\"notes\" aria-label=\"Notes\">\n", out);
	array_for_each(sentence, &sentences) {
		fputs("<li>", out);
		html_text(out, *sentence);
		fputs("</li>\n", out);
	}
	fputs("</ul>\n", out);
	strings_free(&sentences);
}

void html_heading(FILE *out, const struct report *report)
{
	fputs("<header><h1>", out);
	html_title(out, report);
	fputs("</h1>\n", out);
	write_facts(out, report);
	write_notes(out, report);
	fputs("</header>\n", out);
}
