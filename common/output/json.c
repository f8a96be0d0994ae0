#include "output/writers.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/memory.h"
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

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

json_t *json_of_table(const struct table *table)
{
	json_t *rows = json_array();

	array_for_each(row, &table->rows) {
		json_t *object = json_object();

		for (const enum column_id *id = table->columns; *id; id++) {
			struct value value = columns[*id].get(row);

			json_object_set_new(object, columns[*id].key,
					    json_of_value(&value, columns[*id].unit));
		}
		json_array_append_new(rows, object);
	}
	return rows;
}

static int add_to_line(const char *text, size_t size, void *context)
{
	struct bytes *line = context;

	array_reserve(line, line->count + size + 1);
	memcpy(line->items + line->count, text, size);
	line->count += size;
	return 0;
}

void json_write_line(FILE *out, json_t *document)
{
	/* ASCII, so that no name can send controls to a terminal that shows the output. */
	size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
	struct bytes line = { 0 };

	/* In one piece, so that a run that ends meanwhile leaves no part of a document. */
	json_dump_callback(document, add_to_line, &line, flags);
	add_to_line("\n", 1, &line);
	fwrite(line.items, line.count, 1, out);
	json_decref(document);
	array_free(&line);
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

void json_write_report(FILE *out, const struct report *report)
{
	json_t *document = json_of_heading(report);

	if (report->before)
		json_object_set_new(document, "before",
				    json_of_heading(&(struct report){ report->before }));
	if (report->sampling)
		json_object_set_new(document, "sampling",
				    json_of_sampling(report->frame->profile, report->sampling));
	for (size_t i = 0; i < report->table_count; i++)
		json_object_set_new(document, report->tables[i].name,
				    json_of_table(&report->tables[i].table));
	json_write_line(out, document);
}
