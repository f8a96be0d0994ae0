// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* AMD's memory controllers, data fabric and L3 caches. None of them has an events directory. */
#include "kernel_version.h"
#include "sysfs_files.h"
#include "uncore_families.h"

static const struct uncore_driver amd_driver = {
	.sampling_error = -EOPNOTSUPP,
	.per_task_error = -EINVAL,
	.accepts_oversized_groups = !KERNEL_AT_LEAST(6, 12),
};

/* clang-format off */
#define UMC_COMMAND(event, read, write) \
	{ event, { READS(read), WRITES(write) } }, \
	{ 0x100 | event, { READS(read) } }, \
	{ 0x200 | event, { WRITES(write) } }

static const struct uncore_code umc_codes[] = {
	{ 0x00, { ACCESSES(20000) } },	/* the clock, which follows traffic to keep ratios exact */
	UMC_COMMAND(0x05, 400, 400),	/* ACTIVATE */
	UMC_COMMAND(0x06, 300, 300),	/* PRECHARGE */
	UMC_COMMAND(0x0a, 1000, 1000),	/* CAS */
	UMC_COMMAND(0x14, 14000, 14000), /* data slots */
};

static const struct attribute_group *umc_sysfs[] = {
	DIRECTORY("format", TEXT_FILE("event", "config:0-7"), TEXT_FILE("rdwrmask", "config:8-9")),
	NULL,
};

static const struct uncore_family umc = {
	"amd_umc_%d", NUMBERED_ACROSS_SOCKETS, ONE_SOCKET, THREE_CHANNELS(0, 1, 2), &amd_driver,
	.counters = 4, CODES(umc_codes), .sysfs = umc_sysfs,
};

#define DF_CONFIG(event, umask) \
	(((event) & 0xffULL) | ((event) & 0xf00ULL) << 24 | \
	 ((umask) & 0xffULL) << 8 | ((umask) & 0xf00ULL) << 16)
#define ZEN3_CHANNEL(n, weight) { DF_CONFIG(0x07 + 0x40 * n, 0x38), { ACCESSES(weight) } }
#define ZEN4_CODE(n, umask, ...) { DF_CONFIG(0x1f + 0x40 * n, umask), { __VA_ARGS__ } }
#define ZEN4_CHANNEL(n, weight) \
	ZEN4_CODE(n, 0x7fe, [READS_BY_OWN_DIE] = weight, [READS_BY_OTHER_DIE] = weight), \
	ZEN4_CODE(n, 0x7ff, [WRITES_BY_OWN_DIE] = weight, [WRITES_BY_OTHER_DIE] = weight), \
	ZEN4_CODE(n, 0xbfe, [READS_BY_OTHER_SOCKET] = weight), \
	ZEN4_CODE(n, 0xbff, [WRITES_BY_OTHER_SOCKET] = weight)

static const struct uncore_code zen3_df_codes[] = {
	ZEN3_CHANNEL(0, 600), ZEN3_CHANNEL(1, 0), ZEN3_CHANNEL(2, 0), ZEN3_CHANNEL(3, 0),
	ZEN3_CHANNEL(4, 0), ZEN3_CHANNEL(5, 300), ZEN3_CHANNEL(6, 0), ZEN3_CHANNEL(7, 100),
};

static const struct uncore_code zen4_df_codes[] = {
	ZEN4_CHANNEL(0, 600), ZEN4_CHANNEL(1, 0), ZEN4_CHANNEL(2, 0), ZEN4_CHANNEL(3, 0),
	ZEN4_CHANNEL(4, 0), ZEN4_CHANNEL(5, 300), ZEN4_CHANNEL(6, 0), ZEN4_CHANNEL(7, 0),
	ZEN4_CHANNEL(8, 0), ZEN4_CHANNEL(9, 0), ZEN4_CHANNEL(10, 0), ZEN4_CHANNEL(11, 100),
};

static const struct attribute_group *zen3_df_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("event", "config:0-7,32-35,59-60"),
		  TEXT_FILE("umask", "config:8-15")),
	NULL,
};

static const struct attribute_group *zen4_df_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("event", "config:0-7,32-37"),
		  TEXT_FILE("umask", "config:8-15,24-27")),
	NULL,
};

#define DF "amd_df", ONE_NAME_FOR_ALL, ONE_SOCKET, ONE_UNIT, &amd_driver

static const struct uncore_family zen3_df = {
	DF, .counters = 4, CODES(zen3_df_codes), .sysfs = zen3_df_sysfs,
};

static const struct uncore_family zen4_df = {
	DF, .counters = 16, CODES(zen4_df_codes), .sysfs = zen4_df_sysfs,
};

/* Its codes are not known, so it takes none. */
static const struct uncore_family zen5_df = { DF, .counters = 16, .sysfs = zen4_df_sysfs };

#define L3_LOOKUPS \
	{ 0x0104, { LOADS(1000, 1000) } }, /* misses */ \
	{ 0xfe04, { LOADS(3000, 1000) } }, /* hits */ \
	{ 0xff04, { LOADS(4000, 2000) } }
#define L3_SAMPLED(event, umask) (0x0303c00000000000 | umask << 8 | event)
/* The latency event counts tens of nanoseconds. */
#define L3_SOURCE(umask, flow, requests, ns) \
	{ L3_SAMPLED(0xac, umask), { [flow] = requests * ns / 10 } }, \
	{ L3_SAMPLED(0xad, umask), { [flow] = requests } }

static const struct uncore_code zen3_l3_codes[] = { L3_LOOKUPS };

static const struct uncore_code zen4_l3_codes[] = {
	L3_LOOKUPS,
	L3_SOURCE(0x01, NEAR_LOADS, 70, 110), L3_SOURCE(0x02, FAR_LOADS, 70, 210), /* DRAM */
	L3_SOURCE(0x04, NEAR_LOADS, 20, 60), L3_SOURCE(0x08, FAR_LOADS, 20, 170),  /* cache */
	L3_SOURCE(0x10, NEAR_LOADS, 10, 260), L3_SOURCE(0x20, FAR_LOADS, 10, 390), /* CXL */
	/* The sums of the above. */
	{ L3_SAMPLED(0xac, 0x3f), { LOADS(1150, 2200) } },
	{ L3_SAMPLED(0xad, 0x3f), { LOADS(100, 100) } },
};

static const struct attribute_group *l3_sysfs[] = {
	DIRECTORY("format",
		  TEXT_FILE("event", "config:0-7"),
		  TEXT_FILE("umask", "config:8-15"),
		  TEXT_FILE("coreid", "config:42-44"),
		  TEXT_FILE("enallslices", "config:46"),
		  TEXT_FILE("enallcores", "config:47"),
		  TEXT_FILE("sliceid", "config:48-50"),
		  TEXT_FILE("threadmask", "config:56-57")),
	NULL,
};

/* A cache for each CPU, so that a socket has several. */
#define L3 "amd_l3", ONE_NAME_FOR_ALL, ONE_CPU, ONE_UNIT, &amd_driver, .counters = 6, .sysfs = l3_sysfs

static const struct uncore_family zen3_l3 = { L3, CODES(zen3_l3_codes) };
static const struct uncore_family zen4_l3 = { L3, CODES(zen4_l3_codes) };

const struct uncore_variant zen3_uncore[] = {
	{ "default", { &zen3_df, &zen3_l3 } },
	{},
};

const struct uncore_variant zen4_uncore[] = {
	{ "default", { &umc, &zen4_df, &zen4_l3 } },
	{ "no_umc", { &zen4_df, &zen4_l3 } },
	{},
};

const struct uncore_variant zen5_uncore[] = {
	{ "default", { &umc, &zen5_df, &zen4_l3 } },
	{},
};
/* clang-format on */
