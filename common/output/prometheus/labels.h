/* Label lists of Prometheus's text format, from untrusted values. */
#ifndef NUMATOP_OUTPUT_PROMETHEUS_LABELS_H
#define NUMATOP_OUTPUT_PROMETHEUS_LABELS_H
#include <stddef.h>

#define LABEL_VALUE_SIZE 1024UL
/* Room for four labels, whatever their values. */
#define LABELS_SIZE (4 * (2 * LABEL_VALUE_SIZE + 32))

/* Adds to the @used bytes of @text, and returns their new number. A long value is truncated. */
size_t labels_append(char text[LABELS_SIZE], size_t used, const char *name, const char *untrusted);
#endif
