/* The uncore PMUs of Arm servers. Events go by the aliases of the kernel's drivers/perf. */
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
#define BYTES(direction, bytes, name, ...) \
	{ QUANTITY_##direction##_BYTES, bytes, name, __VA_ARGS__ }
#define LINK(its_medium) .medium = (its_medium), .is_detail = true

const struct uncore_family arm64_uncore[] = {
	{ "hisi_sccl#_ddrc#", NULL, UNCORE_CHANNEL, DDRC, .place = PLACE_OF_DIE },
	{ "hisi_sccl#_ddrc#_#", NULL, UNCORE_CHANNEL, DDRC, .place = PLACE_OF_DIE },
	{ "hisi_sccl#_hha#", NULL, UNCORE_AGENT, {
		DETAIL(REQUESTS, "rx_ops_num", 0), DETAIL(OTHER_SOCKET, "rx_outer", 0),
		DETAIL(OTHER_DIE, "rx_sccl", 0),
	  }, .place = PLACE_OF_DIE },
	/* Each version also lists some aliases of another, which would count lookups twice. */
	{ "hisi_sccl#_l3c#*", NULL, UNCORE_CACHE, {
		DETAIL(HITS, "rd_hit_cpipe", 0), DETAIL(HITS, "wr_hit_cpipe", 0),
		DETAIL(LOOKUPS, "rd_cpipe", 0), DETAIL(LOOKUPS, "wr_cpipe", 0),
	  }, .place = PLACE_OF_DIE, .known_by = "rd_cpipe" },
	{ "hisi_sccl#_l3c#*", NULL, UNCORE_CACHE, {
		DETAIL(HITS, "l3c_hit", 0), DETAIL(LOOKUPS, "l3c_ref", 0),
	  }, .place = PLACE_OF_DIE, .known_by = "l3c_hit" },
	{ "hisi_sccl#_l3c#*", NULL, UNCORE_CACHE, {
		DETAIL(HITS, "rd_hit_spipe", 0), DETAIL(HITS, "wr_hit_spipe", 0),
		DETAIL(LOOKUPS, "rd_spipe", 0), DETAIL(LOOKUPS, "wr_spipe", 0),
	  }, .place = PLACE_OF_DIE, .known_by = "io_rd_spipe" },

	/* NVIDIA's Grace tuning guide has the scales: a read counts beats of 32 bytes. */
	{ "nvidia_scf_pmu_#", NULL, UNCORE_CHANNEL, {
		BYTES(READ, 32, "cmem_rd_data"), BYTES(WRITE, 1, "cmem_wr_total_bytes") } },
	{ "nvidia_scf_pmu_#", NULL, UNCORE_LINK, {
		BYTES(READ, 32, "remote_socket_rd_data", LINK(MEDIUM_NVLINK)),
		BYTES(WRITE, 1, "remote_socket_wr_total_bytes", LINK(MEDIUM_NVLINK)),
		BYTES(READ, 32, "gmem_rd_data", .group = 1, LINK(MEDIUM_GPU)),
		BYTES(WRITE, 1, "gmem_wr_total_bytes", .group = 1, LINK(MEDIUM_GPU)),
	  } },
	/* The requests come from the other end, so this socket sends what is read. */
	{ "nvidia_nvlink_c2c#_pmu_#", NULL, UNCORE_LINK, {
		BYTES(WRITE, 1, "rd_bytes_loc", LINK(MEDIUM_C2C)),
		BYTES(WRITE, 1, "rd_bytes_rem", LINK(MEDIUM_C2C)),
		BYTES(READ, 1, "wr_bytes_loc", .group = 1, LINK(MEDIUM_C2C)),
		BYTES(READ, 1, "wr_bytes_rem", .group = 1, LINK(MEDIUM_C2C)),
	  } },

	/* The sums are those of alibaba_pmu.rst. The driver refuses groups, and logs each try. */
	{ "ali_drw_*", NULL, UNCORE_CHANNEL, {
		BYTES(READ, 64, "hif_rd"), BYTES(WRITE, 64, "hif_wr", .group = 1),
		BYTES(WRITE, 64, "hif_rmw", .group = 2),
	  }, .place = PLACE_OF_DEVICE },
	/* Each command is one burst of DDR4, which is 8 times 8 bytes. */
	{ "arm_dmc620_*", NULL, UNCORE_CHANNEL, {
		BYTES(MIXED, 64, "clkdiv2_rdwr", .is_cas = true) }, .place = PLACE_OF_DEVICE },
	/* The sums are those of Arm's cmn-tools. A mesh has home nodes of one of the two kinds. */
	{ "arm_cmn_#", NULL, UNCORE_CHANNEL, {
		BYTES(MIXED, 64, "hnf_mc_reqs"), BYTES(MIXED, -64, "hnf_mc_retries"),
		BYTES(MIXED, 64, "hns_mc_reqs_local_sn"), BYTES(MIXED, 64, "hns_mc_reqs_remote_sn"),
		/* Apart, since two home nodes can share four counters. */
		BYTES(MIXED, -64, "hns_mc_retries_local", .group = 1),
		BYTES(MIXED, -64, "hns_mc_retries_remote", .group = 1),
	  }, .place = PLACE_OF_DEVICE, .is_fallback = true },
	{ 0 },
};
