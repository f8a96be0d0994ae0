/* What the collector's sleep has to know of the back end that counts on whole CPUs. */
#ifndef NUMATOP_LIVE_COUNTING_PER_CPU_H
#define NUMATOP_LIVE_COUNTING_PER_CPU_H
#include <stdbool.h>
#include <stdint.h>

struct per_cpu;

/* The kernel wakes us for each watermark's worth of records, even if they have been read since. */
bool per_cpu_is_filling(struct per_cpu *per_cpu, int cpu);
/* How long further wake-ups may wait after one that was for nothing. */
uint64_t per_cpu_nap_ns(const struct per_cpu *per_cpu);
#endif
