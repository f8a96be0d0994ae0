/* perf's default clock, which is the only one that a trace's time stamps can be converted to. */
#ifndef NUMATOP_PERF_CLOCK_H
#define NUMATOP_PERF_CLOCK_H
#include <stdint.h>

/* Measures how far it is ahead of our monotonic clock now. Leaves *@offset_ns alone if it cannot.
 */
void perf_clock_measure(int64_t *offset_ns);
#endif
