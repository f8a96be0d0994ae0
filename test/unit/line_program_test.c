/* The decoder of .debug_line, on a unit that is put together from the DWARF standard's tables. */
#include "fixture.h"

#include "base/util.h"
#include "symbols/line_program.h"
#include <string.h>

/* clang-format off */
static const uint8_t UNIT[] = {
	65, 0, 0, 0,  4, 0,  21, 0, 0, 0,	/* length, version, length of the header */
	4, 1, 1, (uint8_t)-5, 14, 14,		/* instructions of 4 bytes; special opcodes from 14 */
	0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 2,	/* operand counts: opcode 13 is not standard */
	0, 0,					/* no directories or files */
	0, 5, 2, 0x00, 0x10, 0, 0,		/* address 0x1000 */
	3, 0xc7, 0x01,  1,			/* line 200; a row */
	13, 0x81, 0x01, 1,			/* skipped */
	14 + 2 * 14 + 6,			/* two instructions and a line on; a row */
	4, 2,  3, 0x7d,  8,  1,			/* file 2, 3 lines back, 17 instructions on; a row */
	9, 4, 0,  1,  0, 1, 1,			/* 4 bytes on; a row without code; the end */
	2, 3,  1,  2, 1,  0, 1, 1,  1, 1,	/* a sequence at 12; rows of one that never ends */
};
/* clang-format on */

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
