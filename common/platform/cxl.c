/*
 * The PMUs of CXL memory devices, which any architecture can have. The events are those of the
 * kernel's drivers/perf/cxl_pmu.c. Each counts CXL.mem messages, which carry 64 bytes.
 */
#include "platform/uncore.h"

/* clang-format off */
#define MESSAGES(direction, name, code) \
	{ QUANTITY_##direction##_BYTES, 64, name, code, .medium = MEDIUM_CXL }

/* One that cannot count whole writes refuses their code, which leaves its total unknown. */
const struct uncore_family cxl_uncore[] = {
	{ "cxl_pmu_mem#.#", NULL, UNCORE_CHANNEL, {
		MESSAGES(READ, "s2m_drs_memdata", NULL),
		MESSAGES(WRITE, "m2s_rwd_memwr", "vid=0x1e98,gid=0x21,mask=0x2"),
		MESSAGES(WRITE, "m2s_rwd_memwrptl", NULL),
	  }, .place = PLACE_OF_DEVICE, .known_by = "s2m_drs_memdata" },
	{ 0 },
};
