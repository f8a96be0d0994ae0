/* The parts of the HTML report. Untrusted text reaches the page only through html_text(). */
#ifndef NUMATOP_OUTPUT_HTML_HTML_H
#define NUMATOP_OUTPUT_HTML_HTML_H
#include "output/writers.h"

/* Writes a section's body from a table that has rows. */
typedef void html_drawer(FILE *out, const struct report *report, const struct table *table);

html_drawer html_table, html_processes, html_findings, html_matrix, html_histograms, html_flame;
void html_heading(FILE *out, const struct report *report);
void html_title(FILE *out, const struct report *report);
void html_no_findings(FILE *out, const struct report *report);
void html_machine(FILE *out, const struct report *report);
void html_timelines(FILE *out, const struct report *report);
/* A chart's figures, for those who cannot point at it. */
void html_table_of_chart(FILE *out, const struct report *report, const struct table *table);

/* NULL if the report lacks that view. */
const struct table *html_table_named(const struct report *report, const char *name);

/* These are safe in an element and in a quoted attribute. */
void html_text(FILE *out, const char *untrusted);
void html_value(FILE *out, const struct value *value, enum unit unit);
void html_cell(FILE *out, enum column_id id, const struct row *row);
/* "name (PID)" */
void html_process(FILE *out, const struct row *row);
/* For an element. A long one is shortened, and opens to its whole length. */
void html_name(FILE *out, const char *untrusted, bool is_path);
/* Stands in for data that is missing. */
void html_absence(FILE *out, const char *why);
/* What to draw a cell by: 0 if it is unknown. */
double html_number(enum column_id id, const struct row *row);

/*
 * A plot stretches to any width, but its text does not. Places in it are percentages, from the
 * left and from the top.
 */
void html_plot_begin(FILE *out, const char *label);
void html_plot_level(FILE *out, double y, double number);
void html_plot_tick(FILE *out, double x, const char *text);
/* What is written between these two is in percentages too, but without their sign. */
void html_plot_begin_shapes(FILE *out);
void html_plot_end(FILE *out);

extern const char html_style[], html_script[], html_script_hash[];
#endif
