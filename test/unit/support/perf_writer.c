#include "perf_writer.h"

#include "base/util.h"
#include <string.h>

enum {
	RECORD_ATTR = 64,
	RECORD_BUILD_ID = 67,
	RECORD_FEATURE = 80,
	FILE_HEADER_BYTES = 104,
	BLOCKS_PER_NODE = 64,
};

static void require(bool condition)
{
	if (!condition)
		abort();
}

void blob_add(struct blob *blob, const void *bytes, size_t size)
{
	require(size <= sizeof(blob->bytes) - blob->size);
	memcpy(blob->bytes + blob->size, bytes, size);
	blob->size += size;
}

void blob_add32(struct blob *blob, uint32_t number)
{
	blob_add(blob, &number, sizeof(number));
}

void blob_add64(struct blob *blob, uint64_t number)
{
	blob_add(blob, &number, sizeof(number));
}

static void pad(struct blob *blob)
{
	while (blob->size % sizeof(uint64_t))
		blob_add(blob, "", 1);
}

void blob_add_text(struct blob *blob, const char *text)
{
	blob_add(blob, text, strlen(text) + 1);
	pad(blob);
}

void blob_add_string(struct blob *blob, const char *text)
{
	blob_add32(blob, (uint32_t)strlen(text) + 1);
	blob_add(blob, text, strlen(text) + 1);
}

static void put(const struct perf_writer *writer, const void *bytes, size_t size)
{
	require(fwrite(bytes, 1, size, writer->out) == size);
}

static void put_record(const struct perf_writer *writer, uint32_t type, const struct blob *body)
{
	struct perf_event_header header = { type, 0, (uint16_t)(sizeof(header) + body->size) };

	put(writer, &header, sizeof(header));
	put(writer, body->bytes, body->size);
}

static void pack(struct perf_writer *writer, ZSTD_inBuffer in, ZSTD_EndDirective directive)
{
	for (size_t unflushed = 1; in.pos < in.size || (directive == ZSTD_e_flush && unflushed);) {
		struct blob body = { 0 };
		uint8_t packed[sizeof(body.bytes) / 2];
		ZSTD_outBuffer out = { packed, writer->packed_bytes ?: sizeof(packed) };

		unflushed = ZSTD_compressStream2(writer->packer, &out, &in, directive);
		require(!ZSTD_isError(unflushed));
		if (!out.pos)
			continue;
		if (writer->compression == COMPRESSED_AND_PADDED)
			blob_add64(&body, out.pos);
		blob_add(&body, packed, out.pos);
		if (writer->compression == COMPRESSED_AND_PADDED)
			pad(&body);
		put_record(writer, writer->compression, &body);
	}
}

static void flush(struct perf_writer *writer)
{
	if (writer->packer)
		pack(writer, (ZSTD_inBuffer){ 0 }, ZSTD_e_flush);
}

static void add_cpu_list(struct blob *blob, int index, int cpus)
{
	char list[32];

	snprintf(list, sizeof(list), "%d-%d", index * cpus, (index + 1) * cpus - 1);
	blob_add_string(blob, list);
}

static void add_build_id(const struct perf_writer *writer, struct blob *blob)
{
	struct perf_event_header header = { RECORD_BUILD_ID, PERF_RECORD_MISC_USER | 1 << 15 };
	uint8_t id[24] = { [20] = sizeof(writer->build_id) };

	memcpy(id, &writer->build_id, sizeof(writer->build_id));
	blob_add(blob, &header, sizeof(header));
	blob_add32(blob, UINT32_MAX);
	blob_add(blob, id, sizeof(id));
	blob_add_text(blob, writer->built_path);
	header.size = (uint16_t)blob->size;
	memcpy(blob->bytes, &header, sizeof(header));
}

/* The CPUs of each socket, and of no core. */
static void add_sockets(const struct perf_writer *writer, struct blob *blob)
{
	int sockets = writer->sockets ?: writer->nodes;

	blob_add32(blob, (uint32_t)sockets);
	for (int socket = 0; socket < sockets; socket++)
		add_cpu_list(blob, socket, writer->nodes * writer->cpus_per_node / sockets);
	blob_add32(blob, 0);
}

static void add_nodes(const struct perf_writer *writer, struct blob *blob)
{
	blob_add32(blob, (uint32_t)writer->nodes);
	for (int node = 0; node < writer->nodes; node++) {
		blob_add32(blob, (uint32_t)node);
		blob_add64(blob, WRITTEN_NODE_BYTES / KIB);
		blob_add64(blob, WRITTEN_NODE_BYTES / KIB / 2);
		add_cpu_list(blob, node, writer->cpus_per_node);
	}
}

static void add_memory_blocks(const struct perf_writer *writer, struct blob *blob)
{
	blob_add64(blob, 1);
	blob_add64(blob, WRITTEN_NODE_BYTES / BLOCKS_PER_NODE);
	blob_add64(blob, (uint64_t)writer->nodes);
	for (uint64_t node = 0; node < (uint64_t)writer->nodes; node++) {
		blob_add64(blob, node);
		blob_add64(blob, (node + 1) * BLOCKS_PER_NODE);
		blob_add64(blob, (node + 1) * BLOCKS_PER_NODE);
		for (uint64_t word = 0; word <= node; word++)
			blob_add64(blob, word == node ? UINT64_MAX : 0);
	}
}

/* Empty if the file does not have it. */
static struct blob feature_of(const struct perf_writer *writer, unsigned int number)
{
	struct blob blob = { 0 };

	if (writer->replaced[number])
		return *writer->replaced[number];
	if (number == FEATURE_BUILD_ID && writer->built_path) {
		add_build_id(writer, &blob);
	} else if (number == FEATURE_CPU_COUNT && writer->nodes) {
		blob_add32(&blob, (uint32_t)(writer->nodes * writer->cpus_per_node));
		blob_add32(&blob, (uint32_t)(writer->nodes * writer->cpus_per_node));
	} else if (number == FEATURE_CPU_ID) {
		blob_add_string(&blob, "GenuineIntel,6,143,8");
	} else if (number == FEATURE_SOCKETS && writer->nodes) {
		add_sockets(writer, &blob);
	} else if (number == FEATURE_NODES && writer->nodes) {
		add_nodes(writer, &blob);
	} else if (number == FEATURE_PMUS) {
		blob_add32(&blob, 1);
		blob_add32(&blob, WRITTEN_IBS_TYPE);
		blob_add_string(&blob, "ibs_op");
	} else if (number == FEATURE_MEMORY && writer->nodes) {
		add_memory_blocks(writer, &blob);
	} else if (number == FEATURE_CLOCK && writer->has_clock) {
		blob_add32(&blob, 1);
		blob_add32(&blob, 1);
		blob_add64(&blob, WRITTEN_BOOT_UNIX_NS + 5);
		blob_add64(&blob, 5);
	}
	return blob;
}

static size_t attr_size_of(const struct perf_writer *writer)
{
	return writer->attr_size ?: sizeof(*writer->events);
}

static struct blob attr_of(const struct perf_writer *writer, size_t event)
{
	struct perf_event_attr attr = writer->events[event];
	struct blob blob = { 0 };

	attr.size = (uint32_t)attr_size_of(writer);
	blob_add(&blob, &attr, MIN(attr.size, sizeof(attr)));
	blob.size = attr.size;
	return blob;
}

static void begin_pipe(const struct perf_writer *writer)
{
	put(writer, "PERFILE2\x10\0\0\0\0\0\0", 16);
	for (size_t event = 0; event < writer->event_count; event++) {
		struct blob body = attr_of(writer, event);

		blob_add64(&body, event + 1);
		put_record(writer, RECORD_ATTR, &body);
	}
	for (unsigned int number = 0; number < COUNT_OF(writer->replaced); number++) {
		struct blob feature = feature_of(writer, number), body = { 0 };

		blob_add64(&body, number);
		blob_add(&body, feature.bytes, feature.size);
		if (feature.size && number == FEATURE_BUILD_ID)
			put(writer, feature.bytes, feature.size);
		else if (feature.size)
			put_record(writer, RECORD_FEATURE, &body);
	}
}

/* The header, the ids and the events, in that order. */
static void put_header(const struct perf_writer *writer, uint64_t data_size, uint64_t features)
{
	uint64_t entry_size = attr_size_of(writer) + 2 * sizeof(uint64_t);
	uint64_t entries = FILE_HEADER_BYTES + writer->event_count * sizeof(uint64_t);
	uint64_t entries_size = writer->event_count * entry_size;
	uint64_t header[12] = { FILE_HEADER_BYTES,	entry_size, entries,	   entries_size,
				entries + entries_size, data_size,  [8] = features };

	put(writer, "PERFILE2", 8);
	put(writer, header, sizeof(header));
	for (uint64_t id = 1; id <= writer->event_count; id++)
		put(writer, &id, sizeof(id));
	for (size_t event = 0; event < writer->event_count; event++) {
		struct blob entry = attr_of(writer, event);

		blob_add64(&entry, FILE_HEADER_BYTES + event * sizeof(uint64_t));
		blob_add64(&entry, sizeof(uint64_t));
		put(writer, entry.bytes, entry.size);
	}
}

void writer_begin(struct perf_writer *writer)
{
	if (writer->is_pipe)
		begin_pipe(writer);
	else
		put_header(writer, 0, 0);
	writer->data_offset = ftell(writer->out);
	writer->packer = writer->compression ? ZSTD_createCStream() : NULL;
}

static void end_file(const struct perf_writer *writer)
{
	uint64_t data_end = (uint64_t)ftell(writer->out), features = 0, section[2] = { data_end };
	long end;

	for (unsigned int number = 0; number < COUNT_OF(writer->replaced); number++)
		features |= (uint64_t) !!feature_of(writer, number).size << number;
	section[0] += (size_t)__builtin_popcountll(features) * sizeof(section);
	for (unsigned int number = 0; number < COUNT_OF(writer->replaced); number++) {
		section[0] += section[1];
		section[1] = feature_of(writer, number).size;
		put(writer, section, section[1] ? sizeof(section) : 0);
	}
	for (unsigned int number = 0; number < COUNT_OF(writer->replaced); number++) {
		struct blob feature = feature_of(writer, number);

		put(writer, feature.bytes, feature.size);
	}
	end = ftell(writer->out);
	require(!fseek(writer->out, 0, SEEK_SET));
	put_header(writer, data_end - (uint64_t)writer->data_offset, features);
	require(!fseek(writer->out, end, SEEK_SET));
}

void writer_end(struct perf_writer *writer)
{
	flush(writer);
	ZSTD_freeCStream(writer->packer);
	if (!writer->is_pipe && !writer->is_unfinished)
		end_file(writer);
	require(!fflush(writer->out));
}

void write_bytes(struct perf_writer *writer, const struct blob *record, bool is_perfs_own)
{
	if (writer->packer && !is_perfs_own) {
		pack(writer, (ZSTD_inBuffer){ record->bytes, record->size }, ZSTD_e_continue);
	} else {
		flush(writer);
		put(writer, record->bytes, record->size);
	}
}
