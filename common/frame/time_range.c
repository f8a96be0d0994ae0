#include "frame/time_range.h"

#include "base/clock.h"
#include "base/util.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some thirty years, so that a time since 1970 is not taken for one since the start. */
#define MAX_SECONDS 1e9
#define LAST_YEAR 2500
#define MINUTE_S 60
#define HOUR_S 3600
#define DAY_S 86400
/* Of a file whose end is not known yet. So a time up to an hour before its start means that day. */
#define ASSUMED_LENGTH_NS (22ULL * HOUR_S * NS_PER_S)

bool duration_parse(const char *text, double *seconds)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 },	   { "ms", 1e-3 },  { "s", 1 },	   { "m", MINUTE_S },
		      { "min", MINUTE_S }, { "h", HOUR_S }, { "d", DAY_S } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit != text && i < COUNT_OF(units); i++) {
		if (strcmp(unit + strspn(unit, " "), units[i].name) != 0)
			continue;
		*seconds = number * units[i].seconds;
		return true;
	}
	return false;
}

static bool parse_elapsed(struct moment *moment, const char *text)
{
	double seconds;

	if (!duration_parse(text, &seconds) || !(seconds >= 0 && seconds <= MAX_SECONDS))
		return false;
	*moment = (struct moment){ MOMENT_ELAPSED, (uint64_t)llround(seconds * NS_PER_S) };
	return true;
}

/* HH:MM, HH:MM:SS or HH:MM:SS.FRACTION. Returns what follows it, or NULL. */
static const char *parse_time(const char *text, struct tm *fields, uint64_t *ns)
{
	text = strptime(text, "%H:%M", fields);
	if (!text || *text != ':')
		return text;
	text = strptime(text, ":%S", fields);
	if (!text || (*text != '.' && *text != ','))
		return text;
	for (uint64_t unit = NS_PER_S / 10; isdigit((unsigned char)*++text); unit /= 10)
		*ns += unit * (uint64_t)(*text - '0');
	return text;
}

/* Z, UTC or an offset such as +01:00, and nothing after it. */
static bool parse_zone(const char *text, long *east_s)
{
	struct tm zone = { 0 };
	bool is_utc = !strcmp(text, " UTC") || !strcmp(text, "z");
	const char *rest = is_utc ? "" : strptime(text, "%z", &zone);

	*east_s = zone.tm_gmtoff;
	return rest && !*rest;
}

static bool parse_wall(struct moment *moment, const char *text)
{
	struct tm fields = { .tm_isdst = -1 };
	const char *rest = strptime(text, "%Y-%m-%d", &fields);
	int day = fields.tm_mday;
	uint64_t ns = 0;
	long east_s = 0;
	time_t seconds;

	if (rest && *rest)
		rest = strchr("Tt ", *rest) ? parse_time(rest + 1, &fields, &ns) : NULL;
	if (!rest)
		return false;
	/* As numatop prints it: the name that the local zone has at that time. */
	if (*rest == ' ' && isalpha((unsigned char)rest[1]) && strcmp(rest, " UTC") != 0) {
		tzset();
		fields.tm_isdst = strcmp(rest + 1, tzname[0]) != 0;
		rest = strcmp(rest + 1, tzname[fields.tm_isdst]) ? rest : "";
	}
	seconds = *rest ? timegm(&fields) : mktime(&fields);
	if (*rest && !parse_zone(rest, &east_s))
		return false;
	seconds -= east_s;
	*moment = (struct moment){ MOMENT_WALL, (uint64_t)seconds * NS_PER_S + ns };
	return seconds >= 0 && fields.tm_mday == day && fields.tm_year + 1900 <= LAST_YEAR;
}

static bool parse_clock(struct moment *moment, const char *text)
{
	struct tm fields = { 0 };
	uint64_t ns = 0;
	const char *rest = parse_time(text, &fields, &ns);
	long seconds = fields.tm_hour * HOUR_S + fields.tm_min * MINUTE_S + fields.tm_sec;
	long east_s = 0;

	if (!rest || (*rest && !parse_zone(rest, &east_s)))
		return false;
	seconds = ((seconds - east_s) % DAY_S + DAY_S) % DAY_S;
	*moment = (struct moment){ MOMENT_CLOCK, (uint64_t)seconds * NS_PER_S + ns,
				   .is_utc = *rest != '\0' };
	return true;
}

bool moment_parse(struct moment *moment, const char *text)
{
	return parse_elapsed(moment, text) || parse_wall(moment, text) || parse_clock(moment, text);
}

/* When it is the time of day @clock, so many @days after the day of @unix_ns. */
static uint64_t on_day(struct moment clock, uint64_t unix_ns, int days)
{
	time_t seconds = timespec_of(unix_ns).tv_sec;
	int of_day = (int)(clock.ns / NS_PER_S);
	struct tm fields;

	if (clock.is_utc)
		gmtime_r(&seconds, &fields);
	else
		localtime_r(&seconds, &fields);
	fields.tm_mday += days;
	fields.tm_hour = of_day / HOUR_S;
	fields.tm_min = of_day % HOUR_S / MINUTE_S;
	fields.tm_sec = of_day % MINUTE_S;
	fields.tm_isdst = -1;
	seconds = clock.is_utc ? timegm(&fields) : mktime(&fields);
	return (uint64_t)MAX(seconds, 0) * NS_PER_S + clock.ns % NS_PER_S;
}

static uint64_t first_after(struct moment clock, uint64_t unix_ns)
{
	return on_day(clock, unix_ns, on_day(clock, unix_ns, 0) <= unix_ns);
}

struct moment moment_resolve(struct moment moment, struct file_span span)
{
	uint64_t start_ns = span.start_unix_ns, next_ns, early_ns, late_ns;

	if (moment.kind != MOMENT_CLOCK)
		return moment;
	next_ns = first_after(moment, start_ns);
	early_ns = excess(start_ns, on_day(moment, next_ns, -1));
	late_ns = excess(next_ns, start_ns + (span.length_ns ?: ASSUMED_LENGTH_NS));
	/* The minute that the file starts in is always that day's. */
	if (early_ns < MAX(late_ns, MINUTE_S * NS_PER_S))
		return (struct moment){ MOMENT_WALL, start_ns - early_ns };
	return (struct moment){ MOMENT_WALL, next_ns };
}

void time_range_resolve(struct time_range *range, struct file_span span)
{
	range->from = moment_resolve(range->from, span);
	if (range->from.kind == MOMENT_WALL && range->to.kind == MOMENT_CLOCK)
		range->to = (struct moment){ MOMENT_WALL, first_after(range->to, range->from.ns) };
	range->to = moment_resolve(range->to, span);
}
