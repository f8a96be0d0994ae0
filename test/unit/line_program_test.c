/* The decoder of .debug_line, on a unit that is put together from the DWARF standard's tables. */
#include "support/fixture.h"

#include "base/util.h"
#include "support/line_program_example.h"
#include "symbols/line_program.h"
#include <string.h>

struct ranges {
	struct line_range items[sizeof(UNIT)];
	size_t count;
};

static int note_range(const struct line_range *range, void *context)
{
	struct ranges *ranges = context;

	assert_true(range->start < range->end && ranges->count < COUNT_OF(ranges->items));
	ranges->items[ranges->count++] = *range;
	return 0;
}

static void a_row_reaches_only_to_the_next_of_its_sequence(void **state)
{
	static const struct line_range expected[] = {
		{ 0x1000, 0x1008, 0x1000, 1, 200 },
		{ 0x1008, 0x104c, 0x1000, 1, 201 },
		{ 0x104c, 0x1050, 0x1000, 2, 198 },
		{ 12, 16, 12, 1, 1 },
	};
	struct ranges found = { 0 };

	(void)state;
	assert_int_equal(line_program_run(UNIT, sizeof(UNIT), note_range, &found), 0);
	assert_int_equal(found.count, COUNT_OF(expected));
	for (size_t i = 0; i < found.count; i++) {
		assert_int_equal(found.items[i].start, expected[i].start);
		assert_int_equal(found.items[i].end, expected[i].end);
		assert_int_equal(found.items[i].sequence_start, expected[i].sequence_start);
		assert_int_equal(found.items[i].file, expected[i].file);
		assert_int_equal(found.items[i].line, expected[i].line);
	}
}

/* Cut to @size, with a length that agrees, and then with one byte replaced. */
static void run_damaged(size_t size, size_t at, uint8_t value)
{
	uint8_t *unit = malloc(size);
	struct ranges found = { 0 };

	assert_non_null(unit);
	memcpy(unit, UNIT, size);
	unit[0] = (uint8_t)(size - 4);
	unit[at] = value;
	assert_int_equal(line_program_run(unit, size, note_range, &found), 0);
	free(unit);
}

static void damage_is_never_followed_out_of_the_unit(void **state)
{
	(void)state;
	for (size_t size = 1; size <= sizeof(UNIT); size++)
		for (size_t at = 0; at < size; at++)
			for (int value = 0; value <= UINT8_MAX; value += value < 15 ? 1 : 16)
				run_damaged(size, at, (uint8_t)value);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_row_reaches_only_to_the_next_of_its_sequence),
		cmocka_unit_test(damage_is_never_followed_out_of_the_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
