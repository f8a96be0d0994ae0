#include "perf_trial.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int trial_set_up(void **state)
{
	struct trial *trial = *state = calloc(1, sizeof(*trial));

	assert_non_null(trial);
	trial->events[0] = memory_event();
	trial->writer = (struct perf_writer){ .out = fdopen(memfd_create("perf.data", 0), "w+"),
					      .events = trial->events,
					      .event_count = 1,
					      .nodes = 2,
					      .cpus_per_node = 2 };
	trial->options = (struct perf_data_options){ .name = "made",
						     .needs = SAMPLE_NEEDS,
						     .warnings = &trial->warnings };
	return !trial->writer.out;
}

static void forget_reading(struct trial *trial)
{
	array_for_each(frame, &trial->frames)
		frame_free(*frame);
	array_free(&trial->frames);
	strings_free(&trial->warnings);
	trial->err.text[0] = '\0';
}

int trial_tear_down(void **state)
{
	struct trial *trial = *state;

	forget_reading(trial);
	fclose(trial->writer.out);
	free(trial);
	return 0;
}

struct perf_writer *trial_begin(struct trial *trial)
{
	rewind(trial->writer.out);
	assert_int_equal(ftruncate(fileno(trial->writer.out), 0), 0);
	writer_begin(&trial->writer);
	return &trial->writer;
}

int trial_read(struct trial *trial)
{
	int fd = fileno(trial->writer.out), rc;
	char magic[FILE_MAGIC_SIZE] = "";
	struct perf_data *file = NULL;
	struct frame *frame;

	forget_reading(trial);
	lseek(fd, 0, SEEK_SET);
	assert_true(read(fd, magic, sizeof(magic)) >= 0);
	rc = perf_data_open(&file, fd, magic, &trial->options, &trial->err);
	while (!rc && !(rc = perf_data_next(file, &frame, &trial->err)))
		array_append(&trial->frames, frame);
	perf_data_close(file);
	return rc == SOURCE_ENDED ? 0 : rc;
}

const struct frame *trial_finish(struct trial *trial)
{
	writer_end(&trial->writer);
	if (trial_read(trial) < 0)
		fail_msg("%s", trial->err.text);
	array_for_each(warning, &trial->warnings)
		fail_msg("%s", *warning);
	if (!trial->frames.count)
		abort();
	return trial->frames.items[0];
}

void trial_cut(const struct trial *trial, long size)
{
	assert_int_equal(ftruncate(fileno(trial->writer.out), size), 0);
}

void trial_overwrite(const struct trial *trial, long offset, const void *bytes, size_t size)
{
	assert_int_equal(pwrite(fileno(trial->writer.out), bytes, size, offset), size);
}

uint64_t trial_samples(const struct trial *trial)
{
	uint64_t samples = 0;

	array_for_each(frame, &trial->frames)
		samples += (*frame)->samples;
	return samples;
}

void assert_warning(const struct trial *trial, const char *part)
{
	array_for_each(warning, &trial->warnings)
		if (strstr(*warning, part))
			return;
	fail_msg("none of %zu warnings has '%s'", trial->warnings.count, part);
}

struct happening local_load(int pid, uint64_t time_ns)
{
	return (struct happening){ .pid = pid,
				   .tid = pid,
				   .time_ns = time_ns,
				   .ip = 0x401000,
				   .address = 0x10000,
				   .weight = 200,
				   .source = FROM_LOCAL_DRAM };
}

uint64_t samples_of(const struct frame *frame, const char *name)
{
	uint64_t samples = 0;

	array_for_each(usage, &frame->usages) {
		uint32_t process = frame->threads.items[usage->thread].process;

		if (!strcmp(frame->processes.items[process].name.text, name))
			samples += usage->usage.samples;
	}
	return samples;
}

uint64_t samples_in(const struct frame *frame, const char *area)
{
	const struct profile *profile = frame->profile;
	uint64_t samples = 0;

	array_for_each(entry, &profile->entries)
		if (entry->key.area != NO_ENTRY &&
		    !strcmp(profile->areas.items[entry->key.area].name, area))
			samples += entry->sum.samples;
	return samples;
}
