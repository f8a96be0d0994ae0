#include "perf/record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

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

static uint64_t take_if(struct cursor *cursor, bool is_present)
{
	return is_present ? take(cursor) : 0;
}

/* Returns where @words words start, or NULL if there are not that many. */
static const uint64_t *take_words(struct cursor *cursor, uint64_t words)
{
	const uint64_t *start = cursor->at;

	if (words > (uint64_t)(cursor->end - cursor->at)) {
		cursor->overran = true;
		return NULL;
	}
	cursor->at += words;
	return start;
}

static void take_who_and_when(struct record *record, struct cursor *cursor, uint64_t sample_type)
{
	if (sample_type & PERF_SAMPLE_TID)
		take_pair(cursor, &record->pid, &record->tid);
	record->time_ns = take_if(cursor, sample_type & PERF_SAMPLE_TIME);
}

static void take_cpu(struct record *record, struct cursor *cursor, uint64_t sample_type)
{
	int32_t reserved;

	if (sample_type & PERF_SAMPLE_CPU)
		take_pair(cursor, &record->cpu, &reserved);
}

static void take_group(struct record *record, struct cursor *cursor)
{
	if (group_values_parse(&record->group, cursor->at, (size_t)(cursor->end - cursor->at)))
		cursor->at += GROUP_HEADER_WORDS + record->group.count;
	else
		cursor->overran = true;
}

/* A 32-bit size, then that many bytes, which together fill whole words. */
static void take_raw(struct sample_fields *sample, struct cursor *cursor)
{
	struct cursor peek = *cursor;
	int32_t size, data;

	take_pair(&peek, &size, &data);
	sample->raw = (const uint8_t *)cursor->at + sizeof(size);
	if (take_words(cursor, ((uint64_t)(uint32_t)size + sizeof(size) + 7) / 8))
		sample->raw_size = (uint32_t)size;
}

static bool decode_sample(struct record *record, const struct perf_event_header *raw,
			  struct cursor *cursor, uint64_t sample_type)
{
	struct sample_fields *sample = &record->sample;
	int mode = raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	record->kind = RECORD_SAMPLE;
	record->group.count = sample->raw_size = 0;
	sample->is_guest =
		mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
	record->event_id = take_if(cursor, sample_type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(cursor, sample_type & PERF_SAMPLE_IP);
	take_who_and_when(record, cursor, sample_type);
	sample->address = take_if(cursor, sample_type & PERF_SAMPLE_ADDR);
	take_cpu(record, cursor, sample_type);
	if (sample_type & PERF_SAMPLE_READ)
		take_group(record, cursor);
	sample->chain_length = take_if(cursor, sample_type & PERF_SAMPLE_CALLCHAIN);
	sample->chain = take_words(cursor, sample->chain_length);
	if (sample_type & PERF_SAMPLE_RAW)
		take_raw(sample, cursor);
	sample->weight = take_if(cursor, sample_type & PERF_SAMPLE_WEIGHT);
	sample->data_source = take_if(cursor, sample_type & PERF_SAMPLE_DATA_SRC);
	sample->physical = take_if(cursor, sample_type & PERF_SAMPLE_PHYS_ADDR);
	return !cursor->overran;
}

static const char *take_text(struct cursor *body)
{
	body->overran |=
		!memchr(body->at, '\0', (size_t)(body->end - body->at) * sizeof(*body->at));
	return body->overran ? "" : (const char *)body->at;
}

static void take_mapping(struct record *record, struct cursor *body)
{
	struct maps_entry *mapping = &record->mapping;
	int32_t major, minor, protection, flags;

	take_pair(body, &record->pid, &record->tid);
	mapping->start = take(body);
	mapping->end = mapping->start + take(body);
	mapping->offset = take(body);
	take_pair(body, &major, &minor);
	mapping->device = makedev((unsigned int)major, (unsigned int)minor);
	mapping->inode = take(body);
	take(body);
	take_pair(body, &protection, &flags);
	mapping->is_accessible = protection != PROT_NONE;
	mapping->is_executable = protection & PROT_EXEC;
	mapping->is_shared = flags & MAP_SHARED;
	mapping->name = take_text(body);
	if (!strcmp(mapping->name, "//anon"))
		mapping->name = "";
	body->overran |= mapping->end <= mapping->start;
}

/* Every other record ends with the identifying part of a sample. This takes it off @body. */
static bool take_trailer(struct record *record, struct cursor *body, uint64_t sample_type)
{
	int words = __builtin_popcountll(sample_type & TRAILER_FIELDS);
	struct cursor trailer = *body;

	if (body->end - body->at < words)
		return false;
	trailer.at = body->end -= words;
	take_who_and_when(record, &trailer, sample_type);
	take_cpu(record, &trailer, sample_type);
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
		record->name.text = take_text(body);
		record->name.is_exec = raw->misc & PERF_RECORD_MISC_COMM_EXEC;
		break;
	case PERF_RECORD_MMAP2:
		record->kind = RECORD_MAP;
		take_mapping(record, body);
		break;
	case PERF_RECORD_AUX:
		record->kind = RECORD_AUX;
		record->aux.offset = take(body);
		record->aux.size = take(body);
		record->aux.flags = take(body);
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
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
		return decode_sample(record, raw, &body, sample_type);
	return take_trailer(record, &body, sample_type) && decode_side_band(record, raw, &body);
}
