/* The uncore PMUs of AMD, Hygon and Intel. The codes are those of perf's pmu-events/arch/x86. */
#include "tables.h"

#define ZEN_4_ON " amdzen4 amdzen5 amdzen6 "
#define QPI_SERVERS " jaketown ivytown haswellx broadwellx "
#define TWO_SUB_CHANNELS " graniterapids sierraforest clearwaterforest "

/* clang-format off */
#define CAS(direction, name, code) \
	{ QUANTITY_##direction##_BYTES, LINE_BYTES, name, code, .is_cas = true }
#define LINES(direction, name, code, ...) \
	{ QUANTITY_##direction##_BYTES, LINE_BYTES, name, code, __VA_ARGS__ }
#define DETAIL(quantity, code, number) \
	{ QUANTITY_##quantity, 1, NULL, code, number, .is_detail = true }
#define DIRECTIONS(quantity, code, number) \
	DETAIL(READ_##quantity, code ",rdwrmask=1", number), \
	DETAIL(WRITE_##quantity, code ",rdwrmask=2", number)
#define IMC(read, write) CAS(READ, "cas_count_read", read), CAS(WRITE, "cas_count_write", write)
#define PMEM .group = 1, .medium = MEDIUM_PMEM, .is_detail = true
#define PMEM_QUEUES LINES(READ, NULL, "event=0xe3", PMEM), LINES(WRITE, NULL, "event=0xe7", PMEM)
#define FLITS(direction, bytes, code, link) \
	{ QUANTITY_##direction##_BYTES, bytes, NULL, code, .medium = (link), .is_detail = true }
/* Without these bits the driver puts in its own, and leaves out the slice. */
#define L3_SAMPLING ",enallcores=1,enallslices=1,sliceid=3,threadmask=3"
#define L3_LATENCY(source, umask) \
	{ QUANTITY_MISS_NS + (source), 10, NULL, "event=0xac,umask=" #umask L3_SAMPLING, \
	  1 + (source), .is_detail = true }, \
	DETAIL(MISSES + (source), "event=0xad,umask=" #umask L3_SAMPLING, 1 + (source))

const struct uncore_family x86_uncore[] = {
	{ "amd_umc_#", ZEN_4_ON, UNCORE_CHANNEL, {
		CAS(READ, NULL, "event=0x0a,rdwrmask=1"), CAS(WRITE, NULL, "event=0x0a,rdwrmask=2"),
		DETAIL(DATA_SLOTS, "event=0x14", 1), DETAIL(CLOCKS, "event=0x00", 1),
		DETAIL(ACTIVATE, "event=0x05", 2), DETAIL(PRECHARGE, "event=0x06", 2),
		DIRECTIONS(ACTIVATE, "event=0x05", 3), DIRECTIONS(PRECHARGE, "event=0x06", 4),
		DIRECTIONS(DATA_SLOTS, "event=0x14", 5),
	  }, .is_pinned = true },
	{ "amd_df", " amdzen1 amdzen2 amdzen3 ", UNCORE_CHANNEL, {
		LINES(MIXED, NULL, "event=0x07,umask=0x38"),
	  }, .is_fallback = true, .channels = 8, .channel_step = 0x40 },
	/* By this socket's CPUs, and by the other's. */
	{ "amd_df", " amdzen4 ", UNCORE_CHANNEL, {
		LINES(READ, NULL, "event=0x1f,umask=0x7fe"), LINES(WRITE, NULL, "event=0x1f,umask=0x7ff"),
		LINES(READ, NULL, "event=0x1f,umask=0xbfe"), LINES(WRITE, NULL, "event=0x1f,umask=0xbff"),
	  }, .is_fallback = true, .channels = 12, .channel_step = 0x40 },
	/* From Hygon's patches for perf and the kernel. It counts the CPUs' requests, not the devices'. */
	{ "hygon_df", " hygonm1 ", UNCORE_CHANNEL, {
		LINES(READ, NULL, "compid=0,event=0x02,umask=0x07"),
		LINES(WRITE, NULL, "compid=0,event=0x02,umask=0x08"),
	  }, .channels = 2, .channel_step = 1 },
	{ "amd_l3", ZEN_4_ON, UNCORE_CACHE, {
		DETAIL(HITS, "event=0x04,umask=0xfe", 0), DETAIL(LOOKUPS, "event=0x04,umask=0xff", 0),
		L3_LATENCY(0, 0x3f), L3_LATENCY(1, 0x01), L3_LATENCY(2, 0x02), L3_LATENCY(3, 0x04),
		L3_LATENCY(4, 0x08), L3_LATENCY(5, 0x10), L3_LATENCY(6, 0x20),
	  } },

	{ "uncore_imc_#", QPI_SERVERS "broadwellde skylakex ", UNCORE_CHANNEL, {
		IMC("event=0x04,umask=0x03", "event=0x04,umask=0x0c") } },
	{ "uncore_imc_#", " cascadelakex ", UNCORE_CHANNEL, {
		IMC("event=0x04,umask=0x03", "event=0x04,umask=0x0c"), PMEM_QUEUES } },
	{ "uncore_imc_#", " icelakex ", UNCORE_CHANNEL, {
		IMC("event=0x04,umask=0x0f", "event=0x04,umask=0x30"), PMEM_QUEUES } },
	{ "uncore_imc_#", " sapphirerapids ", UNCORE_CHANNEL, {
		IMC("event=0x05,umask=0xcf", "event=0x05,umask=0xf0"), PMEM_QUEUES } },
	{ "uncore_imc_#", " emeraldrapids ", UNCORE_CHANNEL, {
		IMC("event=0x05,umask=0xcf", "event=0x05,umask=0xf0") } },
	/* The alias cas_count_read, where there is one, is only half of the traffic. */
	{ "uncore_imc_#", TWO_SUB_CHANNELS, UNCORE_CHANNEL, {
		CAS(READ, "cas_count_read_sch0", "event=0x05,umask=0xcf"),
		CAS(WRITE, "cas_count_write_sch0", "event=0x05,umask=0xf0"),
		CAS(READ, "cas_count_read_sch1", "event=0x06,umask=0xcf"),
		CAS(WRITE, "cas_count_write_sch1", "event=0x06,umask=0xf0"),
	  } },
	/* From Intel's perfmon, DMR/events/diamondrapids_uncore.json. */
	{ "uncore_imc_#", " diamondrapids ", UNCORE_CHANNEL, {
		IMC("event=0x04,umask=0xc5", "event=0x04,umask=0xca") } },
	{ "uncore_hbm_#", " sapphirerapids ", UNCORE_CHANNEL, {
		{ QUANTITY_READ_BYTES, 32, NULL, "event=0x05,umask=0xcf", 0, true, MEDIUM_HBM },
		{ QUANTITY_WRITE_BYTES, 32, NULL, "event=0x05,umask=0xf0", 0, true, MEDIUM_HBM },
	  } },
	/* Not on Sapphire Rapids, where the same codes count the cycles of queues. */
	{ "uncore_imc_free_running_#", " icelakex ", UNCORE_CHANNEL, {
		LINES(READ, "read", "event=0xff,umask=0x20"), LINES(WRITE, "write", "event=0xff,umask=0x21"),
		LINES(READ, "ddrt_read", "event=0xff,umask=0x30", PMEM),
		LINES(WRITE, "ddrt_write", "event=0xff,umask=0x31", PMEM),
	  }, .is_fallback = true },
	/* Clients, which are known by these aliases. */
	{ "uncore_imc_free_running_#", NULL, UNCORE_CHANNEL, {
		LINES(READ, "data_read", NULL), LINES(WRITE, "data_write", NULL) }, .is_fallback = true },
	{ "uncore_imc", NULL, UNCORE_CHANNEL, {
		LINES(READ, "data_reads", NULL), LINES(WRITE, "data_writes", NULL) }, .is_fallback = true },

	{ "uncore_qpi_#", QPI_SERVERS, UNCORE_LINK, {
		FLITS(WRITE, 8, "event=0x00,umask=0x02", MEDIUM_QPI) } },
	{ "uncore_upi_#", " skylakex cascadelakex icelakex sapphirerapids emeraldrapids" TWO_SUB_CHANNELS,
	  UNCORE_LINK, {
		FLITS(READ, LINE_BYTES / 9.0, "event=0x03,umask=0x0f", MEDIUM_UPI),
		FLITS(WRITE, LINE_BYTES / 9.0, "event=0x02,umask=0x0f", MEDIUM_UPI),
	  } },
	{ 0 },
};
