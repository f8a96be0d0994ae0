/* A unit of .debug_line that is put together from the DWARF standard's tables. */
#ifndef NUMATOP_TEST_LINE_PROGRAM_EXAMPLE_H
#define NUMATOP_TEST_LINE_PROGRAM_EXAMPLE_H
#include <stdint.h>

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
#endif
