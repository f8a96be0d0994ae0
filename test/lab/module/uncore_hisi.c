// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* HiSilicon's memory controllers, home agents and L3 caches, in both versions. */
#include "sysfs_files.h"
#include "uncore_families.h"

#define FLUX_PER_LINE 2

static const struct uncore_driver hisi_driver = {
	.sampling_error = -EOPNOTSUPP,
	.per_task_error = -EOPNOTSUPP,
};

/* clang-format off */
#define V1 DIRECTORY(NULL, TEXT_FILE("identifier", "0x00000020"))
#define V2 DIRECTORY(NULL, TEXT_FILE("identifier", "0x00000030"))
#define FORMAT(bits) DIRECTORY("format", TEXT_FILE("event", "config:" bits))
#define ALIAS(name, code) TEXT_FILE(name, "config=" #code)

static const struct uncore_code ddrc_v1_codes[] = {
	{ 0x0, { WRITES(FLUX_PER_LINE * WEIGHT_SCALE) } },
	{ 0x1, { READS(FLUX_PER_LINE * WEIGHT_SCALE) } },
	{ 0x2, { WRITES(800) } },
	{ 0x3, { READS(900) } },
	{ 0x4, { ACCESSES(300) } },
	{ 0x5, { ACCESSES(400) } },
	{ 0x6, { ACCESSES(50) } },
	{ 0x7, { ACCESSES(20) } },
};

static const struct attribute_group *ddrc_v1_sysfs[] = {
	V1, FORMAT("0-4"),
	DIRECTORY("events",
		  ALIAS("flux_wr", 0x0), ALIAS("flux_rd", 0x1),
		  ALIAS("flux_wcmd", 0x2), ALIAS("flux_rcmd", 0x3),
		  ALIAS("pre_cmd", 0x4), ALIAS("act_cmd", 0x5),
		  ALIAS("rnk_chg", 0x6), ALIAS("rw_chg", 0x7)),
	NULL,
};

static const struct uncore_family ddrc_v1 = {
	"hisi_sccl%d_ddrc%d", NAMED_AFTER_DIE, ONE_DIE, THREE_CHANNELS(0, 1, 3), &hisi_driver,
	CODES(ddrc_v1_codes), .sysfs = ddrc_v1_sysfs,
};

static const struct uncore_code ddrc_v2_codes[] = {
	{ 0x00, { ACCESSES(20000) } },
	{ 0x83, { WRITES(FLUX_PER_LINE * WEIGHT_SCALE) } },
	{ 0x84, { READS(FLUX_PER_LINE * WEIGHT_SCALE) } },
};

static const struct attribute_group *ddrc_v2_sysfs[] = {
	V2, FORMAT("0-7"),
	DIRECTORY("events", ALIAS("cycles", 0x0), ALIAS("flux_wr", 0x83), ALIAS("flux_rd", 0x84)),
	NULL,
};

static const struct uncore_family ddrc_v2_first = {
	"hisi_sccl%d_ddrc0_%d", NAMED_AFTER_DIE, ONE_DIE, { { 0, 60 }, { 1, 30 } }, &hisi_driver,
	.counters = 8, CODES(ddrc_v2_codes), .sysfs = ddrc_v2_sysfs,
};

static const struct uncore_family ddrc_v2_second = {
	"hisi_sccl%d_ddrc2_%d", NAMED_AFTER_DIE, ONE_DIE, { { 0, 10 } }, &hisi_driver,
	.counters = 8, CODES(ddrc_v2_codes), .sysfs = ddrc_v2_sysfs,
};

static const struct uncore_code hha_codes[] = {
	{ 0x0, { ACCESSES(1000) } },
	{ 0x1, { [READS_BY_OTHER_SOCKET] = 1000, [WRITES_BY_OTHER_SOCKET] = 1000 } },
	{ 0x2, { [READS_BY_OTHER_DIE] = 1000, [WRITES_BY_OTHER_DIE] = 1000 } },
};

#define HHA_FILES \
	FORMAT("0-7"), \
	DIRECTORY("events", ALIAS("rx_ops_num", 0x0), ALIAS("rx_outer", 0x1), ALIAS("rx_sccl", 0x2))
#define HHA \
	"hisi_sccl%d_hha%d", NAMED_AFTER_DIE, ONE_DIE, { { 2, 55 }, { 3, 45 } }, &hisi_driver, \
	CODES(hha_codes)

static const struct attribute_group *hha_v1_sysfs[] = { V1, HHA_FILES, NULL };
static const struct attribute_group *hha_v2_sysfs[] = { V2, HHA_FILES, NULL };
static const struct uncore_family hha_v1 = { HHA, .counters = 16, .sysfs = hha_v1_sysfs };
static const struct uncore_family hha_v2 = { HHA, .counters = 8, .sysfs = hha_v2_sysfs };

static const struct uncore_code l3c_v1_codes[] = {
	{ 0x0, { LOADS(3000, 1500) } },
	{ 0x1, { LOADS(1000, 500) } },
	{ 0x2, { LOADS(2100, 600) } },
	{ 0x3, { LOADS(900, 400) } },
};

static const struct attribute_group *l3c_v1_sysfs[] = {
	V1, FORMAT("0-7"),
	DIRECTORY("events",
		  ALIAS("rd_cpipe", 0x0), ALIAS("wr_cpipe", 0x1),
		  ALIAS("rd_hit_cpipe", 0x2), ALIAS("wr_hit_cpipe", 0x3)),
	NULL,
};

static const struct uncore_code l3c_v2_codes[] = {
	{ 0x48, { LOADS(3000, 1000) } },
	{ 0xb8, { LOADS(4000, 2000) } },
};

static const struct attribute_group *l3c_v2_sysfs[] = {
	V2, FORMAT("0-7"),
	DIRECTORY("events", ALIAS("l3c_hit", 0x48), ALIAS("l3c_ref", 0xb8)),
	NULL,
};

#define L3C "hisi_sccl%d_l3c%d", NAMED_AFTER_DIE, ONE_DIE, ONE_UNIT, &hisi_driver, .counters = 8

static const struct uncore_family l3c_v1 = { L3C, CODES(l3c_v1_codes), .sysfs = l3c_v1_sysfs };
static const struct uncore_family l3c_v2 = { L3C, CODES(l3c_v2_codes), .sysfs = l3c_v2_sysfs };

const struct uncore_variant kunpeng_uncore[] = {
	{ "default", { &ddrc_v1, &hha_v1, &l3c_v1 } },
	{ "v2", { &ddrc_v2_first, &ddrc_v2_second, &hha_v2, &l3c_v2 } },
	{},
};
/* clang-format on */
