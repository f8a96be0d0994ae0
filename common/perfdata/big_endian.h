/* Turns what a big-endian host wrote into what a little-endian one would have, in place. */
#ifndef NUMATOP_PERFDATA_BIG_ENDIAN_H
#define NUMATOP_PERFDATA_BIG_ENDIAN_H
#include "format.h"

/* Of whole words, which need not be aligned. */
void swap_words(void *bytes, size_t size);
/* Doing it twice undoes it. */
void swap_record_header(uint8_t *record);
/*
 * What follows the header, which is swapped already, of one of the kernel's records. Two 32-bit
 * numbers that share a word change places, which record_format.has_swapped_pairs allows for.
 */
void swap_record_body(uint8_t *record);
/* Only the members that numatop reads. */
void swap_attr(struct perf_event_attr *attr);
#endif
