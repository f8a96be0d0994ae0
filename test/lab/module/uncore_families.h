/* SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0 */
/* The uncore PMUs that the module can stand in for, as plain data. */
#ifndef FAKEPMU_UNCORE_FAMILIES_H
#define FAKEPMU_UNCORE_FAMILIES_H
#include <linux/sysfs.h>

#include "traffic.h"

#define WEIGHT_SCALE 1000
#define MAX_UNITS 3
#define MAX_FAMILIES 4

struct uncore_code {
	u64 config;
	u32 weights[FLOW_COUNT]; /* counts for WEIGHT_SCALE lines */
};

/* What a vendor's driver refuses. */
struct uncore_driver {
	int sampling_error;
	int per_task_error;
};

/* How a family's name is completed, as a printf format. */
enum uncore_naming {
	ONE_NAME_FOR_ALL, /* by the unit; the PMU serves every domain */
	NAMED_AFTER_DIE	  /* by the die and the unit */
};

struct uncore_unit {
	int number;
	unsigned int share_pct; /* of the domain's traffic; 0 ends the units */
};

struct uncore_family {
	const char *name;
	enum uncore_naming naming;
	enum reach reach;
	struct uncore_unit units[MAX_UNITS + 1];
	const struct uncore_driver *driver;
	unsigned int counters; /* 0: a fixed one for each code */
	const struct uncore_code *codes;
	size_t code_count;
	const struct attribute_group **sysfs; /* all but cpumask */
};

/* The PMUs of one model under one kind of kernel or firmware. A table ends with an empty row. */
struct uncore_variant {
	const char *name;
	const struct uncore_family *families[MAX_FAMILIES + 1];
};

extern const struct uncore_variant spr_uncore[], gnr_uncore[], kunpeng_uncore[];

/* For the tables. */
#define CODES(table) .codes = table, .code_count = ARRAY_SIZE(table)
#define READS(weight)                                                                              \
	[READS_BY_OWN_DIE] = weight, [READS_BY_OTHER_DIE] = weight, [READS_BY_OTHER_SOCKET] = weight
#define WRITES(weight)                                                                             \
	[WRITES_BY_OWN_DIE] = weight, [WRITES_BY_OTHER_DIE] = weight,                              \
	[WRITES_BY_OTHER_SOCKET] = weight
#define ACCESSES(weight) READS(weight), WRITES(weight)
#define LOADS(near, far) [NEAR_LOADS] = near, [FAR_LOADS] = far
/* clang-format off */
#define THREE_CHANNELS(first, second, third) { { first, 60 }, { second, 30 }, { third, 10 } }
#define ONE_UNIT { { 0, 100 } }
/* clang-format on */
#endif
