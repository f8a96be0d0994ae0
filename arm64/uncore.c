/* HiSilicon's uncore PMUs. Events go by alias alone, because the versions number them apart. */
#include "tables.h"

/* The kernel gives no scale; this is HiSilicon's own, from its libkperf. */
#define FLUX_BYTES 32

/* clang-format off */
#define DETAIL(quantity, name, number) \
	{ QUANTITY_##quantity, 1, name, NULL, number, .is_detail = true }
#define DDRC { \
	{ QUANTITY_READ_BYTES, FLUX_BYTES, "flux_rd" }, { QUANTITY_WRITE_BYTES, FLUX_BYTES, "flux_wr" }, \
	DETAIL(READ_COMMANDS, "flux_rcmd", 1), DETAIL(WRITE_COMMANDS, "flux_wcmd", 1), \
	DETAIL(ACTIVATE, "act_cmd", 1), DETAIL(PRECHARGE, "pre_cmd", 1), \
	DETAIL(RANK_CHANGES, "rnk_chg", 1), DETAIL(READ_WRITE_CHANGES, "rw_chg", 1) }

const struct uncore_family arm64_uncore[] = {
	{ "hisi_sccl#_ddrc#", NULL, UNCORE_CHANNEL, DDRC, .is_per_die = true },
	{ "hisi_sccl#_ddrc#_#", NULL, UNCORE_CHANNEL, DDRC, .is_per_die = true },
	{ "hisi_sccl#_hha#", NULL, UNCORE_AGENT, {
		DETAIL(REQUESTS, "rx_ops_num", 0), DETAIL(OTHER_SOCKET, "rx_outer", 0),
		DETAIL(OTHER_DIE, "rx_sccl", 0),
	  }, .is_per_die = true },
	/* Each version also lists some aliases of another, which would count lookups twice. */
	{ "hisi_sccl#_l3c#*", NULL, UNCORE_CACHE, {
		DETAIL(HITS, "rd_hit_cpipe", 0), DETAIL(HITS, "wr_hit_cpipe", 0),
		DETAIL(LOOKUPS, "rd_cpipe", 0), DETAIL(LOOKUPS, "wr_cpipe", 0),
	  }, .is_per_die = true, .known_by = "rd_cpipe" },
	{ "hisi_sccl#_l3c#*", NULL, UNCORE_CACHE, {
		DETAIL(HITS, "l3c_hit", 0), DETAIL(LOOKUPS, "l3c_ref", 0),
	  }, .is_per_die = true, .known_by = "l3c_hit" },
	{ "hisi_sccl#_l3c#*", NULL, UNCORE_CACHE, {
		DETAIL(HITS, "rd_hit_spipe", 0), DETAIL(HITS, "wr_hit_spipe", 0),
		DETAIL(LOOKUPS, "rd_spipe", 0), DETAIL(LOOKUPS, "wr_spipe", 0),
	  }, .is_per_die = true, .known_by = "io_rd_spipe" },
	{ 0 },
};
