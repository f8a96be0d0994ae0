/* Writes perf.data files that perf can read too. It shares no code with their reader. */
#ifndef NUMATOP_TEST_PERF_WRITER_H
#define NUMATOP_TEST_PERF_WRITER_H
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <zstd.h>

/* Node N has the physical addresses from N times this. */
#define WRITTEN_NODE_BYTES (1ULL << 33)
#define WRITTEN_IBS_TYPE 11
/* The time of day when the records' clock was 0. */
#define WRITTEN_BOOT_UNIX_NS 1700000000000000000ULL

/* Data sources of loads, as Intel's driver reports them, and one of a store. */
#define FROM_L1 0x268100142ULL
#define FROM_LFB 0x1868100242ULL
#define FROM_L2 0x468100442ULL
#define FROM_L3 0x668100842ULL
#define FROM_LOCAL_DRAM 0x1a68101042ULL
#define FROM_REMOTE_DRAM 0x3a68102042ULL
#define STORE_TO_L1 0x28080144ULL

enum compression {
	UNCOMPRESSED,
	COMPRESSED = 81,
	COMPRESSED_AND_PADDED = 83
};

enum written_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_ID = 9,
	FEATURE_SOCKETS = 13,
	FEATURE_NODES = 14,
	FEATURE_PMUS = 16,
	FEATURE_MEMORY = 22,
	FEATURE_DIRECTORY = 24,
	FEATURE_CLOCK = 29,
};

enum {
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_TIME_CONV = 79,
	AUXTRACE_ARM_SPE = 4,
	MISC_BUILD_ID = 1 << 14,
};

/* A record or a feature that is being put together. */
struct blob {
	size_t size;
	uint8_t bytes[4352];
};

/* The fields of a sample, and of another record's trailer. The event picks among them. */
struct happening {
	size_t event; /* an index; its id is one more */
	int pid, tid, cpu;
	uint64_t time_ns, ip, address, physical, weight, source;
};

struct perf_writer {
	FILE *out; /* it must seek, unless it is to be a pipe */
	bool is_pipe, is_unfinished, has_clock;
	enum compression compression;
	size_t packed_bytes; /* the most in one compressed record, or 0 */
	const struct perf_event_attr *events;
	size_t event_count;
	size_t attr_size; /* 0 for that of our kernel headers */
	int nodes, cpus_per_node,
		sockets;		 /* without nodes, no topology; by default a socket each */
	const char *built_path;		 /* the file that has a build id, or NULL */
	uint64_t build_id;		 /* its bytes */
	const struct blob *replaced[64]; /* by the number of the feature */

	long data_offset;
	ZSTD_CStream *packer;
};

/* As `perf mem record -a --phys-data` sets it up. */
struct perf_event_attr memory_event(void);

void blob_add(struct blob *blob, const void *bytes, size_t size);
void blob_add32(struct blob *blob, uint32_t number);
void blob_add64(struct blob *blob, uint64_t number);
/* The first pads it to a whole word, and the second puts its size before it. */
void blob_add_text(struct blob *blob, const char *text);
void blob_add_string(struct blob *blob, const char *text);

/* Set the first group of members. These abort if they fail. */
void writer_begin(struct perf_writer *writer);
void writer_end(struct perf_writer *writer);

/* perf compresses only the kernel's records. */
void write_bytes(struct perf_writer *writer, const struct blob *record, bool is_perfs_own);
/* Adds the header; and the trailer, if there is an @at and its event has one. */
void write_record(struct perf_writer *writer, uint32_t type, uint16_t misc, const struct blob *body,
		  const struct happening *at);
void write_sample(struct perf_writer *writer, struct happening at);
void write_name(struct perf_writer *writer, struct happening at, const char *name, bool is_exec);
void write_fork(struct perf_writer *writer, struct happening at, int parent);
void write_exit(struct perf_writer *writer, struct happening at);
/* From the happening's address on. */
void write_mapping(struct perf_writer *writer, struct happening at, uint64_t size, uint64_t offset,
		   const char *path);
void write_lost(struct perf_writer *writer, struct happening at, uint64_t count);
void write_round(struct perf_writer *writer);
#endif
