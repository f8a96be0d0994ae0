/* The typed content of one cell, and how it reads as text. */
#ifndef NUMATOP_VIEW_VALUE_H
#define NUMATOP_VIEW_VALUE_H
#include "base/sysroot.h"
#include "base/text.h"
#include "model/metrics.h"

enum unit {
	UNIT_ID,
	UNIT_COUNT, /* shown in thousands */
	UNIT_BYTES, /* shown in the unit that fits */
	UNIT_GIB,   /* bytes, always shown in GiB */
	UNIT_SECONDS,
	UNIT_TENTHS, /* percentages and ratios */
	UNIT_HUNDREDTHS,
	UNIT_TEXT, /* untrusted */
	UNIT_LIST,
	UNIT_SHARES,
};

#define SHARES_SHOWN 2

/* The nodes that have most of something. */
struct shares {
	struct {
		int node, percent;
	} largest[SHARES_SHOWN];
	int count; /* of all nodes with a share worth showing */
};

/* The figure's state holds for every unit; its number, for the numeric ones. */
struct value {
	struct figure figure;
	union {
		const char *text;
		const struct ids *list;
		struct shares shares;
	};
};

/* Room for any cell that is not a long text; those are cut. */
#define CELL_SIZE 1024

bool unit_is_integer(enum unit unit);
bool unit_is_left_aligned(enum unit unit);

/* Keeps the largest shares. Such values sort by the node that has most, then by how much. */
void value_add_share(struct value *value, int node, uint64_t part, uint64_t whole);

/* For people: rounded, "-" if unknown, and with "~" before an estimate. Returns the cells used. */
int value_format(char cell[CELL_SIZE], const struct value *value, enum unit unit,
		 enum text_style style, int max_width);
/* The number as machines get it: rounded only to hide floating-point noise. */
double value_plain_number(const struct value *value);
#endif
