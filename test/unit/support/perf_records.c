/* The records of perf_writer.h, laid out as in perf_event_open(2). */
#include "perf_writer.h"

#include <string.h>
#include <sys/mman.h>

enum {
	FIRST_OF_PERFS_OWN = 64,
	RECORD_ROUND = 68,
};

struct perf_event_attr memory_event(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.config = 0x1cd,
		.sample_period = 1000,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR,
		.precise_ip = 2,
		.mmap_data = true,
		.sample_id_all = true,
	};
}

static void add_if(struct blob *blob, uint64_t is_wanted, uint64_t number)
{
	if (is_wanted)
		blob_add64(blob, number);
}

static uint64_t pair(int low, int high)
{
	return (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}

static void add_trailer(struct blob *record, uint64_t fields, const struct happening *at)
{
	add_if(record, fields & PERF_SAMPLE_TID, pair(at->pid, at->tid));
	add_if(record, fields & PERF_SAMPLE_TIME, at->time_ns);
	add_if(record, fields & PERF_SAMPLE_ID, at->event + 1);
	add_if(record, fields & PERF_SAMPLE_CPU, pair(at->cpu, 0));
	add_if(record, fields & PERF_SAMPLE_IDENTIFIER, at->event + 1);
}

void write_record(struct perf_writer *writer, uint32_t type, uint16_t misc, const struct blob *body,
		  const struct happening *at)
{
	struct perf_event_header header = { type, misc };
	struct blob record;

	record.size = sizeof(header);
	blob_add(&record, body->bytes, body->size);
	if (at && writer->events[at->event].sample_id_all)
		add_trailer(&record, writer->events[at->event].sample_type, at);
	header.size = (uint16_t)record.size;
	memcpy(record.bytes, &header, sizeof(header));
	write_bytes(writer, &record, type >= FIRST_OF_PERFS_OWN);
}

/* A group of two values, one caller, 12 raw bytes, a branch, registers and a word of stack. */
static void add_fields_of_any_size(struct blob *body, const struct perf_event_attr *event,
				   const struct happening *at)
{
	const uint64_t values[] = { 2, 7, 1, 7, 2 }, branches[] = { 1, 7, 7, 7 };
	const uint64_t chain[] = { 3, PERF_CONTEXT_USER, at->ip, at->ip + 0x100 };
	const uint64_t raw[] = { 12, 7 }, stack[] = { 8, 7, 8 };
	uint64_t fields = event->sample_type;

	blob_add(body, values, fields & PERF_SAMPLE_READ ? sizeof(values) : 0);
	blob_add(body, chain, fields & PERF_SAMPLE_CALLCHAIN ? sizeof(chain) : 0);
	blob_add(body, raw, fields & PERF_SAMPLE_RAW ? sizeof(raw) : 0);
	blob_add(body, branches, fields & PERF_SAMPLE_BRANCH_STACK ? sizeof(branches) : 0);
	add_if(body, fields & PERF_SAMPLE_REGS_USER, PERF_SAMPLE_REGS_ABI_64);
	for (int i = __builtin_popcountll(event->sample_regs_user); i; i--)
		blob_add64(body, 7);
	blob_add(body, stack, fields & PERF_SAMPLE_STACK_USER ? sizeof(stack) : 0);
}

void write_sample(struct perf_writer *writer, struct happening at)
{
	uint64_t fields = writer->events[at.event].sample_type;
	struct blob body;

	body.size = 0;
	add_if(&body, fields & PERF_SAMPLE_IDENTIFIER, at.event + 1);
	add_if(&body, fields & PERF_SAMPLE_IP, at.ip);
	add_if(&body, fields & PERF_SAMPLE_TID, pair(at.pid, at.tid));
	add_if(&body, fields & PERF_SAMPLE_TIME, at.time_ns);
	add_if(&body, fields & PERF_SAMPLE_ADDR, at.address);
	add_if(&body, fields & PERF_SAMPLE_ID, at.event + 1);
	add_if(&body, fields & PERF_SAMPLE_CPU, pair(at.cpu, 0));
	add_if(&body, fields & PERF_SAMPLE_PERIOD, 1000);
	add_fields_of_any_size(&body, &writer->events[at.event], &at);
	add_if(&body, fields & PERF_SAMPLE_WEIGHT, at.weight);
	add_if(&body, fields & PERF_SAMPLE_DATA_SRC, at.source);
	add_if(&body, fields & PERF_SAMPLE_PHYS_ADDR, at.physical);
	write_record(writer, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &body, NULL);
}

void write_name(struct perf_writer *writer, struct happening at, const char *name, bool is_exec)
{
	struct blob body = { 0 };

	blob_add64(&body, pair(at.pid, at.tid));
	blob_add_text(&body, name);
	write_record(writer, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, &body,
		     &at);
}

static void write_task(struct perf_writer *writer, uint32_t type, struct happening at, int parent)
{
	struct blob body = { 0 };

	blob_add64(&body, pair(at.pid, parent));
	blob_add64(&body, pair(at.tid, parent));
	blob_add64(&body, at.time_ns);
	write_record(writer, type, 0, &body, &at);
}

void write_fork(struct perf_writer *writer, struct happening at, int parent)
{
	write_task(writer, PERF_RECORD_FORK, at, parent);
}

void write_exit(struct perf_writer *writer, struct happening at)
{
	write_task(writer, PERF_RECORD_EXIT, at, 1);
}

void write_mapping(struct perf_writer *writer, struct happening at, uint64_t size, uint64_t offset,
		   const char *path)
{
	bool is_file = path[0] == '/' && path[1] != '/';
	const uint64_t words[] = { pair(at.pid, at.tid),
				   at.address,
				   size,
				   offset,
				   is_file ? pair(8, 1) : 0,
				   is_file ? 4711 : 0,
				   0,
				   pair(is_file ? PROT_READ | PROT_EXEC : PROT_READ, MAP_PRIVATE) };
	struct blob body = { 0 };

	blob_add(&body, words, sizeof(words));
	blob_add_text(&body, path);
	write_record(writer, PERF_RECORD_MMAP2,
		     PERF_RECORD_MISC_USER | (is_file ? 0 : PERF_RECORD_MISC_MMAP_DATA), &body,
		     &at);
}

void write_lost(struct perf_writer *writer, struct happening at, uint64_t count)
{
	struct blob body = { 0 };

	blob_add64(&body, at.event + 1);
	blob_add64(&body, count);
	write_record(writer, PERF_RECORD_LOST, 0, &body, &at);
}

void write_round(struct perf_writer *writer)
{
	write_record(writer, RECORD_ROUND, 0, &(struct blob){ 0 }, NULL);
}
