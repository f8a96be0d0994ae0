/* The typed content of one cell, and how it reads as text. */
#ifndef NUMATOP_VIEW_VALUE_H
#define NUMATOP_VIEW_VALUE_H
#include "base/sysroot.h"
#include "base/text.h"
#include "model/metrics.h"

enum unit {
	UNIT_ID,
	UNIT_NUMBER,
	UNIT_COUNT, /* shown in thousands */
	UNIT_BYTES, /* shown in the unit that fits */
	UNIT_GIB,   /* bytes, always shown in GiB */
	UNIT_MIB,   /* likewise in MiB */
	UNIT_MB,    /* the same, with "MB" after it */
	UNIT_RATE,  /* bytes a second, shown in GB */
	UNIT_SECONDS,
	UNIT_WHOLE,  /* shown without its fraction */
	UNIT_TENTHS, /* percentages and ratios */
	UNIT_HUNDREDTHS,
	UNIT_ADDRESS,
	UNIT_TEXT,   /* untrusted */
	UNIT_FLAG,   /* 0 or 1 */
	UNIT_PATH,   /* the same, but its end matters most */
	UNIT_NAMES,  /* several of them */
	UNIT_FRAMES, /* likewise, each called by the next */
	UNIT_BAR,    /* a share from 0 to 1, for people only */
	UNIT_TREND,  /* likewise */
	UNIT_LIST,
	UNIT_SHARES,
};

#define SHARES_SHOWN 2
#define TREND_LENGTH 12
#define TREND_HEIGHTS 8

/* The nodes that have most of something. */
struct shares {
	struct {
		int node, percent;
	} largest[SHARES_SHOWN];
	int count;	/* of all nodes with a share worth showing */
	uint32_t age_s; /* 0 unless they are old */
};

/* The figure's state holds for every unit; its number, for the numeric ones. */
struct value {
	struct figure figure;
	bool is_blank;	/* the row above has it */
	bool is_change; /* so people see its sign */
	union {
		const char *text;
		uint64_t address;
		const struct strings *names;
		const struct ids *list;
		struct shares shares;
		uint8_t heights[TREND_LENGTH]; /* from 1; 0 for none */
	};
};

/* Room for any cell that is not a long text; those are cut. */
#define CELL_SIZE 1024

bool unit_is_integer(enum unit unit);
bool unit_is_text(enum unit unit);
bool unit_can_be_cut(enum unit unit);
/* Ids and text sort from the smallest, and figures from the largest. */
bool unit_sorts_ascending(enum unit unit);
bool unit_is_left_aligned(enum unit unit);

/* Keeps the largest shares. Such values sort by the node that has most, then by how much. */
void value_add_share(struct value *value, int node, uint64_t part, uint64_t whole);
/* The cells that such a value usually needs on a machine with so many @nodes. */
int shares_width(size_t nodes, bool with_age);

/* For people: rounded, "-" if unknown, and with "~" before an estimate. Returns the cells used. */
int value_format(char cell[CELL_SIZE], const struct value *value, enum unit unit,
		 enum text_style style, int max_width);
/* One cell of a trend, for a @height up to TREND_HEIGHTS. */
const char *trend_mark(int height, enum text_style style);
/* As Intel's numatop writes a mapping's: "4K", "1.3M". */
void format_size(char *text, size_t size, uint64_t bytes);
/* The untrusted names with @separator between. The caller frees it. */
char *names_join(const struct strings *names, const char *separator);
/* Not if a file's numbers are so odd that a quotient overflows. */
bool value_is_known(const struct value *value);
/* The number as machines get it: rounded only to hide floating-point noise. */
double value_plain_number(const struct value *value);
#endif
