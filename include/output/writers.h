#ifndef NUMATOP_OUTPUT_WRITERS_H
#define NUMATOP_OUTPUT_WRITERS_H
#include "output/output.h"
#include <jansson.h>

#define SCHEMA_VERSION 1
#define TIME_TEXT_SIZE 40

int text_write_report(FILE *out, const struct report *report);
int json_write_report(FILE *out, const struct report *report);
int csv_write_report(FILE *out, const struct report *report);
int folded_write_report(FILE *out, const struct report *report);
int html_write_report(FILE *out, const struct report *report);

void text_write_table(FILE *out, const struct table *table);
/* These give NULL if memory ran out. Empty text is null to json_text_or_null(). */
json_t *json_of_table(const struct table *table);
json_t *json_of_text(const char *untrusted);
json_t *json_of_texts(const struct strings *untrusted);
json_t *json_text_or_null(const char *untrusted);
/* Releases @array and gives NULL if @item is NULL or does not fit, so that failures add up. */
json_t *json_append(json_t *array, json_t *item);
/* Writes @document as one line, and releases it. A NULL one gives -ENOMEM. */
int json_write_line(FILE *out, json_t *document);

/* RFC 3339, in UTC; "" for a time of 0, which is unknown. */
void format_time(char text[TIME_TEXT_SIZE], uint64_t unix_ns);
#endif
