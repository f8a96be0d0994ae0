/* Frames as bytes, against the format as docs/recordings.md gives it. */
#include "support/fixture.h"

#include "base/util.h"
#include "recording/codec.h"
#include "support/scene.h"
#include <string.h>

/* clang-format off */
static const uint8_t by_hand[] = {
	1, 2, 0x34, 0x12,		/* end_ns */
	3, 1, 200,			/* interval_ns */
	5, 3, 'C', 'P', 'U',
	19, 12, 1, 10,			/* one process, of 10 bytes */
		1, 1, 14,		/* PID 7 */
		3, 2, 'd', 'b',
		4, 1, 1,
	20, 5, 1, 3,			/* one thread */
		1, 1, 1,		/* TID -1 */
};
/* clang-format on */

static void bytes_written_by_hand_decode_and_encode(void **state)
{
	struct bytes again = { 0 };
	struct frame *frame;

	(void)state;
	assert_int_equal(frame_decode(&frame, by_hand, sizeof(by_hand), &(struct limit){ 0 }), 0);
	assert_true(frame->end_ns == 0x1234 && frame->interval_ns == 200);
	assert_string_equal(frame->cpu_title, "CPU");
	assert_int_equal(frame->processes.items[0].key.id, 7);
	assert_string_equal(frame->processes.items[0].name.text, "db");
	assert_int_equal(frame->threads.items[0].key.id, -1);
	assert_int_equal(frame_encode(&again, frame, &(struct limit){ 0 }), 0);
	assert_int_equal(again.count, sizeof(by_hand));
	assert_memory_equal(again.items, by_hand, sizeof(by_hand));
	array_free(&again);
	frame_free(frame);
}

static void unknown_tags_are_skipped_at_any_depth(void **state)
{
	const uint8_t bytes[] = { 1, 1, 9, 19, 9, 1, 7, 1, 1, 14, 200, 2, 0xff, 0xff, 250, 1, 0 };
	struct frame *frame;

	(void)state;
	assert_int_equal(frame_decode(&frame, bytes, sizeof(bytes), &(struct limit){ 0 }), 0);
	assert_true(frame->end_ns == 9 && frame->processes.items[0].key.id == 7);
	frame_free(frame);
}

static void later_values_and_longer_names_cost_only_themselves(void **state)
{
	struct frame *frame = scene_frame((struct scene){ (struct scene_task[]){ { 0 } }, 1 });
	struct hist_entry entry = {
		{ 0, 0, NO_ENTRY, NO_ENTRY, NO_ENTRY, .event = SAMPLED_LOAD, .level = 200 }, { 5 }
	};
	const uint8_t long_name[] = { 22, 11, 1, 9, 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i' };

	(void)state;
	frame->profile = profile_new(PROFILE_LIMIT);
	profile_add_process(frame->profile, (struct task_key){ 0 });
	profile_add_entry(frame->profile, entry);
	entry.key.event = 200;
	profile_add_entry(frame->profile, entry);
	frame = scene_recorded(frame);
	assert_true(frame->profile->entries.count == 1 && frame->profile->dropped == 5);
	assert_int_equal(frame->profile->entries.items[0].key.level, LEVEL_UNKNOWN);
	frame_free(frame);
	assert_int_equal(frame_decode(&frame, long_name, sizeof(long_name), &(struct limit){ 0 }),
			 0);
	assert_string_equal(frame->profile->sampler, "abcdefg");
	frame_free(frame);
}

#define EXPECT_REFUSAL(...)                                                                        \
	assert_int_equal(frame_decode(&(struct frame *){ NULL }, (const uint8_t[]){ __VA_ARGS__ }, \
				      sizeof((const uint8_t[]){ __VA_ARGS__ }),                    \
				      &(struct limit){ 0 }),                                       \
			 -EBADMSG)

static void counts_lengths_and_indexes_are_checked(void **state)
{
	(void)state;
	EXPECT_REFUSAL(19, 5, 0xff, 0xff, 0xff, 0xff, 0x0f);
	EXPECT_REFUSAL(19, 3, 0xff, 0xff, 0x7f);
	EXPECT_REFUSAL(5, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1);
	EXPECT_REFUSAL(1, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
	/* A thread without a process, and a list that comes twice. */
	EXPECT_REFUSAL(20, 2, 1, 0);
	EXPECT_REFUSAL(19, 2, 1, 0, 19, 2, 1, 0);
}

static void the_writer_refuses_what_no_reader_would_take(void **state)
{
	struct frame frame = { 0 };
	struct bytes bytes = { 0 };
	struct limit passed;

	(void)state;
	for (int i = 0; i < 256; i++)
		*array_push(&frame.notes) = (struct note){ .text = easprintf("%d", i) };
	assert_int_equal(frame_encode(&bytes, &frame, &passed), 0);
	notes_add(&frame.notes, .text = "one more");
	assert_int_equal(frame_encode(&bytes, &frame, &passed), -E2BIG);
	assert_true(passed.max == 256 && !strcmp(passed.what, "notes"));
	notes_free(&frame.notes);
	array_free(&bytes);
}

static void report_if_sound(const uint8_t *bytes, size_t size)
{
	struct frame *frame;
	struct model *model;

	if (frame_decode(&frame, bytes, size, &(struct limit){ 0 }) < 0)
		return;
	model = model_build(frame);
	free(scene_report(model, "threads", "json", NULL));
	free(scene_report(model, "nodes", "text", NULL));
	scene_free(model);
}

static void a_frame_survives_and_damage_is_harmless(void **state)
{
	const struct scene_task tasks[] = { { 5, 0, "job", 0, 100, 30, 70 },
					    { 5, 6, "\xff", 1, 50 },
					    { 0 } };
	struct frame *frame = scene_frame((struct scene){ tasks, 2 });
	struct bytes bytes = { 0 };

	(void)state;
	frame->end_ns = frame->interval_ns;
	assert_int_equal(frame_encode(&bytes, frame, &(struct limit){ 0 }), 0);
	frame_free(frame);
	assert_int_equal(frame_decode(&frame, bytes.items, bytes.count, &(struct limit){ 0 }), 0);
	scene_expect(frame, "processes", "csv", ",5,job,0.150000,0.750000,30,70,");
	for (size_t i = 0; i < bytes.count; i++) {
		report_if_sound(bytes.items, i);
		for (int bit = 0; bit < 8; bit++) {
			bytes.items[i] ^= 1 << bit;
			report_if_sound(bytes.items, bytes.count);
			bytes.items[i] ^= 1 << bit;
		}
	}
	array_free(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_written_by_hand_decode_and_encode),
		cmocka_unit_test(unknown_tags_are_skipped_at_any_depth),
		cmocka_unit_test(later_values_and_longer_names_cost_only_themselves),
		cmocka_unit_test(counts_lengths_and_indexes_are_checked),
		cmocka_unit_test(the_writer_refuses_what_no_reader_would_take),
		cmocka_unit_test(a_frame_survives_and_damage_is_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
