#include "frame/time_range.h"

#include "base/clock.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some thirty years, so that a time since 1970 is not taken for one since the start. */
#define MAX_SECONDS 1e9
#define LAST_YEAR 2500

static bool parse_elapsed(struct moment *moment, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "s") != 0) ||
	    !(seconds >= 0 && seconds <= MAX_SECONDS))
		return false;
	*moment = (struct moment){ MOMENT_ELAPSED, (uint64_t)llround(seconds * NS_PER_S) };
	return true;
}

/* Returns what follows it. */
static const char *parse_fraction(const char *text, uint64_t *ns)
{
	if (*text != '.' && *text != ',')
		return text;
	for (uint64_t unit = NS_PER_S / 10; isdigit((unsigned char)*++text); unit /= 10)
		*ns += unit * (uint64_t)(*text - '0');
	return text;
}

static bool parse_wall(struct moment *moment, const char *text)
{
	struct tm fields = { .tm_isdst = -1 }, zone = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &fields);
	int day = fields.tm_mday;
	uint64_t ns = 0;
	time_t seconds;

	if (!rest || !*rest || !strchr("Tt ", *rest) ||
	    !(rest = strptime(rest + 1, "%H:%M:%S", &fields)))
		return false;
	rest = parse_fraction(rest, &ns);
	seconds = *rest ? timegm(&fields) : mktime(&fields);
	if (*rest && strcmp(rest, "z") != 0 && (!(rest = strptime(rest, "%z", &zone)) || *rest))
		return false;
	seconds -= zone.tm_gmtoff;
	*moment = (struct moment){ MOMENT_WALL, (uint64_t)seconds * NS_PER_S + ns };
	return seconds >= 0 && fields.tm_mday == day && fields.tm_year + 1900 <= LAST_YEAR;
}

bool moment_parse(struct moment *moment, const char *text)
{
	return parse_elapsed(moment, text) || parse_wall(moment, text);
}

bool moment_parse_clock(struct moment *moment, const char *text, uint64_t since_unix_ns)
{
	time_t since = timespec_of(since_unix_ns).tv_sec, seconds;
	bool has_seconds = strchr(text, ':') != strrchr(text, ':');
	struct tm fields;
	const char *rest;

	localtime_r(&since, &fields);
	/* The minute that the file starts in is today's. */
	since -= has_seconds ? 0 : fields.tm_sec;
	fields.tm_sec = 0;
	rest = strptime(text, has_seconds ? "%H:%M:%S" : "%H:%M", &fields);
	if (!rest || *rest)
		return false;
	for (fields.tm_isdst = -1; (seconds = mktime(&fields)) >= 0 && seconds < since;
	     fields.tm_isdst = -1)
		fields.tm_mday++;
	*moment = (struct moment){ MOMENT_WALL, (uint64_t)seconds * NS_PER_S };
	return seconds >= 0;
}
