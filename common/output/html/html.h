/* The parts of the HTML report. Untrusted text reaches the page only through html_text(). */
#ifndef NUMATOP_OUTPUT_HTML_HTML_H
#define NUMATOP_OUTPUT_HTML_HTML_H
#include "output/writers.h"

/* Writes a section's body from a table that has rows. */
typedef void html_drawer(FILE *out, const struct report *report, const struct table *table);

html_drawer html_table, html_findings, html_matrix, html_histograms, html_flame;
void html_timelines(FILE *out, const struct report *report);

/* Both are safe in an element and in a quoted attribute. */
void html_text(FILE *out, const char *untrusted);
void html_value(FILE *out, const struct value *value, enum unit unit);
void html_cell(FILE *out, enum column_id id, const struct row *row);
/* "name (PID)" */
void html_process(FILE *out, const struct row *row);
/* Stands in for data that is missing. */
void html_absence(FILE *out, const char *why);
/* What to draw a cell by: 0 if it is unknown. */
double html_number(enum column_id id, const struct row *row);

extern const char html_style[], html_script[], html_script_hash[];
#endif
