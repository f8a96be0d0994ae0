/* The HTML report: the order of its sections, and why one is empty. */
#include "html.h"

#include "base/util.h"
#include "view/view.h"
#include <string.h>

struct html_section {
	const char *name; /* of its view, unless it has draw_own */
	const char *title, *help;
	html_drawer *draw;
	const char *if_empty; /* though all that it needs was measured */
	void (*draw_own)(FILE *out, const struct report *report);
};

/* A view that is not listed follows these, as a table. */
static const struct html_section sections[] = {
	{ "advice", "Findings",
	  "Those that still hold come first, and among them the costliest. numatop runs none of "
	  "these commands.",
	  html_findings },
	{ "machine", "Machine", .draw_own = html_machine },
	{ "node_matrix", "Node to node",
	  "Each cell's share of the sampled loads that reached memory or, with ~, of the time "
	  "spent on data. Memory off the diagonal is remote, and so is a line from another "
	  "node's cache.",
	  html_matrix, "No sampled load reached memory." },
	{ "timelines", "Timelines",
	  "A shaded span is a finding, with its number. A gap is unknown, and a dashed line (~) an "
	  "estimate. Choose a name to see its line alone.",
	  .draw_own = html_timelines },
	{ "processes", "Processes",
	  "Choose a heading to sort by it. OF REMOTE% puts first those that make most remote "
	  "accesses.",
	  html_processes, "None of the chosen processes ran." },
	{ "groups", "Groups",
	  "Processes added up by service, container or VM, or as --group-by says.", html_table,
	  "No process that ran is in a known group." },
	{ "nodes", "Nodes", "Time and accesses are those of each node's CPUs.", html_table },
	{ "placement", "Placement", "Where each process runs, and where its pages are.", html_table,
	  "None of the chosen processes ran." },
	{ "bandwidth", "Bandwidth", "Rows of different scope overlap, so do not add them up.",
	  html_table },
	{ "devices", "Devices", "A process that uses a device is best placed on its node.",
	  html_table, "No network card, NVMe drive or accelerator is known." },
	{ "areas", "Memory areas", "The mappings that the samples fell in.", html_table },
	{ "objects", "Objects",
	  "The data by who allocated it, and who touched it first. A page goes to the node that "
	  "touches it first.",
	  html_table },
	{ "functions", "Functions", "The code that made the sampled accesses.", html_table },
	{ "lines", "Cache lines",
	  "Lines that bounce between CPUs. Moving pages does not help them.", html_table,
	  "No sample found a contended cache line." },
	{ "latency", "Latency", "Sampled loads by what served them.", html_table,
	  "No sample has a latency." },
	{ "histogram", "Latency histograms",
	  "The number of sampled loads, by the cycles they took.", html_histograms,
	  "No sample has a latency." },
	{ "chains", "Flame graph",
	  "Each function stands on its caller, and is as wide as its share. Choose one to zoom in, "
	  "and the bottom bar to zoom out.",
	  html_flame, "No sample has a call chain." },
};

const struct table *html_table_named(const struct report *report, const char *name)
{
	for (size_t i = 0; i < report->table_count; i++)
		if (!strcmp(report->tables[i].name, name))
			return &report->tables[i].table;
	return NULL;
}

static const char *explain_absence(const struct frame *frame, const struct html_section *section)
{
	const struct view *view = view_find(section->name);

	if (view->group && !frame_has_samples(frame))
		return frame->is_recorded ? "The file has no memory samples."
					  : "No memory samples were taken: --sampler is off, or "
					    "numatop doctor says why.";
	if (view->group && frame_has_estimates(frame) &&
	    view->needs & (NEED_LATENCIES | NEED_DATA_SOURCES))
		return "This takes a hardware sampler. The software sampler, which was used, sees "
		       "neither latency nor what served an access.";
	if (section->if_empty)
		return section->if_empty;
	if (view->needs & UNCORE_NEEDS)
		return "It was not counted; numatop doctor says why.";
	return view->group ? "No sample of the chosen processes has an address."
			   : "Nothing was measured for this.";
}

static void write_absence(FILE *out, const struct frame *frame, const struct html_section *section)
{
	struct note note;
	char *sentence = NULL;

	if (view_find_absence(view_find(section->name), frame, &note))
		sentence = note_format(&note);
	html_absence(out, sentence ?: explain_absence(frame, section));
	free(sentence);
}

typedef void section_writer(FILE *out, const struct report *report,
			    const struct html_section *section);

static void write_link(FILE *out, const struct report *report, const struct html_section *section)
{
	(void)report;
	fprintf(out, "<a href=\"#%s\">%s</a>\n", section->name, section->title);
}

static void write_section(FILE *out, const struct report *report,
			  const struct html_section *section)
{
	const struct table *table = html_table_named(report, section->name);

	fprintf(out, "<section id=\"%s\"><h2>%s</h2>\n", section->name, section->title);
	if (section->help && (!table || table->rows.count))
		fprintf(out, "<p class=\"aside\">%s</p>\n", section->help);
	if (!table)
		section->draw_own(out, report);
	else if (table->rows.count)
		section->draw(out, report, table);
	else if (section->draw == html_findings)
		html_no_findings(out, report);
	else
		write_absence(out, report->frame, section);
	fputs("</section>\n", out);
}

static bool is_listed(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (!strcmp(sections[i].name, name))
			return true;
	return false;
}

static void for_each_section(FILE *out, const struct report *report, section_writer *write)
{
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (sections[i].draw_own || html_table_named(report, sections[i].name))
			write(out, report, &sections[i]);
	for (size_t i = 0; i < report->table_count; i++) {
		const char *name = report->tables[i].name;

		if (!is_listed(name))
			write(out, report, &(struct html_section){ name, name, NULL, html_table });
	}
}

const struct view *html_default_view(size_t index)
{
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (sections[i].draw && !index--)
			return view_find(sections[i].name);
	return NULL;
}

void html_write_report(FILE *out, const struct report *report)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src '%s'; style-src 'unsafe-inline'; base-uri 'none'; "
		"form-action 'none'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>",
		html_script_hash);
	html_title(out, report);
	fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n", html_style);
	html_heading(out, report);
	fputs("<nav>\n", out);
	for_each_section(out, report, write_link);
	fputs("</nav>\n<main>\n", out);
	for_each_section(out, report, write_section);
	fprintf(out,
		"</main>\n<footer>An access is remote when another node serves it. "
		"<b>-</b> is unknown, not zero, and <b>~</b> marks an estimate. "
		"Written by numatop " NUMATOP_VERSION ".</footer>\n"
		"<script>%s</script>\n</body>\n</html>\n",
		html_script);
}
