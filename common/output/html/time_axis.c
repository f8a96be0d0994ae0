#include "time_axis.h"

#include "base/util.h"
#include "html.h"
#include <math.h>

/* So many labels fit on a phone. */
#define MAX_TICKS 4
#define MINUTE_S 60
#define HOUR_S 3600
#define DAY_S 86400

double round_up(double least)
{
	double power = pow(10, floor(log10(least)));

	if (least <= power)
		return power;
	if (least <= 2 * power)
		return 2 * power;
	return least <= 5 * power ? 5 * power : 10 * power;
}

static uint64_t length_of(const struct series_set *set)
{
	return set->steps[set->step_count - 1].end_ns ?: 1;
}

double time_axis_x(const struct series_set *set, uint64_t ns)
{
	return 100 * fmin((double)ns / (double)length_of(set), 1);
}

void time_axis_format(char text[TIME_TEXT_SIZE], const struct series_set *set, uint64_t ns)
{
	if (set->origin_unix_ns)
		format_local_time(text, seconds_of(length_of(set)) > DAY_S ? "%F %T" : "%T",
				  set->origin_unix_ns + ns);
	else
		snprintf(text, TIME_TEXT_SIZE, "%.1f s", seconds_of(ns));
}

static time_t clock_step(double least_s)
{
	static const time_t steps[] = { 1,	     2,		  5,	  10,	       15,
					30,	     MINUTE_S,	  120,	  300,	       600,
					900,	     1800,	  HOUR_S, 2L * HOUR_S, 3L * HOUR_S,
					6L * HOUR_S, 12L * HOUR_S };

	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if ((double)steps[i] >= least_s)
			return steps[i];
	return DAY_S * (time_t)ceil(least_s / DAY_S);
}

/* At round times of the local clock. */
static void write_clock_ticks(FILE *out, const struct series_set *set)
{
	time_t step = clock_step(seconds_of(length_of(set)) / MAX_TICKS);
	time_t first = timespec_of(set->origin_unix_ns).tv_sec + 1;
	const char *format = step < MINUTE_S ? "%T" : "%R";
	char text[TIME_TEXT_SIZE];
	struct tm local;

	localtime_r(&first, &local);
	first += (step - (first + local.tm_gmtoff) % step) % step;
	for (int i = 0; i < MAX_TICKS; i++) {
		uint64_t unix_ns = (uint64_t)(first + i * step) * NS_PER_S;

		if (unix_ns - set->origin_unix_ns > length_of(set))
			return;
		format_local_time(text, step < DAY_S ? format : "%m-%d", unix_ns);
		html_plot_tick(out, time_axis_x(set, unix_ns - set->origin_unix_ns), text);
	}
}

void time_axis_write(FILE *out, const struct series_set *set)
{
	double seconds = seconds_of(length_of(set)), step = round_up(seconds / MAX_TICKS);
	char text[TIME_TEXT_SIZE];

	if (set->origin_unix_ns && seconds >= 2) {
		write_clock_ticks(out, set);
		return;
	}
	for (int i = 0; i * step <= seconds; i++) {
		snprintf(text, sizeof(text), "%g s", i * step);
		html_plot_tick(out, 100 * i * step / seconds, text);
	}
}
