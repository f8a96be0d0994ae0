#include "output/writers.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/util.h"
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define MAX_HELD_BYTES MIB

/* Held back, so that a run that ends meanwhile leaves no part of a document of the usual size. */
struct json_line {
	FILE *out;
	struct bytes held;
};

/* With our allocator, no call of jansson's fails for memory. */
static void __attribute__((constructor)) share_allocator(void)
{
	json_set_alloc_funcs(emalloc, free);
}

json_t *json_of_text(const char *untrusted)
{
	size_t size = TEXT_CLEAN_SIZE(strlen(untrusted));
	char *clean = emalloc(size);
	json_t *string;

	text_clean(clean, size, untrusted, TEXT_UNICODE, INT_MAX);
	string = json_string(clean);
	free(clean);
	return string;
}

json_t *json_text_or_null(const char *untrusted)
{
	return *untrusted ? json_of_text(untrusted) : json_null();
}

json_t *json_of_texts(const struct strings *untrusted)
{
	json_t *texts = json_array();

	array_for_each(text, untrusted)
		json_array_append_new(texts, json_of_text(*text));
	return texts;
}

static json_t *json_of_notes(const struct report *report)
{
	struct strings sentences = { 0 };
	json_t *texts;

	report_format_notes(report, &sentences);
	texts = json_of_texts(&sentences);
	strings_free(&sentences);
	return texts;
}

/* jansson's integers are signed, so the largest are written as reals. */
static json_t *json_of_count(uint64_t count)
{
	return count > INT64_MAX ? json_real((double)count) : json_integer((json_int_t)count);
}

static json_t *json_of_value(const struct value *value, enum unit unit)
{
	json_t *list;

	if (!value_is_known(value))
		return json_null();
	if (unit_is_text(unit))
		return json_of_text(value->text);
	if (unit == UNIT_FLAG)
		return json_boolean(value->figure.number);
	if (unit == UNIT_ADDRESS)
		return json_sprintf("0x%" PRIx64, value->address);
	if (unit == UNIT_NAMES || unit == UNIT_FRAMES)
		return json_of_texts(value->names);
	if (unit_is_integer(unit) && fabs(value->figure.number) < 0x1p63)
		return json_integer((json_int_t)value->figure.number);
	if (unit != UNIT_LIST)
		return json_real(value_plain_number(value));
	list = json_array();
	array_for_each(item, value->list)
		json_array_append_new(list, json_integer(*item));
	return list;
}

static json_t *json_of_row(const struct table *table, const struct row *row)
{
	json_t *object = json_object();

	for (const enum column_id *id = table->columns; *id; id++) {
		struct value value = columns[*id].get(row);

		json_object_set_new(object, columns[*id].key,
				    json_of_value(&value, columns[*id].unit));
	}
	return object;
}

json_t *json_of_table(const struct table *table)
{
	json_t *rows = json_array();

	array_for_each(row, &table->rows)
		json_array_append_new(rows, json_of_row(table, row));
	return rows;
}

static void write_held(struct json_line *line)
{
	fwrite(line->held.items, line->held.count, 1, line->out);
	line->held.count = 0;
}

static int add_bytes(const char *text, size_t size, void *context)
{
	struct json_line *line = context;

	if (line->held.count > MAX_HELD_BYTES)
		write_held(line);
	array_reserve(&line->held, line->held.count + size + 1);
	memcpy(line->held.items + line->held.count, text, size);
	line->held.count += size;
	return 0;
}

static void add_text(struct json_line *line, const char *text)
{
	add_bytes(text, strlen(text), line);
}

/* Releases @value. ASCII, so that no name can send controls to a terminal that shows it. */
static void add_value(struct json_line *line, json_t *value, size_t flags)
{
	json_dump_callback(value, add_bytes, line,
			   flags | JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	json_decref(value);
}

/* Row by row, because jansson's values take several times the room of their text. */
static void add_table(struct json_line *line, const struct named_table *named)
{
	add_text(line, ",");
	add_value(line, json_string(named->name), JSON_ENCODE_ANY);
	add_text(line, ":[");
	array_for_each(row, &named->table.rows) {
		if (row != named->table.rows.items)
			add_text(line, ",");
		add_value(line, json_of_row(&named->table, row), 0);
	}
	add_text(line, "]");
}

static void end_line(struct json_line *line)
{
	add_text(line, "\n");
	write_held(line);
	array_free(&line->held);
}

void json_write_line(FILE *out, json_t *document)
{
	struct json_line line = { out };

	add_value(&line, document, 0);
	end_line(&line);
}

static json_t *json_of_share(uint64_t part, uint64_t whole)
{
	return json_of_value(
		&(struct value){ { whole ? FIGURE_KNOWN : FIGURE_UNKNOWN,
				   .number = 100.0 * (double)part / (double)(whole ?: 1) } },
		UNIT_TENTHS);
}

static json_t *json_of_sampling(const struct profile *profile, const struct sample_summary *summary)
{
	return json_pack(
		"{so so so so so so so sI sb so sb}", "sampler",
		json_text_or_null(profile->sampler), "samples", json_of_count(summary->samples),
		"unmapped_pct",
		json_of_share(summary->unmapped,
			      profile->lacks_data_mappings ? 0 : summary->accesses),
		"unlocated_pct", json_of_share(summary->unlocated, summary->accesses),
		"unnamed_pct",
		json_of_share(summary->unnamed, summary->has_names ? summary->samples : 0),
		"simplified", json_of_count(profile->simplified), "dropped",
		json_of_count(profile->dropped), "min_latency_cycles",
		(json_int_t)profile->min_latency, "only_l3_misses", profile->only_l3_misses,
		"unresolved_pct",
		json_of_share(summary->unresolved, profile->is_estimated ? summary->samples : 0),
		"pages_migrated", profile->pages_migrated);
}

static json_t *json_of_heading(const struct report *report)
{
	const struct frame *frame = report->frame;
	char time[TIME_TEXT_SIZE];

	format_time(time, frame->end_unix_ns);
	return json_pack(
		"{si so sf so so so so}", "schema", SCHEMA_VERSION, "time", json_text_or_null(time),
		"interval_s", seconds_of(frame->interval_ns), "samples",
		json_of_count(frame->samples), "lost", json_of_count(frame->lost), "self_cpu_s",
		frame->access == ACCESS_SAMPLES ? json_null()
						: json_real(seconds_of(frame->self_cpu_ns)),
		"notes", json_of_notes(report));
}

static json_t *json_of_origin(const struct frame *frame)
{
	return json_pack("{so so}", "host", json_text_or_null(frame->host), "kernel",
			 json_text_or_null(frame->kernel));
}

void json_write_report(FILE *out, const struct report *report)
{
	json_t *document = json_of_heading(report);
	struct json_line line = { out };

	if (report->before) {
		json_t *before = json_of_heading(&(struct report){ report->before });

		json_object_update_new(before, json_of_origin(report->before));
		json_object_set_new(document, "before", before);
	}
	if (report->sampling)
		json_object_set_new(document, "sampling",
				    json_of_sampling(report->frame->profile, report->sampling));
	add_text(&line, "{");
	add_value(&line, document, JSON_EMBED);
	for (size_t i = 0; i < report->table_count; i++)
		add_table(&line, &report->tables[i]);
	add_text(&line, ",");
	add_value(&line, json_of_origin(report->frame), JSON_EMBED);
	add_text(&line, "}");
	end_line(&line);
}
