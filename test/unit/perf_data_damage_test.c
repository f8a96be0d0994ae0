/* perf.data files that are cut short, damaged, or refused for what their header claims. */
#include "support/perf_trial.h"

#include "base/util.h"
#include <string.h>
#include <unistd.h>

enum {
	LOADS = 6,
	CONTAINERS = 6,
	/* Offsets in a file's header. */
	ENTRY_SIZE_AT = 16,
	ENTRIES_SIZE_AT = 32,
	HEADER_BYTES = 104,
};

static void choose_container(struct trial *trial, int number)
{
	static const enum compression kinds[] = { UNCOMPRESSED, COMPRESSED, COMPRESSED_AND_PADDED };

	trial->writer.is_pipe = number & 1;
	trial->writer.compression = kinds[number / 2];
}

/* Returns its size, and sets where each load and its round have been written. */
static long write_some_of_everything(struct trial *trial, long load_ends[LOADS])
{
	struct perf_writer *writer;

	trial->events[0].sample_type |= PERF_SAMPLE_CALLCHAIN;
	trial->events[1] = trial->events[0];
	trial->writer.event_count = 2;
	trial->writer.has_clock = true;
	trial->writer.built_path = "/nonexistent";
	trial->options.interval_ns = 2 * MS;
	writer = trial_begin(trial);
	write_name(writer, local_load(1, 0), "shell", false);
	write_mapping(writer, local_load(1, 0), 8 * MIB, 0, "/data");
	write_fork(writer, local_load(7, 1), 1);
	write_mapping(writer, local_load(7, 2), 4096, 0, "//anon");
	write_lost(writer, local_load(7, 3), 9);
	for (size_t i = 0; i < LOADS; i++) {
		struct happening load = local_load(7, (i + 1) * MS);

		load.event = i % 2;
		load.physical = i * GIB;
		write_sample(writer, load);
		write_round(writer);
		load_ends[i] = ftell(writer->out);
	}
	write_exit(writer, local_load(7, 9 * MS));
	writer_end(writer);
	return ftell(writer->out);
}

static void check_every_length(struct trial *trial)
{
	long load_ends[LOADS], size = write_some_of_everything(trial, load_ends);
	uint64_t whole_loads = LOADS;
	int silent = 0;

	while (size--) {
		int rc;

		trial_cut(trial, size);
		rc = trial_read(trial);
		whole_loads -= whole_loads && size < load_ends[whole_loads - 1];
		if (rc < 0) {
			assert_true(size < trial->writer.data_offset && *trial->err.text);
			continue;
		}
		assert_in_range(trial_samples(trial), whole_loads, whole_loads + 1);
		if (trial->writer.is_pipe && !trial->warnings.count)
			silent++;
		else
			assert_warning(trial, "cut short");
	}
	/* A pipe does not say how long it is, so a cut between two records cannot be seen. */
	assert_in_range(silent, 0, 30);
}

static void a_file_of_any_length_gives_what_it_holds(void **state)
{
	for (int container = 0; container < CONTAINERS; container++) {
		choose_container(*state, container);
		check_every_length(*state);
	}
}

static void check_every_byte(struct trial *trial)
{
	static const uint8_t flips[] = { 0x01, 0x40, 0xff };
	long load_ends[LOADS], size = write_some_of_everything(trial, load_ends);

	for (long at = 0; at < size; at++) {
		uint8_t byte;

		assert_int_equal(pread(fileno(trial->writer.out), &byte, 1, at), 1);
		for (size_t i = 0; i < COUNT_OF(flips); i++) {
			int rc;

			trial_overwrite(trial, at, &(uint8_t){ byte ^ flips[i] }, 1);
			rc = trial_read(trial);
			if (rc < 0)
				assert_true(rc != -ENOMEM && *trial->err.text);
			else
				assert_in_range(trial->frames.count, 1, 100);
		}
		trial_overwrite(trial, at, &byte, 1);
	}
}

static void no_flipped_byte_does_harm(void **state)
{
	for (int container = 0; container < CONTAINERS; container++) {
		choose_container(*state, container);
		check_every_byte(*state);
	}
}

static void a_file_that_perf_never_finished_is_read_to_its_end(void **state)
{
	struct trial *trial = *state;
	long load_ends[LOADS];

	trial->writer.is_unfinished = true;
	write_some_of_everything(trial, load_ends);
	assert_int_equal(trial_read(trial), 0);
	assert_int_equal(trial_samples(trial), LOADS);
	assert_warning(trial, "did not finish");
}

static void a_record_too_short_for_its_fields_costs_only_itself(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);

	write_record(writer, PERF_RECORD_SAMPLE, 0, &(struct blob){ .size = 16 }, NULL);
	write_sample(writer, local_load(7, 1));
	writer_end(writer);
	assert_int_equal(trial_read(trial), 0);
	assert_int_equal(trial_samples(trial), 1);
	assert_warning(trial, "damaged records");
}

static void a_record_without_a_size_ends_the_reading(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);

	write_sample(writer, local_load(7, 1));
	write_bytes(writer, &(struct blob){ .size = 8 }, false);
	write_sample(writer, local_load(7, 2));
	writer_end(writer);
	assert_int_equal(trial_read(trial), 0);
	assert_int_equal(trial_samples(trial), 1);
	assert_warning(trial, "all that follows");
}

/* The file is made large enough to hold what its header claims. */
static void check_refusal(struct trial *trial, long offset, uint64_t number, const char *part)
{
	writer_end(trial_begin(trial));
	trial_overwrite(trial, offset, &number, sizeof(number));
	trial_cut(trial, 1L << 41);
	assert_true(trial_read(trial) < 0);
	expect_within(trial->err.text, part);
}

static void events_past_the_limits_are_refused(void **state)
{
	long id_size_at = HEADER_BYTES + sizeof(struct perf_event_attr) + 2 * sizeof(uint64_t);

	check_refusal(*state, ENTRY_SIZE_AT, 0, "damaged");
	check_refusal(*state, ENTRY_SIZE_AT, GIB, "limit of 4096 bytes");
	check_refusal(*state, ENTRIES_SIZE_AT, 1ULL << 40, "limit of 4096 events");
	check_refusal(*state, id_size_at, 1ULL << 40, "limit of 1048576 event ids");
}

static void other_kinds_of_perf_data_are_refused_by_name(void **state)
{
	struct trial *trial = *state;

	check_refusal(trial, 0, 0x454c494646524550, "first version");
	trial->writer.replaced[FEATURE_DIRECTORY] = &(struct blob){ .size = 8 };
	writer_end(trial_begin(trial));
	assert_int_equal(trial_read(trial), -EINVAL);
	assert_non_null(strstr(trial->err.text, "name the directory"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		trial_test(a_file_of_any_length_gives_what_it_holds),
		trial_test(no_flipped_byte_does_harm),
		trial_test(a_file_that_perf_never_finished_is_read_to_its_end),
		trial_test(a_record_too_short_for_its_fields_costs_only_itself),
		trial_test(a_record_without_a_size_ends_the_reading),
		trial_test(events_past_the_limits_are_refused),
		trial_test(other_kinds_of_perf_data_are_refused_by_name),
	};

	/* Turns a hang into a failure. */
	alarm(600);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
