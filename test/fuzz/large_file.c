/*
 * Writes a file with a chosen number of something to standard output, for limits.sh.
 *
 *   large_file list COUNT ITEM TAG...      a recording; the tags lead outwards from the list, and
 *                                          ITEM is the bytes of each record, in hexadecimal
 *   large_file bytes COUNT                 a recording with an interval of so many zeros
 *   large_file heads COUNT                 a recording whose heads each claim half of it
 *   large_file chain DEPTH                 a recording with one call chain
 *   large_file machine NODES CPUS THREADS  perf.data, with a sample of each thread
 *   large_file maps PROCESSES COUNT BYTES  perf.data, with COUNT mappings of a path of BYTES in
 *                                          each process, and a sample in the last mapping.
 *                                          The others inherit them from the first
 *   large_file own PROCESSES COUNT BYTES   the same, but each process maps its own
 *   large_file files COUNT                 the same, with so many files at one address in turn
 *   large_file execs COUNT                 perf.data, with so many sampled threads and then execs
 */
#include "../unit/support/perf_writer.h"
#include "recording/format.h"
#include "wire_parts.h"
#include <string.h>

static void require(bool condition)
{
	if (!condition)
		abort();
}

static long number_in(const char *text)
{
	return strtol(text, NULL, 10);
}

/* The real writer refuses what is past a limit, so the body is packed here. */
static void write_body(const void *plain, size_t size)
{
	struct recording_writer writer = { 0 };
	size_t room = ZSTD_compressBound(size);

	array_reserve(&writer.packed, HEAD_BYTES + room);
	writer.packed.count =
		HEAD_BYTES + ZSTD_compress(writer.packed.items + HEAD_BYTES, room, plain, size, 1);
	recording_write(&writer, stdout);
	recording_write_end(&writer, stdout);
	recording_writer_free(&writer);
}

static void write_list(long count, const char *hex, char **tags)
{
	struct bytes item = { 0 }, value = { 0 };

	for (; hex[0] && hex[1]; hex += 2)
		bytes_add(&item, &(uint8_t){ strtol((char[3]){ hex[0], hex[1] }, NULL, 16) }, 1);
	wire_put_count(&value, count);
	while (count--)
		wire_put_part(&value, item.items, item.count);
	for (; *tags; tags++) {
		struct bytes field = { 0 };

		bytes_add(&field, &(uint8_t){ number_in(*tags) }, 1);
		wire_put_part(&field, value.items, value.count);
		array_free(&value);
		value = field;
	}
	write_body(value.items, value.count);
	array_free(&item);
	array_free(&value);
}

static void write_zeros(long count)
{
	void *zeros = calloc(1, count);

	require(zeros);
	write_body(zeros, count);
	free(zeros);
}

static void write_heads(long count)
{
	const uint64_t marker = 0x0123456789abcdef, size = count * HEAD_BYTES / 2;
	const uint64_t header[HEADER_WORDS - 1] = { RECORDING_VERSION, marker };
	const uint64_t head[HEAD_WORDS] = { marker, size, [HEAD_CHECK] = marker ^ size };

	fputs(RECORDING_MAGIC, stdout);
	fwrite(header, sizeof(header), 1, stdout);
	while (count--)
		fwrite(head, sizeof(head), 1, stdout);
}

static void write_chain(long depth)
{
	struct frame frame = { .profile = profile_new(PROFILE_LIMIT) };
	struct recording_writer writer = { 0 };
	uint32_t location = NO_ENTRY;
	struct error err;

	profile_add_process(frame.profile, (struct task_key){ 7 });
	profile_add_area(frame.profile, &(struct profile_area){ .name = "code" });
	while (depth--)
		location = profile_add_location(frame.profile, 0x1000, 0, location);
	require(!recording_pack(&writer, &frame, &err));
	recording_write(&writer, stdout);
	recording_write_end(&writer, stdout);
	recording_writer_free(&writer);
	profile_free(frame.profile);
}

/* Ten threads make a process, and they take the CPUs in turn. */
static void write_machine(int nodes, int cpus, int threads)
{
	struct perf_event_attr event = memory_event();
	struct perf_writer writer = { stdout,
				      .events = &event,
				      .event_count = 1,
				      .nodes = nodes,
				      .cpus_per_node = cpus / nodes,
				      .replaced[FEATURE_MEMORY] = &(struct blob){ 0 } };

	writer_begin(&writer);
	for (int i = 0; i < threads; i++) {
		write_sample(&writer, (struct happening){ 0, 1 + i / 10 * 10, 1 + i, i % cpus,
							  1 + i, .source = FROM_L3 });
		if (i % 1000 == 0)
			write_round(&writer);
	}
	writer_end(&writer);
}

/*
 * Mappings go from the top down, as the kernel places them. Each child has its parent's, and maps
 * the last once more, and so needs a copy.
 */
static void write_mappings(int processes, int count, int path_bytes, uint64_t step, bool inherits)
{
	struct perf_event_attr event = memory_event();
	struct perf_writer writer = { stdout, .compression = COMPRESSED, .events = &event,
				      .event_count = 1 };
	struct happening at = { .pid = 1, .tid = 1, .address = 1ULL << 46, .source = FROM_L3 };
	char path[4096];

	writer_begin(&writer);
	for (int i = 1; i <= (inherits ? count + processes - 1 : count * processes); i++) {
		at.time_ns++;
		if (!inherits)
			at.pid = at.tid = 1 + (i - 1) / count;
		if (i <= count || !inherits) {
			at.address -= step;
			snprintf(path, sizeof(path), "/%0*d", path_bytes - 1, step ? 0 : i);
		} else {
			at.tid = ++at.pid;
			write_fork(&writer, at, 1);
		}
		write_mapping(&writer, at, 4096, 0, path);
		if (i % 1000 == 0)
			write_round(&writer);
	}
	write_sample(&writer, at);
	writer_end(&writer);
}

/* The two oldest threads take turns. */
static void write_execs(int count)
{
	struct perf_event_attr event = memory_event();
	struct perf_writer writer = { stdout, .compression = COMPRESSED, .events = &event,
				      .event_count = 1 };
	struct happening at = { .pid = 1, .source = FROM_L3 };

	writer_begin(&writer);
	for (int i = 0; i < 2 * count; i++) {
		at.time_ns++;
		at.tid = 1 + (i < count ? i : i % 2);
		if (i < count)
			write_sample(&writer, at);
		else
			write_name(&writer, at, "again", true);
		if (i % 1000 == 0)
			write_round(&writer);
	}
	writer_end(&writer);
}

int main(int argc, char **argv)
{
	require(argc > 2);
	if (!strcmp(argv[1], "list") && argc > 4)
		write_list(number_in(argv[2]), argv[3], argv + 4);
	else if (!strcmp(argv[1], "bytes"))
		write_zeros(number_in(argv[2]));
	else if (!strcmp(argv[1], "heads"))
		write_heads(number_in(argv[2]));
	else if (!strcmp(argv[1], "chain"))
		write_chain(number_in(argv[2]));
	else if (!strcmp(argv[1], "machine") && argc == 5)
		write_machine(number_in(argv[2]), number_in(argv[3]), number_in(argv[4]));
	else if ((!strcmp(argv[1], "maps") || !strcmp(argv[1], "own")) && argc == 5)
		write_mappings(number_in(argv[2]), number_in(argv[3]), number_in(argv[4]), 4096,
			       !strcmp(argv[1], "maps"));
	else if (!strcmp(argv[1], "files"))
		write_mappings(1, number_in(argv[2]), 8, 0, true);
	else if (!strcmp(argv[1], "execs"))
		write_execs(number_in(argv[2]));
	else
		return EXIT_FAILURE;
	return fflush(stdout) != 0;
}
