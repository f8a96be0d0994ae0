/* Any frame comes out of a recording as it went in. */
#include "support/fixture.h"

#include "recording/recording.h"
#include "support/frame_walk.h"
#include <unistd.h>

#define SEEDS 500

static void any_frame_survives_a_recording(void **state)
{
	struct recording_writer writer = { 0 };
	struct strings warnings = { 0 };
	struct recording *recording;
	FILE *file = tmpfile();
	struct frame *frame;
	struct error err;

	(void)state;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		frame = calloc(1, sizeof(*frame));
		frame_walk(frame, seed, false);
		assert_int_equal(recording_pack(&writer, frame, &err), 0);
		recording_write(&writer, file);
		frame_free(frame);
	}
	recording_write_end(&writer, file);
	recording_writer_free(&writer);
	assert_true(!fflush(file) && lseek(fileno(file), FILE_MAGIC_SIZE, SEEK_SET) > 0);
	assert_int_equal(recording_open(&recording, fileno(file), "made", &warnings, &err), 0);
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		assert_true(!recording_read(recording, &frame, &err) && frame);
		frame_walk(frame, seed, true);
		frame_free(frame);
	}
	assert_true(!recording_read(recording, &frame, &err) && !frame);
	recording_close(recording);
	strings_free(&warnings);
	fclose(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_frame_survives_a_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
