#include "option_values.h"

#include "base/clock.h"
#include "base/util.h"
#include "output/exporter.h"
#include "view/comparison.h"
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <pwd.h>
#include <string.h>

#define LIST_SEPARATORS ", \n"

static int parse_whole(const char *text, uint64_t min, uint64_t max, uint64_t *number,
		       struct error *err)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	if (isdigit((unsigned char)*text) && !*end && !errno && *number >= min && *number <= max)
		return 0;
	return error_set(err, -EINVAL, "expected a whole number from %llu to %llu",
			 (unsigned long long)min, (unsigned long long)max);
}

static int parse_seconds(const char *text, double max, uint64_t *ns, struct error *err)
{
	const double min = 0.01;
	double seconds;

	if (!duration_parse(text, &seconds) || !(seconds >= min && seconds <= max))
		return error_set(
			err, -EINVAL,
			"expected seconds from %g to %.0f, or a time such as 500ms, 1m or 2h", min,
			max);
	*ns = (uint64_t)llround(seconds * NS_PER_S);
	return 0;
}

int parse_duration(struct options *options, const char *value, struct error *err)
{
	return parse_seconds(value, INT_MAX, &options->duration_ns, err);
}

int parse_interval(struct options *options, const char *value, struct error *err)
{
	return parse_seconds(value, 86400, &options->interval_ns, err);
}

int parse_intervals(struct options *options, const char *value, struct error *err)
{
	return parse_whole(value, 1, INT_MAX, &options->intervals, err);
}

int parse_top(struct options *options, const char *value, struct error *err)
{
	return parse_whole(value, 1, INT_MAX, &options->top, err);
}

int parse_served_processes(struct options *options, const char *value, struct error *err)
{
	return parse_whole(value, 0, EXPORTER_MAX_PROCESSES, &options->served_processes, err);
}

int parse_expiry(struct options *options, const char *value, struct error *err)
{
	return parse_seconds(value, 86400, &options->expiry_ns, err);
}

/* A port alone is on loopback. After a bare colon it is on every address, as in Prometheus. */
int parse_listen(struct options *options, const char *value, struct error *err)
{
	const char *colon = strrchr(value, ':');
	int length = colon ? (int)(colon - value) : 0;
	bool has_brackets = length > 2 && value[0] == '[' && colon[-1] == ']';
	struct address *address = &options->address;
	uint64_t port;

	if (parse_whole(colon ? colon + 1 : value, 0, UINT16_MAX, &port, err) < 0 ||
	    length >= (int)sizeof(address->host) || (!has_brackets && strchr(value, ':') != colon))
		return error_set(err, -EINVAL, "expected ADDR:PORT, such as 0.0.0.0:%d or [::1]:%d",
				 DEFAULT_PORT, DEFAULT_PORT);
	if (length)
		snprintf(address->host, sizeof(address->host), "%.*s", length - 2 * has_brackets,
			 value + has_brackets);
	else
		snprintf(address->host, sizeof(address->host), colon ? "0.0.0.0" : DEFAULT_HOST);
	address->port = (uint16_t)port;
	options->names_address = true;
	return 0;
}

int parse_log_level(struct options *options, const char *value, struct error *err)
{
	uint64_t level;
	int rc = parse_whole(value, LOG_NONE, LOG_DETAIL, &level, err);

	options->log_level = rc ? LOG_NONE : (enum log_level)level;
	return rc;
}

int parse_min_latency(struct options *options, const char *value, struct error *err)
{
	return parse_whole(value, 0, UINT16_MAX, &options->min_latency, err);
}

static int parse_moment(const char *text, struct moment *moment, struct error *err)
{
	if (moment_parse(moment, text))
		return 0;
	return error_set(err, -EINVAL,
			 "expected seconds from the file's start, or a time such as 02:13, "
			 "'2030-01-31 02:13' or 2030-01-31T02:13:00Z");
}

int parse_from(struct options *options, const char *value, struct error *err)
{
	return parse_moment(value, &options->range.from, err);
}

int parse_to(struct options *options, const char *value, struct error *err)
{
	return parse_moment(value, &options->range.to, err);
}

int parse_keep(struct options *options, const char *value, struct error *err)
{
	static const char prefixes[] = "KMGT";
	char *unit;
	double bytes = strtod(value, &unit);
	const char *prefix;

	unit += strspn(unit, " ");
	prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
	if (prefix) {
		bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
		unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
	}
	if ((*unit && strcasecmp(unit, "B") != 0) || !(bytes >= KIB && bytes <= 0x1p50))
		return error_set(err, -EINVAL, "expected a size from 1K to 1024T, such as 500M");
	options->keep_bytes = (uint64_t)bytes;
	return 0;
}

int parse_gate(struct options *options, const char *value, struct error *err)
{
	char *end;

	options->has_gate = true;
	options->gate_points = strtod(value, &end);
	if (end == value || (*end && strcmp(end, "%") != 0) ||
	    !(options->gate_points >= 0 && options->gate_points <= 100))
		return error_set(err, -EINVAL, "expected percentage points from 0 to 100");
	return 0;
}

/* Returns the index of the word, or -EINVAL. */
static int parse_word(const char *value, const char *const *words, size_t count, struct error *err)
{
	error_set(err, -EINVAL, "expected");
	for (size_t i = 0; i < count; i++) {
		const char *separator = i + 1 < count ? "," : " or";
		size_t length = strlen(err->text);

		if (!strcasecmp(value, words[i]))
			return (int)i;
		snprintf(err->text + length, sizeof(err->text) - length, "%s %s",
			 i ? separator : "", words[i]);
	}
	return -EINVAL;
}

int parse_precision(struct options *options, const char *value, struct error *err)
{
	static const char *const words[] = {
		[PRECISION_LOW] = "low", [PRECISION_NORMAL] = "normal", [PRECISION_HIGH] = "high"
	};
	int index = parse_word(value, words, COUNT_OF(words), err);

	options->precision = (enum precision)MAX(index, 0);
	return MIN(index, 0);
}

int parse_sampler(struct options *options, const char *value, struct error *err)
{
	static const char *const words[] = { [SAMPLER_AUTO] = "auto",
					     [SAMPLER_HARDWARE] = "hardware",
					     [SAMPLER_SOFTWARE] = "software",
					     [SAMPLER_OFF] = "off" };
	int index = parse_word(value, words, COUNT_OF(words), err);

	options->sampler = (enum sampler_choice)MAX(index, 0);
	return MIN(index, 0);
}

int parse_event(struct options *options, const char *value, struct error *err)
{
	const char *words[CHAIN_EACH];
	int index;

	for (int event = 0; event < CHAIN_EACH; event++)
		words[event] = chain_event_name(event);
	index = parse_word(value, words, COUNT_OF(words), err);
	options->event = (enum chain_event)MAX(index, 0);
	return MIN(index, 0);
}

int parse_group_by(struct options *options, const char *value, struct error *err)
{
	const char *words[GROUPINGS];
	int index;

	for (int by = 0; by < GROUPINGS; by++)
		words[by] = group_by_name(by);
	index = parse_word(value, words, COUNT_OF(words), err);
	options->group_by = (enum group_by)MAX(index, 0);
	return MIN(index, 0);
}

void list_choice(struct error *err, const char *choice, bool is_first)
{
	size_t length = strlen(err->text);

	snprintf(err->text + length, sizeof(err->text) - length, "%s%s", is_first ? " " : ", ",
		 choice);
}

int parse_format(struct options *options, const char *value, struct error *err)
{
	error_set(err, -EINVAL, "expected one of");
	for (const struct format *format = formats; format->name; format++) {
		if (!strcasecmp(value, format->name)) {
			options->format = format;
			return 0;
		}
		list_choice(err, format->name, format == formats);
	}
	return -EINVAL;
}

/* Spaces and newlines part items too, as pidof and pgrep print them. */
static int parse_list(struct options *options, const char *value, option_parser *parse_item,
		      struct error *err)
{
	char *copy = estrdup(value), *state, *item;
	int rc;

	item = strtok_r(copy, LIST_SEPARATORS, &state);
	do
		rc = parse_item(options, item ?: "", err);
	while (!rc && (item = strtok_r(NULL, LIST_SEPARATORS, &state)));
	free(copy);
	return rc;
}

static int parse_view(struct options *options, const char *name, struct error *err)
{
	const struct view *all = options->command == COMMAND_DIFF ? comparison_views : views;
	const struct view *view = view_find_in(all, name);

	if (!view) {
		error_set(err, -EINVAL, "expected some of");
		for (view = all; view->name; view++)
			list_choice(err, view->name, view == all);
		return -EINVAL;
	}
	options->names_views = true;
	array_for_each(known, &options->views)
		if (*known == view)
			return 0;
	array_append(&options->views, view);
	return 0;
}

int parse_views(struct options *options, const char *value, struct error *err)
{
	return parse_list(options, value, parse_view, err);
}

static int parse_pid(struct options *options, const char *text, struct error *err)
{
	uint64_t pid;
	int rc = parse_whole(text, 1, INT_MAX, &pid, err);

	if (!rc)
		array_append(&options->scope.pids, (int)pid);
	ids_sort(&options->scope.pids);
	return rc;
}

int parse_pids(struct options *options, const char *value, struct error *err)
{
	return parse_list(options, value, parse_pid, err);
}

int parse_user(struct options *options, const char *value, struct error *err)
{
	const struct passwd *user = getpwnam(value);
	uint64_t uid = user ? user->pw_uid : 0;

	if (!user && parse_whole(value, 0, NO_UID - 1, &uid, err) < 0)
		return error_set(err, -EINVAL, "no such user");
	options->scope.has_uid = true;
	options->scope.uid = (uid_t)uid;
	return 0;
}

/* Leaves "/a/b", or "" for the root, however the slashes were typed. */
int parse_cgroup(struct options *options, const char *value, struct error *err)
{
	char *path = emalloc(strlen(value) + 2), *end = path;

	for (const char *at = value; *(at += strspn(at, "/")); at += strcspn(at, "/")) {
		*end++ = '/';
		end = mempcpy(end, at, strcspn(at, "/"));
	}
	*end = '\0';
	free(options->scope.cgroup);
	options->scope.cgroup = path;
	options->scope.is_unit = !fnmatch("+([!/]).@(service|scope)", value, FNM_EXTMATCH);
	if (strstr(path, "/../") || strstr(path, "/./") || !*value)
		return error_set(err, -EINVAL, "expected a path such as /system.slice");
	return 0;
}
