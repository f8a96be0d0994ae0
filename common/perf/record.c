#include "perf/record.h"

#include "base/util.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

/* Spelled out, because older kernel headers lack them. */
enum {
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
	FORMAT_LOST = 1 << 4,
	BRANCH_HARDWARE_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
	MISC_DROPPED_BY_FILTER = 1 << 15,
};
enum {
	BRANCH_WORDS = 3,
	FILE_IDENTITY_WORDS = 3
};

#define TRAILER_FIELDS                                                                             \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |             \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define OWN_READ_FORMAT (PERF_FORMAT_GROUP | READ_TIMES)

/* The unread words of a record. Reading past the end gives 0 and is remembered. */
struct cursor {
	const uint64_t *at, *end;
	bool overran, has_swapped_pairs;
};

static inline uint64_t take(struct cursor *cursor)
{
	if (cursor->at < cursor->end)
		return *cursor->at++;
	cursor->overran = true;
	return 0;
}

static inline void take_pair(struct cursor *cursor, int32_t *first, int32_t *second)
{
	uint64_t word = take(cursor);

	if (cursor->has_swapped_pairs)
		word = word << 32 | word >> 32;
	memcpy(first, &word, sizeof(*first));
	memcpy(second, (char *)&word + sizeof(*first), sizeof(*second));
}

static uint64_t take_if(struct cursor *cursor, bool is_present)
{
	return is_present ? take(cursor) : 0;
}

/* Returns where @words words start, or NULL if there are not that many. */
static inline const uint64_t *take_words(struct cursor *cursor, uint64_t words)
{
	const uint64_t *start = cursor->at;

	if (words > (uint64_t)(cursor->end - cursor->at)) {
		cursor->overran = true;
		return NULL;
	}
	cursor->at += words;
	return start;
}

static inline void take_who_and_when(struct record *record, struct cursor *cursor,
				     uint64_t sample_type)
{
	if (sample_type & PERF_SAMPLE_TID)
		take_pair(cursor, &record->pid, &record->tid);
	record->time_ns = take_if(cursor, sample_type & PERF_SAMPLE_TIME);
}

static inline void take_id_and_cpu(struct record *record, struct cursor *cursor,
				   uint64_t sample_type)
{
	int32_t reserved;

	if (sample_type & PERF_SAMPLE_ID)
		record->event_id = take(cursor);
	take_if(cursor, sample_type & PERF_SAMPLE_STREAM_ID);
	if (sample_type & PERF_SAMPLE_CPU)
		take_pair(cursor, &record->cpu, &reserved);
}

/* A count of items. No record has room for more, and sizes made from it cannot overflow. */
static uint64_t take_count(struct cursor *cursor)
{
	uint64_t count = take(cursor);

	return MIN(count, UINT16_MAX);
}

static void take_values(struct record *record, struct cursor *cursor, uint64_t read_format)
{
	uint64_t count;

	if (read_format == OWN_READ_FORMAT &&
	    group_values_parse(&record->group, cursor->at, (size_t)(cursor->end - cursor->at))) {
		cursor->at += GROUP_HEADER_WORDS + record->group.count;
		return;
	}
	count = read_format & PERF_FORMAT_GROUP ? take_count(cursor) : 1;
	take_words(cursor, __builtin_popcountll(read_format & READ_TIMES));
	take_words(cursor, count * (1 + __builtin_popcountll(read_format &
							     (PERF_FORMAT_ID | FORMAT_LOST))));
}

/* A 32-bit size, then that many bytes, which together fill whole words. */
static void take_raw(struct sample_fields *sample, struct cursor *cursor)
{
	struct cursor peek = *cursor;
	int32_t size, data;

	take_pair(&peek, &size, &data);
	sample->raw = (const uint8_t *)cursor->at + sizeof(size);
	take_words(cursor, ((uint64_t)(uint32_t)size + sizeof(size) + 7) / 8);
	sample->raw_size = cursor->overran ? 0 : (uint32_t)size;
}

static void skip_branches(struct cursor *cursor, const struct record_format *format)
{
	uint64_t count = take_count(cursor);

	take_words(cursor,
		   format->has_branch_index + count * (BRANCH_WORDS + format->has_branch_counters));
}

static void take_user_registers(struct sample_fields *sample, struct cursor *cursor,
				const struct record_format *format)
{
	size_t count = format->user_registers;

	sample->user_registers.mask = format->user_register_mask;
	sample->user_registers.abi = (enum perf_sample_regs_abi)take(cursor);
	if (sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	sample->user_registers.values = take_words(cursor, count);
	sample->user_registers.count = sample->user_registers.values ? count : 0;
}

/* Its size in bytes and, unless that is 0, the bytes and how many of them are in use. */
static void take_user_stack(struct sample_fields *sample, struct cursor *cursor)
{
	uint64_t size = take(cursor), used;

	if (!size)
		return;
	sample->stack = (const uint8_t *)take_words(cursor, size / sizeof(uint64_t));
	used = take(cursor);
	sample->stack_size = sample->stack ? MIN(used, size & -sizeof(uint64_t)) : 0;
}

static void take_fields_of_any_size(struct record *record, struct cursor *cursor,
				    const struct record_format *format)
{
	struct sample_fields *sample = &record->sample;
	uint64_t sample_type = format->sample_type;

	if (sample_type & PERF_SAMPLE_READ)
		take_values(record, cursor, format->read_format);
	sample->chain_length = take_if(cursor, sample_type & PERF_SAMPLE_CALLCHAIN);
	sample->chain = take_words(cursor, sample->chain_length);
	if (sample_type & PERF_SAMPLE_RAW)
		take_raw(sample, cursor);
	if (sample_type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(cursor, format);
	if (sample_type & PERF_SAMPLE_REGS_USER)
		take_user_registers(sample, cursor, format);
	if (sample_type & PERF_SAMPLE_STACK_USER)
		take_user_stack(sample, cursor);
}

/* What follows the size of the page is of no use to us. */
static bool decode_sample(struct record *record, const struct perf_event_header *raw,
			  struct cursor body, const struct record_format *format)
{
	struct sample_fields *sample = &record->sample;
	struct cursor *cursor = &body;
	uint64_t sample_type = format->sample_type;
	int mode = raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	record->kind = RECORD_SAMPLE;
	record->group.count = sample->raw_size = sample->user_registers.count = 0;
	sample->stack_size = 0;
	sample->user_registers.values = NULL;
	sample->user_registers.abi = PERF_SAMPLE_REGS_ABI_NONE;
	sample->is_guest =
		mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
	record->event_id = take_if(cursor, sample_type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(cursor, sample_type & PERF_SAMPLE_IP);
	take_who_and_when(record, cursor, sample_type);
	sample->address = take_if(cursor, sample_type & PERF_SAMPLE_ADDR);
	take_id_and_cpu(record, cursor, sample_type);
	sample->period = take_if(cursor, sample_type & PERF_SAMPLE_PERIOD);
	take_fields_of_any_size(record, cursor, format);
	sample->weight = take_if(cursor, sample_type & (PERF_SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	/* The upper half holds other latencies than the access's. */
	if (sample_type & SAMPLE_WEIGHT_STRUCT)
		sample->weight &= UINT32_MAX;
	sample->data_source = take_if(cursor, sample_type & PERF_SAMPLE_DATA_SRC);
	take_if(cursor, sample_type & PERF_SAMPLE_TRANSACTION);
	if (take_if(cursor, sample_type & PERF_SAMPLE_REGS_INTR) != PERF_SAMPLE_REGS_ABI_NONE)
		take_words(cursor, format->interrupt_registers);
	sample->physical = take_if(cursor, sample_type & PERF_SAMPLE_PHYS_ADDR);
	if (sample_type & SAMPLE_DATA_PAGE_SIZE) {
		take_if(cursor, sample_type & SAMPLE_CGROUP);
		sample->page_bytes = take(cursor);
	}
	return !cursor->overran;
}

static const char *take_text(struct cursor *body)
{
	body->overran |=
		!memchr(body->at, '\0', (size_t)(body->end - body->at) * sizeof(*body->at));
	return body->overran ? "" : (const char *)body->at;
}

/* A byte for its size, three reserved ones, and the id. */
static void take_build_id(struct record *record, struct cursor *body)
{
	const uint8_t *bytes = (const uint8_t *)take_words(body, FILE_IDENTITY_WORDS);

	if (!bytes)
		return;
	record->build_id_size = MIN(bytes[0], RECORD_BUILD_ID_BYTES);
	record->build_id = bytes + sizeof(uint32_t);
}

static void take_inode(struct maps_entry *mapping, struct cursor *body)
{
	int32_t major, minor;

	take_pair(body, &major, &minor);
	mapping->device = makedev((unsigned int)major, (unsigned int)minor);
	mapping->inode = take(body);
	take(body);
}

static void take_mapping(struct record *record, const struct perf_event_header *raw,
			 struct cursor *body)
{
	struct maps_entry *mapping = &record->mapping;
	/* The old kind of record tells only code from data. */
	int32_t protection = raw->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_READ : PROT_EXEC,
		flags = 0;

	take_pair(body, &record->pid, &record->tid);
	mapping->start = take(body);
	mapping->end = mapping->start + take(body);
	mapping->offset = take(body);
	mapping->device = mapping->inode = record->build_id_size = 0;
	if (raw->type == PERF_RECORD_MMAP2) {
		if (raw->misc & MISC_MMAP_BUILD_ID)
			take_build_id(record, body);
		else
			take_inode(mapping, body);
		take_pair(body, &protection, &flags);
	}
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
	take_id_and_cpu(record, &trailer, sample_type);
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
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		record->kind = RECORD_MAP;
		take_mapping(record, raw, body);
		break;
	case PERF_RECORD_AUX:
		record->kind = RECORD_AUX;
		record->aux.offset = take(body);
		record->aux.size = take(body);
		record->aux.flags = take(body);
		break;
	case PERF_RECORD_ITRACE_START:
		record->kind = RECORD_SWITCH_IN;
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
	case PERF_RECORD_LOST_SAMPLES:
		/* What a filter of the user's has dropped is no loss. */
		if (!(raw->misc & MISC_DROPPED_BY_FILTER))
			record->kind = RECORD_LOST_SAMPLES;
		record->lost = take(body);
		break;
	case PERF_RECORD_THROTTLE:
		record->kind = RECORD_THROTTLE;
		break;
	case PERF_RECORD_UNTHROTTLE:
		record->kind = RECORD_UNTHROTTLE;
		break;
	default:
		break;
	}
	return !body->overran;
}

struct record_format record_format_of(const struct perf_event_attr *attr)
{
	return (struct record_format){
		.sample_type = attr->sample_type,
		.read_format = attr->read_format,
		.user_register_mask = attr->sample_regs_user,
		.user_registers = (uint8_t)__builtin_popcountll(attr->sample_regs_user),
		.interrupt_registers = (uint8_t)__builtin_popcountll(attr->sample_regs_intr),
		.has_branch_index = attr->branch_sample_type & BRANCH_HARDWARE_INDEX,
		.has_branch_counters = attr->branch_sample_type & BRANCH_COUNTERS,
		.has_trailer = attr->sample_id_all,
	};
}

bool record_decode_as(struct record *record, const struct perf_event_header *raw,
		      const struct record_format *format)
{
	const uint64_t *words = (const void *)raw;
	struct cursor body = { .at = words + 1,
			       .end = words + raw->size / sizeof(*words),
			       .has_swapped_pairs = format->has_swapped_pairs };

	record->kind = RECORD_OTHER;
	record->event_id = record->time_ns = 0;
	record->pid = record->tid = ID_RELEASED;
	record->cpu = -1;
	if (raw->size < sizeof(*raw))
		return false;
	if (raw->type == PERF_RECORD_SAMPLE)
		return decode_sample(record, raw, body, format);
	if (format->has_trailer && !take_trailer(record, &body, format->sample_type))
		return false;
	return decode_side_band(record, raw, &body);
}

/* There is one at each context switch. Flattened, this has no test for a field that is absent. */
static __attribute__((flatten)) bool decode_counted(struct record *record,
						    const struct perf_event_header *raw)
{
	static const struct record_format format = { CPU_SAMPLE_TYPE, OWN_READ_FORMAT,
						     .has_trailer = true };

	return record_decode_as(record, raw, &format);
}

bool record_decode(struct record *record, const struct perf_event_header *raw, uint64_t sample_type)
{
	const struct record_format format = { sample_type, OWN_READ_FORMAT, .has_trailer = true };

	if (sample_type == CPU_SAMPLE_TYPE)
		return decode_counted(record, raw);
	return record_decode_as(record, raw, &format);
}
