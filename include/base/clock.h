/* Time, in nanoseconds. */
#ifndef NUMATOP_BASE_CLOCK_H
#define NUMATOP_BASE_CLOCK_H
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL
#define TIME_TEXT_SIZE 40

uint64_t clock_ns(clockid_t clock);
uint64_t monotonic_ns(void);
/* From the clock ticks that /proc counts in. */
uint64_t ticks_to_ns(uint64_t ticks);
/* A timeout for poll(), rounded up so that it never wakes early. */
int ms_until(uint64_t monotonic_deadline_ns);
struct timespec timespec_of(uint64_t ns);
uint64_t ns_of(struct timespec time);
/* RFC 3339, in UTC; "" for a time of 0, which is unknown. */
void format_time(char text[TIME_TEXT_SIZE], uint64_t unix_ns);
/* In the local zone, as strftime() has @format; likewise "" for 0. */
void format_local_time(char text[TIME_TEXT_SIZE], const char *format, uint64_t unix_ns);

/* Chores that are due at such times share their wake-ups, which cost more than the chores. */
static inline uint64_t next_multiple_ns(uint64_t now_ns, uint64_t period_ns)
{
	return now_ns - now_ns % period_ns + period_ns;
}

static inline double seconds_of(uint64_t ns)
{
	return (double)ns / NS_PER_S;
}

/* Given how far both clocks moved, modulo 2^64. They are slewed alike, but not read at once. */
static inline bool wall_clock_jumped(uint64_t monotonic_span_ns, uint64_t wall_span_ns)
{
	return wall_span_ns - monotonic_span_ns + NS_PER_S / 2 > NS_PER_S;
}
#endif
