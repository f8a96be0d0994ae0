/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/*
 * IBS and SPE tag one operation in a period, whatever it is, and filter afterwards. So each class
 * of operation is tagged in proportion to its number, and a filter only drops tags.
 */
#ifndef FAKEPMU_TAGGER_H
#define FAKEPMU_TAGGER_H
#include "activity.h"

#define TAG_FRACTION_BITS 20

/* The tags that each class has earned. Fractions carry over, also to another period. */
struct tagger {
	u64 earned[OP_CLASSES];
};

static inline u64 tagger_draw(struct tagger *tagger, enum op_class which, u64 ops, u64 period)
{
	u64 tags;

	tagger->earned[which] += (ops << TAG_FRACTION_BITS) / period;
	tags = tagger->earned[which] >> TAG_FRACTION_BITS;
	tagger->earned[which] -= tags << TAG_FRACTION_BITS;
	return tags;
}
#endif
