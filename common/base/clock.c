#include "base/clock.h"

#include "base/util.h"
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return ns_of(now);
}

uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

uint64_t ticks_to_ns(uint64_t ticks)
{
	return share_of(ticks, NS_PER_S, (uint64_t)sysconf(_SC_CLK_TCK));
}

int ms_until(uint64_t monotonic_deadline_ns)
{
	uint64_t left = excess(monotonic_deadline_ns, monotonic_ns());

	return (int)MIN(left / NS_PER_MS + (left % NS_PER_MS > 0), INT_MAX);
}

struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

void format_time(char text[TIME_TEXT_SIZE], uint64_t unix_ns)
{
	struct timespec time = timespec_of(unix_ns);
	struct tm utc;
	size_t length =
		strftime(text, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", gmtime_r(&time.tv_sec, &utc));

	if (!unix_ns)
		*text = '\0';
	else
		snprintf(text + length, TIME_TEXT_SIZE - length, ".%03dZ",
			 (int)(time.tv_nsec / NS_PER_MS));
}

/* The callers' formats are literals. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
void format_local_time(char text[TIME_TEXT_SIZE], const char *format, uint64_t unix_ns)
{
	time_t seconds = timespec_of(unix_ns).tv_sec;
	struct tm fields;

	if (!unix_ns || !strftime(text, TIME_TEXT_SIZE, format, localtime_r(&seconds, &fields)))
		*text = '\0';
}
