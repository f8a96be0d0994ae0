/* perf.data, through every command. The first byte chooses which, and the rest is the file. */
#include "commands.h"

#include "../unit/support/perf_writer.h"
#include "../unit/support/spe_example.h"
#include "perfdata/format.h"

#define SECOND_NS 1000000000ULL
enum {
	STORIES = 12
};

void fuzz_one(struct fuzz_input input)
{
	int choice = (int)fuzz_number(&input, 1);

	fuzz_command(choice, input);
}

static void write_words(struct perf_writer *writer, uint32_t type, const uint64_t *words,
			size_t count, const struct happening *at)
{
	struct blob body = { 0 };

	blob_add(&body, words, count * sizeof(*words));
	write_record(writer, type, 0, &body, at);
}

static void write_spe_trace(struct perf_writer *writer, struct happening at)
{
	struct blob trace = { 0 };

	write_words(writer, TOOL_AUXTRACE_INFO, (uint64_t[]){ AUXTRACE_ARM_SPE }, 1, NULL);
	write_words(writer, TOOL_TIME_CONV, (uint64_t[]){ 1, 4, at.time_ns }, 3, NULL);
	write_words(writer, PERF_RECORD_SWITCH_CPU_WIDE, (uint64_t[]){ 0 }, 1, &at);
	blob_add(&trace, every_packet, sizeof(every_packet));
	write_words(writer, TOOL_AUXTRACE, (uint64_t[]){ trace.size, 0, 0, 0, 0 }, 5, NULL);
	write_bytes(writer, &trace, true);
}

/* A process maps a file and forks, and the two use one cache line from two nodes. */
static void write_story(struct perf_writer *writer, bool has_trace)
{
	static const uint64_t sources[] = { FROM_LOCAL_DRAM, FROM_REMOTE_DRAM, STORE_TO_L1,
					    FROM_L3 };
	struct happening at = { 0, 7, 7, 0, SECOND_NS, 0x10100, 0x10000, 0x5000, 200 };

	writer_begin(writer);
	write_name(writer, at, "reader", true);
	write_mapping(writer, at, 0x2000, 0, "/missing/program");
	at.pid = at.tid = 8;
	write_fork(writer, at, 7);
	if (has_trace)
		write_spe_trace(writer, at);
	for (int i = 0; i < 6; i++) {
		at.event = i % writer->event_count;
		at.pid = at.tid = 7 + i % 2;
		at.cpu = i % 4;
		at.time_ns += SECOND_NS / 2;
		at.address += 8;
		at.source = sources[i % COUNT_OF(sources)];
		write_sample(writer, at);
		if (i % 3 == 2)
			write_round(writer);
	}
	write_lost(writer, at, 3);
	write_exit(writer, at);
	writer_end(writer);
}

static void seed_story(int story)
{
	static const enum compression kinds[] = { COMPRESSED, COMPRESSED_AND_PADDED };
	struct perf_event_attr events[2] = { memory_event(), memory_event() };
	struct perf_writer writer = { .out = tmpfile(),
				      .is_pipe = story % 2,
				      .is_unfinished = story == 10,
				      .has_clock = true,
				      .compression = story < 2 ? kinds[story] : UNCOMPRESSED,
				      .events = events,
				      .event_count = 1 + story / 6,
				      .nodes = 2,
				      .cpus_per_node = 2,
				      .built_path = "/missing/program",
				      .build_id = 0x1111 };
	char bytes[16 * KIB];
	size_t size;

	if (story % 3 == 1) {
		events[0].sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_RAW |
					 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK |
					 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		events[0].read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
		events[0].sample_regs_user = 0x103;
	}
	if (story % 4 == 3)
		events[0].type = WRITTEN_IBS_TYPE;
	events[1].type = PERF_TYPE_HARDWARE;
	events[1].config = PERF_COUNT_HW_CPU_CYCLES;
	REQUIRE(writer.out);
	write_story(&writer, story % 3 == 2);
	rewind(writer.out);
	size = fread(bytes, 1, sizeof(bytes), writer.out);
	for (int choice = story % 4; choice < fuzz_command_count(); choice += 4)
		fuzz_seed((uint8_t)choice, bytes, size);
	fclose(writer.out);
}

void fuzz_make_seeds(void)
{
	struct fuzz_input real = fuzz_read_file("test/regress/recordings/spr.perf.data");

	for (int story = 0; story < STORIES; story++)
		seed_story(story);
	fuzz_seed(0, real.at, real.size);
	free((void *)real.at);
}
