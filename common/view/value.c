#include "view/value.h"

#include "base/memory.h"
#include "base/util.h"
#include "host/topology.h"
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum {
	BAR_CELLS = 20
};

bool unit_sorts_ascending(enum unit unit)
{
	return unit == UNIT_ID || (unit >= UNIT_ADDRESS && unit != UNIT_BAR);
}

bool unit_is_text(enum unit unit)
{
	return unit == UNIT_TEXT || unit == UNIT_PATH;
}

bool unit_can_be_cut(enum unit unit)
{
	return unit_is_text(unit) || unit == UNIT_NAMES || unit == UNIT_FRAMES;
}

bool unit_is_integer(enum unit unit)
{
	return unit <= UNIT_RATE;
}

bool unit_is_left_aligned(enum unit unit)
{
	return unit >= UNIT_TEXT;
}

void value_add_share(struct value *value, int node, uint64_t part, uint64_t whole)
{
	struct shares *shares = &value->shares;
	int percent = whole ? (int)lround(100.0 * (double)part / (double)whole) : 0;
	int at = MIN(shares->count, SHARES_SHOWN);

	if (!percent || node == NO_NODE)
		return;
	shares->count++;
	for (; at > 0 && shares->largest[at - 1].percent < percent; at--)
		if (at < SHARES_SHOWN)
			shares->largest[at] = shares->largest[at - 1];
	if (at < SHARES_SHOWN) {
		shares->largest[at].node = node;
		shares->largest[at].percent = percent;
	}
	value->figure.state = FIGURE_KNOWN;
	value->figure.number = shares->largest[0].node * 1000.0 - shares->largest[0].percent;
}

int shares_width(size_t nodes, bool with_age)
{
	const char *usual = nodes > SHARES_SHOWN ? "0:40% 1:30% +2" : "0:60% 1:40%";

	return (int)(strlen(nodes > 1 ? usual : "0:100%") + with_age * strlen(" 59s"));
}

static void format_bytes(char *text, size_t size, double bytes)
{
	const char *prefix = "KMGTP";

	for (bytes /= KIB; bytes >= 1000 && prefix[1]; bytes /= KIB)
		prefix++;
	snprintf(text, size, "%.1f%c", bytes, *prefix);
}

void format_size(char *text, size_t size, uint64_t bytes)
{
	char *fraction;

	format_bytes(text, size, (double)bytes);
	fraction = strstr(text, ".0");
	if (fraction)
		memmove(fraction, fraction + 2, strlen(fraction + 2) + 1);
}

static void format_list(char *text, size_t size, const struct ids *list)
{
	size_t used = 0;

	for (size_t i = 0; i < list->count && used < size; i++)
		used += (size_t)snprintf(text + used, size - used, "%s%d", i ? " " : "",
					 list->items[i]);
}

static void format_shares(char *text, size_t size, const struct shares *shares)
{
	size_t used = 0;

	for (int i = 0; i < MIN(shares->count, SHARES_SHOWN); i++)
		used += (size_t)snprintf(text + used, size - used, "%s%d:%d%%", i ? " " : "",
					 shares->largest[i].node, shares->largest[i].percent);
	if (shares->count > SHARES_SHOWN)
		used += (size_t)snprintf(text + used, size - used, " +%d",
					 shares->count - SHARES_SHOWN);
	if (shares->age_s >= 100 * 60)
		snprintf(text + used, size - used, " %uh", shares->age_s / 3600);
	else if (shares->age_s >= 100)
		snprintf(text + used, size - used, " %um", shares->age_s / 60);
	else if (shares->age_s)
		snprintf(text + used, size - used, " %us", shares->age_s);
}

static void format_names(char *text, size_t size, const struct strings *names,
			 const char *separator)
{
	size_t used = 0;

	for (size_t i = 0; i < names->count && used < size; i++)
		used += (size_t)snprintf(text + used, size - used, "%s%s", i ? separator : "",
					 names->items[i]);
}

char *names_join(const struct strings *names, const char *separator)
{
	size_t size = 1;
	char *text;

	array_for_each(name, names)
		size += strlen(*name) + strlen(separator);
	text = ecalloc(size, 1);
	format_names(text, size, names, separator);
	return text;
}

static void format_bar(char *text, double share, enum text_style style)
{
	*text = '\0';
	for (int cell = 0; cell < (int)ceil(fmin(share, 1) * BAR_CELLS); cell++)
		text = stpcpy(text, style == TEXT_ASCII ? "#" : "\u2588");
}

const char *trend_mark(int height, enum text_style style)
{
	static const char *const marks[][TREND_HEIGHTS + 1] = {
		{ " ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587",
		  "\u2588" },
		{ " ", "_", ".", ":", "-", "=", "+", "*", "#" }
	};

	return marks[style == TEXT_ASCII][height];
}

static void format_trend(char *text, const uint8_t *heights, enum text_style style)
{
	for (int i = 0; i < TREND_LENGTH; i++)
		text = stpcpy(text, trend_mark(heights[i], style));
}

/* Of a path that is too long, the end. */
static void keep_end(char *text, enum text_style style, int max_width)
{
	const char *end = text + 2;

	if (max_width < 4 || text_width(text, style) <= max_width)
		return;
	while (text_width(end, style) > max_width - 2 || (*end & 0xc0) == 0x80)
		end++;
	memmove(text + 2, end, strlen(end) + 1);
	text[0] = text[1] = '.';
}

static void keep_start(char text[CELL_SIZE], enum text_style style, int max_width)
{
	char start[CELL_SIZE - 2];

	if (max_width < 4 || max_width == INT_MAX || text_width(text, style) <= max_width)
		return;
	text_clean(start, sizeof(start), text, style, max_width - 2);
	snprintf(text, CELL_SIZE, "%s..", start);
}

static void format_known(char *text, size_t size, const struct value *value, enum unit unit,
			 enum text_style style)
{
	double number = value->figure.number;

	switch (unit) {
	case UNIT_ID:
	case UNIT_NUMBER:
	case UNIT_WHOLE:
		snprintf(text, size, "%.0f", number);
		break;
	case UNIT_COUNT:
		snprintf(text, size, "%.1f", number / 1000);
		break;
	case UNIT_BYTES:
		format_bytes(text, size, number);
		break;
	case UNIT_GIB:
		snprintf(text, size, "%.1fG", number / GIB);
		break;
	case UNIT_MIB:
	case UNIT_MB:
		snprintf(text, size, "%.1f%s", number / MIB, unit == UNIT_MB ? "MB" : "");
		break;
	case UNIT_RATE:
		snprintf(text, size, "%.*f", fabs(number) < 1e9 ? 3 : 1, number / 1e9);
		break;
	case UNIT_TREND:
		format_trend(text, value->heights, style);
		break;
	case UNIT_SECONDS:
		snprintf(text, size, "%.3f", number);
		break;
	case UNIT_TENTHS:
	case UNIT_HUNDREDTHS:
		snprintf(text, size, "%.*f", unit == UNIT_TENTHS ? 1 : 2, number);
		break;
	case UNIT_ADDRESS:
		snprintf(text, size, "%" PRIX64, value->address);
		break;
	case UNIT_NAMES:
	case UNIT_FRAMES:
		format_names(text, size, value->names, unit == UNIT_NAMES ? ", " : " < ");
		break;
	case UNIT_BAR:
		format_bar(text, number, style);
		break;
	case UNIT_TEXT:
	case UNIT_PATH:
		snprintf(text, size, "%s", value->text);
		break;
	case UNIT_FLAG:
		snprintf(text, size, "%s", number ? "yes" : "no");
		break;
	case UNIT_LIST:
		format_list(text, size, value->list);
		break;
	case UNIT_SHARES:
		format_shares(text, size, &value->shares);
		break;
	}
}

int value_format(char cell[CELL_SIZE], const struct value *value, enum unit unit,
		 enum text_style style, int max_width)
{
	size_t mark = value->figure.is_estimate;
	char text[CELL_SIZE];

	/* Not an initializer, which would clear the whole buffer for each cell. */
	memcpy(text, "-", 2);
	if (value->is_blank) {
		*text = '\0';
	} else if (value_is_known(value)) {
		memcpy(text, "~", 2);
		if (value->is_change && value->figure.number >= 0)
			text[mark++] = '+';
		format_known(text + mark, sizeof(text) - mark, value, unit, style);
		/* A change that rounds to nothing has no direction. */
		if (value->is_change && text[mark] == '-' &&
		    !text[mark + strspn(text + mark, "-0.")])
			text[mark] = '+';
		if (unit == UNIT_PATH)
			keep_end(text, style, max_width);
		else if (unit_can_be_cut(unit))
			keep_start(text, style, max_width);
		/* A blank cell would make the next column look like this one. */
		if (!text[strspn(text, " ")] && unit != UNIT_BAR && unit != UNIT_TREND)
			memcpy(text, "\"\"", 3);
	}
	return text_clean(cell, CELL_SIZE, text, style, max_width);
}

bool value_is_known(const struct value *value)
{
	return value->figure.state == FIGURE_KNOWN && isfinite(value_plain_number(value));
}

double value_plain_number(const struct value *value)
{
	return round(value->figure.number * 1e6) / 1e6;
}
