/* perf.data files that pass a limit of docs/limits.md. test/fuzz/limits.sh has the largest. */
#include "support/perf_trial.h"

#include "base/util.h"
#include <string.h>
#include <unistd.h>

/* Points the header at @size bytes after the file's end, and returns where those begin. */
static long enlarge_feature(struct trial *trial, int number, uint64_t size)
{
	enum {
		DATA_OFFSET = 5,
		DATA_SIZE,
		FEATURES = 9,
		HEADER_WORDS
	};
	uint64_t header[HEADER_WORDS], section[2] = { (uint64_t)ftell(trial->writer.out), size };
	size_t earlier;

	assert_int_equal(pread(fileno(trial->writer.out), header, sizeof(header), 0),
			 sizeof(header));
	earlier = (size_t)__builtin_popcountll(header[FEATURES] & ((1ULL << number) - 1));
	trial_overwrite(trial,
			(long)(header[DATA_OFFSET] + header[DATA_SIZE] + earlier * sizeof(section)),
			section, sizeof(section));
	return (long)section[0];
}

static void expect_refusal(struct trial *trial, const char *limit)
{
	assert_int_equal(trial_read(trial), -E2BIG);
	assert_int_equal(trial->frames.count, 0);
	expect_within(trial->err.text, limit);
}

static void write_with_feature(struct trial *trial, int number, const struct blob *feature)
{
	trial->writer.replaced[number] = feature;
	write_sample(trial_begin(trial), local_load(7, 1));
	writer_end(&trial->writer);
	trial->writer.replaced[number] = NULL;
}

static void a_topology_past_the_limits_is_refused(void **state)
{
	struct trial *trial = *state;
	struct blob many = { 0 }, wide = { 0 };

	blob_add32(&many, 1025);
	blob_add(&many, (uint32_t[1025]){ 0 }, sizeof(uint32_t[1025]));
	blob_add32(&wide, 1);
	blob_add(&wide, (uint8_t[20]){ 0 }, 20);
	blob_add_string(&wide, "0-4000000000");
	for (int is_pipe = 0; is_pipe <= 1; is_pipe++) {
		trial->writer.is_pipe = is_pipe;
		write_with_feature(trial, FEATURE_NODES, &many);
		expect_refusal(trial, "limit of 1024 nodes");
		write_with_feature(trial, FEATURE_SOCKETS, &many);
		expect_refusal(trial, "limit of 1024 sockets");
		write_with_feature(trial, FEATURE_NODES, &wide);
		expect_refusal(trial, "limit of 65536 CPUs");
	}
}

static void expect_one_sample_and(struct trial *trial, const char *warning)
{
	assert_int_equal(trial_read(trial), 0);
	assert_int_equal(trial_samples(trial), 1);
	assert_warning(trial, warning);
}

static void a_claim_that_the_file_does_not_hold_is_damage(void **state)
{
	const int counted[] = { FEATURE_NODES, FEATURE_SOCKETS, FEATURE_PMUS };
	const uint64_t blocks[] = { 1, GIB, 1, 0, 1ULL << 40, 1ULL << 40 };
	struct blob many = { 0 }, misnumbered = { 0 }, memory = { 0 };

	blob_add32(&many, UINT32_MAX);
	for (size_t i = 0; i < COUNT_OF(counted); i++) {
		write_with_feature(*state, counted[i], &many);
		expect_one_sample_and(*state, "damaged part of its header");
	}
	/* One node, whose number no kernel gives. */
	blob_add32(&misnumbered, 1);
	blob_add32(&misnumbered, 1024);
	blob_add(&misnumbered, (uint8_t[16]){ 0 }, 16);
	blob_add_string(&misnumbered, "0");
	write_with_feature(*state, FEATURE_NODES, &misnumbered);
	expect_one_sample_and(*state, "damaged part of its header");
	blob_add(&memory, blocks, sizeof(blocks));
	write_with_feature(*state, FEATURE_MEMORY, &memory);
	expect_one_sample_and(*state, "damaged part of its header");
	enlarge_feature(*state, FEATURE_MEMORY, 1ULL << 40);
	expect_one_sample_and(*state, "cut short");
}

static void a_large_part_of_the_header_is_refused(void **state)
{
	/* A version, a block's size, one node, its number, an unused size, and its bitmap's. */
	const uint64_t start[] = { 1, GIB, 1, 0, 0, (1 << 21) + 1 };
	struct trial *trial = *state;
	void *bytes = memset(malloc(MIB), 0xff, MIB);

	write_with_feature(trial, FEATURE_MEMORY, NULL);
	trial_overwrite(trial, enlarge_feature(trial, FEATURE_MEMORY, MIB),
			memcpy(bytes, start, sizeof(start)), MIB);
	free(bytes);
	expect_refusal(trial, "limit of 2097152 memory blocks");
	trial_cut(trial, enlarge_feature(trial, FEATURE_MEMORY, 128 * MIB + 1) + 128 * MIB + 1);
	expect_refusal(trial, "limit of 128 MiB in a part of its header");
}

static void write_with_path(struct trial *trial, size_t length)
{
	char path[4098] = "";

	write_mapping(trial_begin(trial), local_load(7, 1), 4096, 0, memset(path, '/', length));
	write_sample(&trial->writer, local_load(7, 2));
}

static void a_path_past_the_limit_is_refused(void **state)
{
	struct trial *trial = *state;

	write_with_path(trial, 4096);
	assert_int_equal(trial_finish(trial)->samples, 1);
	write_with_path(trial, 4097);
	writer_end(&trial->writer);
	expect_refusal(trial, "limit of 4096 bytes in a path");
}

/* As mprotect() does. All the records have more bytes of paths than the limit. */
static void a_mapping_that_is_split_and_joined_takes_no_more_room(void **state)
{
	struct trial *trial = *state;
	struct happening whole = local_load(7, 1), middle = whole;
	struct perf_writer *writer;
	char path[4001] = "";

	trial->writer.compression = COMPRESSED;
	writer = trial_begin(trial);
	memset(path, '/', 4000);
	middle.address += 4096;
	for (int i = 0; i < 70000; i++) {
		write_mapping(writer, whole, 3UL * 4096, 0, path);
		write_mapping(writer, middle, 4096, 0, "/");
	}
	write_sample(writer, local_load(7, 2));
	assert_int_equal(samples_in(trial_finish(trial), path), 1);
}

static void trace_buffers_past_the_limit_are_refused(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	struct blob info = { 0 };

	blob_add64(&info, AUXTRACE_ARM_SPE);
	write_record(writer, RECORD_AUXTRACE_INFO, 0, &info, NULL);
	for (uint64_t buffer = 0; buffer <= 1 << 16; buffer++) {
		const uint64_t words[] = { 0, 0, 0, buffer, 2 };
		struct blob body = { 0 };

		blob_add(&body, words, sizeof(words));
		write_record(writer, RECORD_AUXTRACE, 0, &body, NULL);
	}
	write_sample(writer, local_load(7, 1));
	writer_end(writer);
	expect_refusal(trial, "limit of 65536 trace buffers");
}

static void a_zstd_window_past_the_limit_is_refused(void **state)
{
	/* By RFC 8878: the magic, no flags, and a window of 2 to the power of 10 + 18 bytes. */
	const uint8_t frame_header[8] = { 0x28, 0xb5, 0x2f, 0xfd, 0, 18 << 3 };
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	struct blob body = { 0 };

	write_sample(writer, local_load(7, 1));
	blob_add(&body, frame_header, sizeof(frame_header));
	write_record(writer, COMPRESSED, 0, &body, NULL);
	writer_end(writer);
	expect_refusal(trial, "limit of 128 MiB in a zstd window");
}

/* As in a long build. Every thousandth child is sampled just after its exit record. */
static void tasks_that_have_exited_make_room_for_others(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	const struct frame *frame;

	write_name(writer, local_load(1, 0), "make", false);
	write_mapping(writer, local_load(1, 0), 4096, 0, "/make");
	for (int pid = 2; pid < 2 + 540000; pid++) {
		uint64_t time_ns = 3 * (uint64_t)pid;

		write_fork(writer, local_load(pid, time_ns), 1);
		write_exit(writer, local_load(pid, time_ns + 1));
		/* The sweeps come at every 65,536th exit. */
		if (pid % 1000 == 0 || pid == 1 + 65536) {
			write_sample(writer, local_load(pid, time_ns + 2));
			write_round(writer);
		}
	}
	write_sample(writer, local_load(1, 2000000));
	frame = trial_finish(trial);
	assert_int_equal(samples_of(frame, "make"), 540 + 1 + 1);
	assert_int_equal(frame->processes.count, 540 + 1 + 1);
	assert_int_equal(samples_in(frame, "/make"), 1);
}

/* Without rounds, records wait only as long as there is room for them. */
static void records_too_far_out_of_order_are_counted_with_a_warning(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);

	for (uint64_t i = 0; i < 200000; i++)
		write_sample(writer, local_load(7, 10 + i));
	write_mapping(writer, local_load(7, 1), 4096, 0, "/late");
	writer_end(writer);
	assert_int_equal(trial_read(trial), 0);
	assert_int_equal(trial_samples(trial), 200000);
	assert_warning(trial, "out of order");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		trial_test(a_topology_past_the_limits_is_refused),
		trial_test(a_claim_that_the_file_does_not_hold_is_damage),
		trial_test(a_large_part_of_the_header_is_refused),
		trial_test(a_path_past_the_limit_is_refused),
		trial_test(a_mapping_that_is_split_and_joined_takes_no_more_room),
		trial_test(trace_buffers_past_the_limit_are_refused),
		trial_test(a_zstd_window_past_the_limit_is_refused),
		trial_test(tasks_that_have_exited_make_room_for_others),
		trial_test(records_too_far_out_of_order_are_counted_with_a_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
