/* An SPE record with every kind of packet, from the Arm architecture's layouts. */
#ifndef NUMATOP_TEST_SPE_EXAMPLE_H
#define NUMATOP_TEST_SPE_EXAMPLE_H
#include <stdint.h>

/* clang-format off */
static const uint8_t every_packet[] = {
	0xb0, 0x00, 0x10, 0x40, 0, 0, 0, 0, 0x80,		/* PC 0x401000, in user mode */
	0x00,							/* padding */
	0x64, 0x39, 0x30, 0, 0,					/* thread 12345 */
	0x49, 0x00,						/* a load */
	0x52, 0x0e, 0x07,					/* missed L1 and the LLC; remote */
	0x99, 7, 0,						/* issue latency */
	0x98, 0x90, 0x01,					/* total latency 400 */
	0x9a, 9, 0,						/* translation latency */
	0x21, 0x98, 0xff, 0xff,					/* counter 8, which is not counter 0 */
	0x21, 0xb2, 1, 2, 3, 4, 5, 6, 7, 8,			/* address 10, likewise */
	0xb1, 1, 1, 1, 1, 1, 1, 1, 1,				/* branch target */
	0xb2, 0x40, 0x10, 0, 0, 0xff, 0xff, 0, 0x5a,		/* data, with a tag */
	0xb3, 0x40, 0x30, 0x12, 0, 0, 0, 0, 0x80,		/* physical */
	0x43, 13,						/* data source */
	0x71, 0xe8, 0x03, 0, 0, 0, 0, 0, 0,			/* time stamp 1000 */
};
/* clang-format on */
#endif
