/* Sound perf.data files: their containers, events, order, losses and intervals. */
#include "support/perf_trial.h"

#include "base/util.h"
#include <string.h>

static uint64_t count_level(const struct frame *frame, int event, enum memory_level level)
{
	uint64_t samples = 0;

	array_for_each(entry, &frame->profile->entries)
		if (entry->key.event == event && entry->key.level == level)
			samples += entry->sum.samples;
	return samples;
}

/* More than the reader's buffers hold. */
static void check_many_loads(struct trial *trial)
{
	struct perf_writer *writer = trial_begin(trial);
	const struct frame *frame;

	write_name(writer, local_load(7, 0), "seven", false);
	write_mapping(writer, local_load(7, 0), 4096, 0, "/data");
	for (uint64_t i = 1; i <= 8000; i++) {
		struct happening load = local_load(7, i);

		load.source = i % 4 ? FROM_LOCAL_DRAM : FROM_REMOTE_DRAM;
		write_sample(writer, load);
		if (i % 3000 == 0)
			write_round(writer);
	}
	frame = trial_finish(trial);
	assert_int_equal(samples_of(frame, "seven"), 8000);
	assert_int_equal(samples_in(frame, "/data"), 8000);
	assert_int_equal(count_level(frame, SAMPLED_LOAD, LEVEL_REMOTE_DRAM), 2000);
	assert_int_equal(frame->nodes.count, 2);
	assert_string_equal(frame->profile->sampler, "PEBS");
}

static void every_container_gives_the_same(void **state)
{
	static const enum compression kinds[] = { UNCOMPRESSED, COMPRESSED, COMPRESSED_AND_PADDED };
	struct trial *trial = *state;

	for (size_t i = 0; i < 4 * COUNT_OF(kinds); i++) {
		trial->writer.is_pipe = i & 1;
		trial->writer.packed_bytes = i & 2 ? 13 : 0;
		trial->writer.compression = kinds[i / 4];
		check_many_loads(trial);
	}
}

static void events_of_older_and_newer_kernels(void **state)
{
	static const size_t sizes[] = { PERF_ATTR_SIZE_VER0, PERF_ATTR_SIZE_VER2, 256 };
	struct trial *trial = *state;

	for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
		trial->writer.is_pipe = i & 1;
		trial->writer.attr_size = sizes[i / 2];
		check_many_loads(trial);
	}
}

static void the_source_is_found_behind_fields_of_any_size(void **state)
{
	struct trial *trial = *state;

	trial->events[0].sample_type |=
		PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
		PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	trial->events[0].read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	trial->events[0].sample_regs_user = 0x103;
	check_many_loads(trial);
}

static void each_event_has_its_own_layout(void **state)
{
	struct trial *trial = *state;
	struct perf_event_attr *events = trial->events;
	struct perf_writer *writer;
	const struct frame *frame;

	events[0].sample_type |= PERF_SAMPLE_IDENTIFIER;
	events[1] = events[2] = events[0];
	events[1].sample_type &= ~(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_CPU);
	/* Cycles with a data source, as `perf record -d` has them, are no memory samples. */
	events[2].type = PERF_TYPE_HARDWARE;
	events[2].config = PERF_COUNT_HW_CPU_CYCLES;
	trial->writer.event_count = 3;
	writer = trial_begin(trial);
	for (size_t i = 0; i < 8; i++) {
		struct happening at = local_load(7, i + 1);

		at.event = i % 3;
		at.source = at.event == 1 ? STORE_TO_L1 : FROM_L3;
		write_name(writer, at, "seven", false);
		write_sample(writer, at);
	}
	frame = trial_finish(trial);
	assert_int_equal(samples_of(frame, "seven"), 8);
	assert_int_equal(count_level(frame, SAMPLED_LOAD, LEVEL_L3), 3);
	assert_int_equal(count_level(frame, SAMPLED_STORE, LEVEL_L1), 3);
	assert_int_equal(count_level(frame, COUNTER_CYCLES, LEVEL_UNKNOWN), 2);
}

static void a_file_without_memory_samples_says_how_to_get_them(void **state)
{
	struct trial *trial = *state;
	struct happening at = local_load(7, 1);
	const struct frame *frame;

	trial->events[0].type = PERF_TYPE_SOFTWARE;
	trial->events[0].config = PERF_COUNT_SW_CPU_CLOCK;
	at.cpu = 3;
	write_sample(trial_begin(trial), at);
	frame = trial_finish(trial);
	assert_false(frame_has_samples(frame));
	assert_int_equal(frame->notes.items[0].code, NOTE_FILE_WITHOUT_SAMPLES);
	assert_true(frame->knows_sampled_nodes);
	assert_int_equal(frame->nodes.items[1].total.samples, 1);
}

static void unknown_records_are_skipped(void **state)
{
	static const uint32_t types[] = { 0, 40, 63, 65, 99, UINT32_MAX };
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		write_record(writer, types[i], 0, &(struct blob){ .size = 3 * i }, NULL);
		write_sample(writer, local_load(7, i + 1));
	}
	assert_int_equal(trial_finish(trial)->samples, COUNT_OF(types));
}

/* The exec and the new mapping are on a CPU whose ring perf empties a round later. */
static void records_are_put_in_order_across_cpus(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	const struct frame *frame;

	write_name(writer, local_load(1, 0), "shell", false);
	write_mapping(writer, local_load(1, 0), 4096, 0, "/old");
	write_round(writer);
	for (uint64_t time_ns = 20; time_ns < 100; time_ns += 10)
		write_sample(writer, local_load(7, time_ns));
	write_round(writer);
	write_mapping(writer, local_load(7, 55), 4096, 0, "/new");
	write_name(writer, local_load(7, 45), "seven", true);
	write_fork(writer, local_load(7, 10), 1);
	write_round(writer);
	frame = trial_finish(trial);
	assert_int_equal(samples_of(frame, "seven"), 8);
	assert_int_equal(samples_in(frame, "/old"), 3);
	assert_int_equal(samples_in(frame, "[unknown]"), 1);
	assert_int_equal(samples_in(frame, "/new"), 4);
}

static void a_reused_pid_is_another_process(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	const struct frame *frame;

	write_name(writer, local_load(7, 0), "first", false);
	write_mapping(writer, local_load(7, 0), 4096, 0, "/first");
	write_sample(writer, local_load(7, 10));
	write_exit(writer, local_load(7, 20));
	write_fork(writer, local_load(7, 30), 1);
	write_name(writer, local_load(7, 40), "second", false);
	write_sample(writer, local_load(7, 50));
	frame = trial_finish(trial);
	assert_true(samples_of(frame, "first") == 1 && samples_of(frame, "second") == 1);
	assert_int_equal(samples_in(frame, "/first"), 1);
	assert_int_equal(frame->profile->processes.count, 2);
}

static void write_lost_samples(struct perf_writer *writer, uint64_t time_ns, uint64_t count)
{
	struct happening at = local_load(7, time_ns);
	struct blob body = { 0 };

	blob_add64(&body, count);
	write_record(writer, PERF_RECORD_LOST_SAMPLES, 0, &body, &at);
}

/* An exiting thread has no TID, and so no fork that would tell it from the last process's. */
static void a_reused_pid_inherits_no_thread(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);
	struct happening released = local_load(7, 10);
	const struct frame *frame;

	released.tid = -1;
	write_name(writer, local_load(7, 0), "first", false);
	write_sample(writer, released);
	write_exit(writer, local_load(7, 20));
	write_fork(writer, local_load(7, 30), 1);
	write_name(writer, local_load(7, 40), "second", true);
	for (released.time_ns = 50; released.time_ns < 55; released.time_ns++)
		write_sample(writer, released);
	frame = trial_finish(trial);
	assert_true(samples_of(frame, "first") == 1 && samples_of(frame, "second") == 5);
}

static void losses_are_counted_once(void **state)
{
	struct trial *trial = *state;
	struct perf_writer *writer = trial_begin(trial);

	write_sample(writer, local_load(7, 10));
	write_lost(writer, local_load(7, 20), 100);
	write_lost_samples(writer, 30, 5);
	write_sample(writer, local_load(7, 40));
	/* perf's own sum, at the end. */
	write_lost_samples(writer, 0, 102);
	assert_int_equal(trial_finish(trial)->lost, 107);
}

/* One in each millisecond from 1000 to 1099, with the second CPU's after the first's. */
static void write_a_tenth_of_a_second(struct trial *trial)
{
	struct perf_writer *writer = trial_begin(trial);

	write_name(writer, local_load(7, 0), "seven", false);
	for (uint64_t i = 0; i < 100; i++)
		write_sample(writer, local_load(7, (1000 + i % 50 * 2 + i / 50) * MS));
}

static bool always(void)
{
	return true;
}

static void a_signal_ends_the_reading_with_a_warning(void **state)
{
	struct trial *trial = *state;

	write_a_tenth_of_a_second(trial);
	trial_finish(trial);
	trial->options.is_stopped = always;
	trial_read(trial);
	assert_int_equal(trial_samples(trial), 0);
	assert_warning(trial, "a signal ended the reading");
}

static void intervals_count_from_the_first_sample(void **state)
{
	struct trial *trial = *state;

	trial->options.interval_ns = 30 * MS;
	write_a_tenth_of_a_second(trial);
	assert_int_equal(trial_finish(trial)->end_ns, 1030 * MS);
	assert_int_equal(trial->frames.count, 4);
	for (size_t i = 0; i < 4; i++) {
		assert_int_equal(samples_of(trial->frames.items[i], "seven"), i < 3 ? 30 : 10);
		assert_int_equal(samples_in(trial->frames.items[i], "[unknown]"), i < 3 ? 30 : 10);
	}
}

static void a_long_silence_is_one_frame(void **state)
{
	struct trial *trial = *state;

	trial->options.interval_ns = 100 * MS;
	write_a_tenth_of_a_second(trial);
	write_sample(&trial->writer, local_load(7, 1ULL << 60));
	trial_finish(trial);
	assert_int_equal(trial->frames.count, 3);
	assert_int_equal(trial_samples(trial), 101);
}

static void a_span_keeps_its_samples_and_earlier_names(void **state)
{
	struct trial *trial = *state;
	struct time_range *span = &trial->options.range;

	*span = (struct time_range){ { MOMENT_ELAPSED, 10 * MS }, { MOMENT_ELAPSED, 35 * MS } };
	write_a_tenth_of_a_second(trial);
	assert_int_equal(samples_of(trial_finish(trial), "seven"), 25);

	span->from = (struct moment){ MOMENT_WALL, WRITTEN_BOOT_UNIX_NS + 1020 * MS };
	assert_int_equal(trial_read(trial), -EINVAL);
	trial->writer.has_clock = true;
	write_a_tenth_of_a_second(trial);
	assert_int_equal(trial_finish(trial)->end_unix_ns, WRITTEN_BOOT_UNIX_NS + 1035 * MS);
	assert_int_equal(trial_samples(trial), 15);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		trial_test(every_container_gives_the_same),
		trial_test(events_of_older_and_newer_kernels),
		trial_test(the_source_is_found_behind_fields_of_any_size),
		trial_test(each_event_has_its_own_layout),
		trial_test(a_file_without_memory_samples_says_how_to_get_them),
		trial_test(unknown_records_are_skipped),
		trial_test(records_are_put_in_order_across_cpus),
		trial_test(a_reused_pid_is_another_process),
		trial_test(a_reused_pid_inherits_no_thread),
		trial_test(losses_are_counted_once),
		trial_test(a_signal_ends_the_reading_with_a_warning),
		trial_test(intervals_count_from_the_first_sample),
		trial_test(a_long_silence_is_one_frame),
		trial_test(a_span_keeps_its_samples_and_earlier_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
