#include "perf/record.h"

#include <string.h>

#define TRAILER_FIELDS                                                                             \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The unread words of a record. Reading past the end gives 0 and is remembered. */
struct cursor {
	const uint64_t *at, *end;
	bool overran;
};

static uint64_t take(struct cursor *cursor)
{
	if (cursor->at < cursor->end)
		return *cursor->at++;
	cursor->overran = true;
	return 0;
}

static void take_pair(struct cursor *cursor, int32_t *first, int32_t *second)
{
	uint64_t word = take(cursor);

	memcpy(first, &word, sizeof(*first));
	memcpy(second, (char *)&word + sizeof(*first), sizeof(*second));
}

static void take_who_when_where(struct record *record, struct cursor *cursor, uint64_t sample_type)
{
	int32_t reserved;

	if (sample_type & PERF_SAMPLE_TID)
		take_pair(cursor, &record->pid, &record->tid);
	if (sample_type & PERF_SAMPLE_TIME)
		record->time_ns = take(cursor);
	if (sample_type & PERF_SAMPLE_CPU)
		take_pair(cursor, &record->cpu, &reserved);
}

static bool decode_sample(struct record *record, struct cursor *cursor, uint64_t sample_type)
{
	record->kind = RECORD_SAMPLE;
	record->group.count = 0;
	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		record->event_id = take(cursor);
	take_who_when_where(record, cursor, sample_type);
	if (sample_type & PERF_SAMPLE_READ &&
	    !group_values_parse(&record->group, cursor->at, (size_t)(cursor->end - cursor->at)))
		return false;
	return !cursor->overran;
}

/* Every other record ends with the identifying part of a sample. This takes it off @body. */
static bool take_trailer(struct record *record, struct cursor *body, uint64_t sample_type)
{
	int words = __builtin_popcountll(sample_type & TRAILER_FIELDS);
	struct cursor trailer = *body;

	if (body->end - body->at < words)
		return false;
	trailer.at = body->end -= words;
	take_who_when_where(record, &trailer, sample_type);
	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		record->event_id = take(&trailer);
	return true;
}

static bool decode_side_band(struct record *record, const struct perf_event_header *raw,
			     struct cursor *body)
{
	switch (raw->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = raw->type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
		take_pair(body, &record->pid, &record->parent.pid);
		take_pair(body, &record->tid, &record->parent.tid);
		break;
	case PERF_RECORD_COMM:
		record->kind = RECORD_NAME;
		take_pair(body, &record->pid, &record->tid);
		record->name.text = (const char *)body->at;
		record->name.is_exec = raw->misc & PERF_RECORD_MISC_COMM_EXEC;
		return memchr(body->at, '\0', (size_t)(body->end - body->at) * sizeof(*body->at));
	case PERF_RECORD_SWITCH:
		record->kind = raw->misc & PERF_RECORD_MISC_SWITCH_OUT ? RECORD_SWITCH_OUT
								       : RECORD_SWITCH_IN;
		break;
	case PERF_RECORD_LOST:
		record->kind = RECORD_LOST;
		take(body);
		record->lost = take(body);
		break;
	case PERF_RECORD_THROTTLE:
		record->kind = RECORD_THROTTLE;
		break;
	default:
		break;
	}
	return !body->overran;
}

bool record_decode(struct record *record, const struct perf_event_header *raw, uint64_t sample_type)
{
	const uint64_t *words = (const void *)raw;
	struct cursor body = { .at = words + 1, .end = words + raw->size / sizeof(*words) };

	record->kind = RECORD_OTHER;
	record->event_id = record->time_ns = 0;
	record->pid = record->tid = ID_RELEASED;
	record->cpu = -1;
	if (raw->size < sizeof(*raw))
		return false;
	if (raw->type == PERF_RECORD_SAMPLE)
		return decode_sample(record, &body, sample_type);
	return take_trailer(record, &body, sample_type) && decode_side_band(record, raw, &body);
}
