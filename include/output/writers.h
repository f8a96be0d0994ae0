/* The writers behind the formats, and what doctor shares with them. The caller checks streams. */
#ifndef NUMATOP_OUTPUT_WRITERS_H
#define NUMATOP_OUTPUT_WRITERS_H
#include "output/output.h"
#include <jansson.h>

#define SCHEMA_VERSION 1

void text_write_report(FILE *out, const struct report *report);
void json_write_report(FILE *out, const struct report *report);
void csv_write_report(FILE *out, const struct report *report);
void folded_write_report(FILE *out, const struct report *report);
void html_write_report(FILE *out, const struct report *report);

void text_write_table(FILE *out, const struct table *table);
/*  Empty text is null to json_text_or_null(). */
json_t *json_of_table(const struct table *table);
json_t *json_of_text(const char *untrusted);
json_t *json_of_texts(const struct strings *untrusted);
json_t *json_text_or_null(const char *untrusted);
/* Writes @document as one line, and releases it. */
void json_write_line(FILE *out, json_t *document);
#endif
