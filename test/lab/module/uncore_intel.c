// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0
/* The memory controllers and links of Sapphire Rapids and Granite Rapids. */
#include "sysfs_files.h"
#include "uncore_families.h"

#define FLITS_PER_LINE 9

static const struct uncore_driver intel_driver = {
	.sampling_error = -EINVAL,
	.per_task_error = -EINVAL,
};

/* clang-format off */
#define FORMAT(umask) \
	DIRECTORY("format", \
		  TEXT_FILE("event", "config:0-7"), \
		  TEXT_FILE("umask", umask), \
		  TEXT_FILE("edge", "config:18"), \
		  TEXT_FILE("inv", "config:23"), \
		  TEXT_FILE("thresh", "config:24-31"))
#define CAS_ALIAS(name, terms) \
	TEXT_FILE(name, terms), \
	TEXT_FILE(name ".scale", "6.103515625e-5"), \
	TEXT_FILE(name ".unit", "MiB")
#define IMC_CLOCK { 0x0001, { ACCESSES(20000) } }
#define IMC_CLOCK_ALIAS TEXT_FILE("clockticks", "event=0x01,umask=0x00")

static const struct uncore_code spr_imc_codes[] = {
	IMC_CLOCK,
	{ 0xcf05, { READS(1000) } },
	{ 0xf005, { WRITES(1000) } },
	{ 0x00e3, { READS(125) } }, /* persistent memory */
	{ 0x00e7, { WRITES(375) } },
};

static const struct uncore_code gnr_imc_codes[] = {
	IMC_CLOCK,
	{ 0xcf05, { READS(700) } },
	{ 0xf005, { WRITES(400) } },
	{ 0xcf06, { READS(300) } },
	{ 0xf006, { WRITES(600) } },
};

static const struct attribute_group *imc_sysfs[] = {
	FORMAT("config:8-15"),
	DIRECTORY("events",
		  IMC_CLOCK_ALIAS,
		  CAS_ALIAS("cas_count_read", "event=0x05,umask=0xcf"),
		  CAS_ALIAS("cas_count_write", "event=0x05,umask=0xf0")),
	NULL,
};

static const struct attribute_group *sub_channel_sysfs[] = {
	FORMAT("config:8-15"),
	DIRECTORY("events",
		  IMC_CLOCK_ALIAS,
		  CAS_ALIAS("cas_count_read_sch0", "event=0x05,umask=0xcf"),
		  CAS_ALIAS("cas_count_write_sch0", "event=0x05,umask=0xf0"),
		  CAS_ALIAS("cas_count_read_sch1", "event=0x06,umask=0xcf"),
		  CAS_ALIAS("cas_count_write_sch1", "event=0x06,umask=0xf0")),
	NULL,
};

#define IMC \
	"uncore_imc_%d", ONE_NAME_FOR_ALL, ONE_SOCKET, THREE_CHANNELS(0, 2, 10), &intel_driver, \
	.counters = 4

static const struct uncore_family spr_imc = { IMC, CODES(spr_imc_codes), .sysfs = imc_sysfs };
static const struct uncore_family gnr_imc = { IMC, CODES(gnr_imc_codes), .sysfs = sub_channel_sysfs };
static const struct uncore_family gnr_old_imc = { IMC, CODES(gnr_imc_codes), .sysfs = imc_sysfs };

/* On Ice Lake, the last two codes are reads and writes. Here they are cycles. */
static const struct uncore_code free_running_codes[] = {
	{ 0x10ff, { ACCESSES(20000) } },
	{ 0x20ff, { READS(7000) } },
	{ 0x21ff, { WRITES(11000) } },
};

static const struct attribute_group *free_running_sysfs[] = {
	DIRECTORY("format", TEXT_FILE("event", "config:0-7"), TEXT_FILE("umask", "config:8-15")),
	DIRECTORY("events",
		  TEXT_FILE("dclk", "event=0xff,umask=0x10"),
		  TEXT_FILE("rpq_cycles", "event=0xff,umask=0x20"),
		  TEXT_FILE("wpq_cycles", "event=0xff,umask=0x21")),
	NULL,
};

static const struct uncore_family free_running = {
	"uncore_imc_free_running_%d", ONE_NAME_FOR_ALL, ONE_SOCKET, ONE_UNIT, &intel_driver,
	.counters = UINT_MAX, CODES(free_running_codes), .sysfs = free_running_sysfs,
};

static const struct uncore_code hbm_codes[] = {
	{ 0xcf05, { READS(500) } },
	{ 0xf005, { WRITES(1250) } },
};

static const struct attribute_group *hbm_sysfs[] = { FORMAT("config:8-15"), NULL };

static const struct uncore_family hbm = {
	"uncore_hbm_%d", ONE_NAME_FOR_ALL, ONE_SOCKET, { { 0, 55 }, { 1, 45 } }, &intel_driver,
	.counters = 4, CODES(hbm_codes), .sysfs = hbm_sysfs,
};

#define FLITS(flow) [flow] = FLITS_PER_LINE * WEIGHT_SCALE

static const struct uncore_code upi_codes[] = {
	{ 0x0f02, { FLITS(READS_BY_OTHER_SOCKET), FLITS(FAR_STORES) } }, /* sent */
	{ 0x0f03, { FLITS(FAR_LOADS), FLITS(WRITES_BY_OTHER_SOCKET) } }, /* received */
};

static const struct attribute_group *upi_sysfs[] = { FORMAT("config:8-15,32-55"), NULL };

static const struct uncore_family upi = {
	"uncore_upi_%d", ONE_NAME_FOR_ALL, ONE_SOCKET, { { 0, 75 }, { 2, 25 } }, &intel_driver,
	.counters = 4, CODES(upi_codes), .sysfs = upi_sysfs,
};

const struct uncore_variant spr_uncore[] = {
	{ "default", { &spr_imc, &free_running, &hbm, &upi } },
	{ "no_imc", { &free_running } },
	{},
};

const struct uncore_variant gnr_uncore[] = {
	{ "default", { &gnr_imc, &upi } },
	{ "old_aliases", { &gnr_old_imc, &upi } },
	{},
};
/* clang-format on */
