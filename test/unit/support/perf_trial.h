/* For the perf.data tests: a file that is written in memory, and the frames that it gives. */
#ifndef NUMATOP_TEST_PERF_TRIAL_H
#define NUMATOP_TEST_PERF_TRIAL_H
#include "fixture.h"

#include "perf_writer.h"
#include "perfdata/perf_data.h"

#define MS 1000000ULL

struct trial {
	/* At first a plain file with one memory event, and CPUs 0-1 and 2-3 in two nodes. */
	struct perf_writer writer;
	struct perf_event_attr events[3];
	struct perf_data_options options;

	ARRAY(struct frame *) frames;
	struct strings warnings;
	struct error err;
};

int trial_set_up(void **state);
int trial_tear_down(void **state);
#define trial_test(test) cmocka_unit_test_setup_teardown(test, trial_set_up, trial_tear_down)

/* Begins a new file. */
struct perf_writer *trial_begin(struct trial *trial);
/* These change a file that has ended. A cut may also lengthen it. */
void trial_cut(const struct trial *trial, long size);
void trial_overwrite(const struct trial *trial, long offset, const void *bytes, size_t size);
/* Reads the file as it is, in place of the last reading. Returns 0 or -errno. */
int trial_read(struct trial *trial);
/* Ends the file, which must then be read without a warning. Returns its first frame. */
const struct frame *trial_finish(struct trial *trial);

uint64_t trial_samples(const struct trial *trial);
void assert_warning(const struct trial *trial, const char *part);

/* By the main thread of @pid, on CPU 0. */
struct happening local_load(int pid, uint64_t time_ns);
/* Of all processes of that name. */
uint64_t samples_of(const struct frame *frame, const char *name);
/* The memory samples whose address is in a mapping of that name. */
uint64_t samples_in(const struct frame *frame, const char *area);
#endif
