#include "output/writers.h"

#include "base/clock.h"
#include "base/memory.h"
#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* Spreadsheets run a cell that starts with one of these, even after spaces or within quotes. */
static bool looks_like_formula(const char *text)
{
	text += strspn(text, " ");
	return *text && strchr("=+-@", *text);
}

static void write_text(FILE *out, const char *untrusted)
{
	size_t size = TEXT_CLEAN_SIZE(strlen(untrusted));
	char *clean = emalloc(size);
	bool is_quoted;

	text_clean(clean, size, untrusted, TEXT_PRINTABLE, INT_MAX);
	/* Quotes tell empty from unknown, and keep a semicolon from splitting the cell. */
	is_quoted = !*clean || strpbrk(clean, ",;\" ");
	fputs(is_quoted ? "\"" : "", out);
	fputs(looks_like_formula(clean) ? "'" : "", out);
	for (const char *at = clean; *at; at++) {
		fputc(*at, out);
		if (*at == '"')
			fputc('"', out);
		/* Where the semicolon is the separator, our quotes do not start a cell. */
		if (*at == ';' && looks_like_formula(at + 1))
			fputc('\'', out);
	}
	fputs(is_quoted ? "\"" : "", out);
	free(clean);
}

static void write_names(FILE *out, const struct strings *untrusted)
{
	char *joined = names_join(untrusted, ";");

	write_text(out, joined);
	free(joined);
}

static void write_value(FILE *out, const struct value *value, enum unit unit)
{
	if (!value_is_known(value))
		return;
	if (unit_is_text(unit))
		write_text(out, value->text);
	else if (unit == UNIT_NAMES || unit == UNIT_FRAMES)
		write_names(out, value->names);
	else if (unit == UNIT_FLAG)
		fputs(value->figure.number ? "true" : "false", out);
	else if (unit == UNIT_ADDRESS)
		fprintf(out, "0x%" PRIx64, value->address);
	else if (unit == UNIT_LIST)
		for (size_t i = 0; i < value->list->count; i++)
			fprintf(out, "%s%d", i ? " " : "", value->list->items[i]);
	else
		fprintf(out, "%.*f", unit_is_integer(unit) ? 0 : 6, value->figure.number);
}

void csv_write_report(FILE *out, const struct report *report)
{
	const struct table *table = &report->tables[0].table;
	char time[TIME_TEXT_SIZE];

	if (report->is_first) {
		fputs("time,interval_s", out);
		for (const enum column_id *id = table->columns; *id; id++)
			fprintf(out, ",%s", columns[*id].key);
		fputc('\n', out);
	}
	format_time(time, report->frame->end_unix_ns);
	array_for_each(row, &table->rows) {
		fprintf(out, "%s,%.6f", time, seconds_of(report->frame->interval_ns));
		for (const enum column_id *id = table->columns; *id; id++) {
			struct value value = columns[*id].get(row);

			fputc(',', out);
			write_value(out, &value, columns[*id].unit);
		}
		fputc('\n', out);
	}
}
