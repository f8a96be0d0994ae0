/* perf.data files that pass a limit of docs/limits.md, and give what is within it. */
#include "perf_trial.h"

#include "base/util.h"
#include <string.h>
#include <unistd.h>

/* Points the header at @size bytes after the file's end, for a feature too large for a blob. */
static void enlarge_feature(struct trial *trial, int number, const void *bytes, uint64_t size)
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
	trial_overwrite(trial, (long)section[0], bytes, size);
	trial_overwrite(trial,
			(long)(header[DATA_OFFSET] + header[DATA_SIZE] + earlier * sizeof(section)),
			section, sizeof(section));
}

static void expect_one_sample_and(struct trial *trial, const char *warning)
{
	assert_int_equal(trial_read(trial), 0);
	assert_int_equal(trial_samples(trial), 1);
	assert_warning(trial, warning);
}

static void check_feature_is_left_out(struct trial *trial, int number, const struct blob *feature,
				      const char *warning)
{
	trial->writer.replaced[number] = feature;
	write_sample(trial_begin(trial), local_load(7, 1));
	writer_end(&trial->writer);
	trial->writer.replaced[number] = NULL;
	expect_one_sample_and(trial, warning);
}

static void a_topology_past_the_limits_is_left_out(void **state)
{
	const uint64_t blocks[] = { 1, GIB, 1, 0, 1ULL << 40, 1ULL << 40 };
	struct blob many = { 0 }, wide = { 0 }, memory = { 0 };

	blob_add32(&many, UINT32_MAX);
	check_feature_is_left_out(*state, FEATURE_NODES, &many, "limit of 1024 nodes");
	check_feature_is_left_out(*state, FEATURE_SOCKETS, &many, "limit of 1024 sockets");
	check_feature_is_left_out(*state, FEATURE_PMUS, &many, "damaged part of its header");
	blob_add32(&wide, 1);
	blob_add(&wide, (uint8_t[20]){ 0 }, 20);
	blob_add_string(&wide, "0-4000000000");
	check_feature_is_left_out(*state, FEATURE_NODES, &wide, "limit of 65536 CPUs");
	blob_add(&memory, blocks, sizeof(blocks));
	check_feature_is_left_out(*state, FEATURE_MEMORY, &memory, "damaged part of its header");
}

static void check_memory_feature(struct trial *trial, size_t size, const char *warning)
{
	/* A version, a block's size, one node, its number, an unused size, and its bitmap's. */
	const uint64_t start[] = { 1, GIB, 1, 0, 0, (1 << 21) + 1 };
	void *bytes = memset(malloc(size), 0xff, size);

	write_sample(trial_begin(trial), local_load(7, 1));
	writer_end(&trial->writer);
	enlarge_feature(trial, FEATURE_MEMORY, memcpy(bytes, start, sizeof(start)), size);
	free(bytes);
	expect_one_sample_and(trial, warning);
}

static void a_large_part_of_the_header_is_left_out(void **state)
{
	check_memory_feature(*state, 16 * MIB, "limit of 2097152 memory blocks");
	check_memory_feature(*state, 16 * MIB + 1, "limit of 16 MiB in a part of its header");
}

/* Pages of @pid from the address of local_load() on. */
static void write_pages(struct perf_writer *writer, int pid, int count, const char *path)
{
	struct happening at = local_load(pid, (uint64_t)pid);

	for (int i = 0; i < count; i++, at.address += 4096) {
		write_mapping(writer, at, 4096, 0, path);
		if (i % 100 == 0)
			write_round(writer);
	}
}

static void expect_unknown_mapping(struct trial *trial, int pid, const char *warning)
{
	write_sample(&trial->writer, local_load(pid, 1000));
	writer_end(&trial->writer);
	expect_one_sample_and(trial, warning);
	assert_int_equal(samples_in(trial->frames.items[0], "[unknown]"), 1);
}

static void mappings_past_the_limits_are_unknown(void **state)
{
	struct trial *trial = *state;
	char path[4000] = "";

	write_pages(trial_begin(trial), 7, (1 << 16) + 1, "//anon");
	expect_unknown_mapping(trial, 7, "limit of 65536 mappings in a process");

	/* A child that maps something gets a copy of all that its parent has. */
	write_pages(trial_begin(trial), 7, 1 << 15, "//anon");
	for (int pid = 8; pid < 8 + 32; pid++) {
		write_fork(&trial->writer, local_load(pid, (uint64_t)pid), 7);
		write_pages(&trial->writer, pid, 1, "//anon");
	}
	expect_unknown_mapping(trial, 39, "limit of 1048576 mappings");

	memset(path, '/', 3900);
	write_pages(trial_begin(trial), 7, 1000, path);
	for (int pid = 8; pid < 8 + 35; pid++) {
		write_fork(&trial->writer, local_load(pid, (uint64_t)pid), 7);
		write_pages(&trial->writer, pid, 1, "//anon");
	}
	expect_unknown_mapping(trial, 42, "limit of 128 MiB of paths");
}

static void a_path_past_the_limit_is_unknown(void **state)
{
	struct trial *trial = *state;
	char path[4098] = "";

	write_pages(trial_begin(trial), 7, 1, memset(path, '/', 4097));
	expect_unknown_mapping(trial, 7, "limit of 4096 bytes in a path");
}

static void files_past_the_limit_cost_no_sample(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	char path[16];

	for (int i = 0; i <= 1 << 18; i++) {
		snprintf(path, sizeof(path), "/%d", i);
		write_pages(writer, 7, 1, path);
	}
	write_sample(writer, local_load(7, 1000));
	writer_end(writer);
	expect_one_sample_and(trial, "limit of 262144 mapped files");
}

static void trace_buffers_past_the_limit_are_left_out(void **state)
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
	expect_one_sample_and(trial, "limit of 65536 trace buffers");
}

static void a_zstd_window_past_the_limit_ends_the_reading(void **state)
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
	expect_one_sample_and(trial, "limit of 128 MiB in a zstd window");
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
		trial_test(a_topology_past_the_limits_is_left_out),
		trial_test(a_large_part_of_the_header_is_left_out),
		trial_test(mappings_past_the_limits_are_unknown),
		trial_test(a_path_past_the_limit_is_unknown),
		trial_test(files_past_the_limit_cost_no_sample),
		trial_test(trace_buffers_past_the_limit_are_left_out),
		trial_test(a_zstd_window_past_the_limit_ends_the_reading),
		trial_test(tasks_that_have_exited_make_room_for_others),
		trial_test(records_too_far_out_of_order_are_counted_with_a_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
