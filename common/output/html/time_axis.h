/* The axis of a timeline: the local clock where that is known, and else the time since the start.
 */
#ifndef NUMATOP_OUTPUT_HTML_TIME_AXIS_H
#define NUMATOP_OUTPUT_HTML_TIME_AXIS_H
#include "base/clock.h"
#include "view/series.h"

/* Each @ns counts from the start of @set, which must have a step. */
double time_axis_x(const struct series_set *set, uint64_t ns);
void time_axis_format(char text[TIME_TEXT_SIZE], const struct series_set *set, uint64_t ns);
void time_axis_write(FILE *out, const struct series_set *set);

/* 1, 2 or 5 times a power of ten. */
double round_up(double least);
#endif
