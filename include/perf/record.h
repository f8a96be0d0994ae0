/* Decodes the kernel's records, from a perf ring or from a file of perf's. */
#ifndef NUMATOP_PERF_RECORD_H
#define NUMATOP_PERF_RECORD_H
#include "host/maps.h"
#include "perf/event.h"

#include <string.h>

/* The kernel's id for a task that has exited and been released. */
#define ID_RELEASED (-1)
/* Its id for the idle task, and for every task outside our PID namespace. */
#define ID_IDLE 0
#define RECORD_BUILD_ID_BYTES 20
/* PERF_RECORD_MISC_MMAP_BUILD_ID of Linux 5.12, which older headers lack. */
#define MISC_MMAP_BUILD_ID (1 << 14)
/* PERF_SAMPLE_DATA_PAGE_SIZE of Linux 5.11, which older headers lack. */
#define SAMPLE_DATA_PAGE_SIZE (1 << 22)
/* What the counting events of a CPU write to its ring. */
#define CPU_SAMPLE_TYPE                                                                            \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ)

enum record_kind {
	RECORD_OTHER,
	RECORD_SAMPLE,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_NAME,
	RECORD_SWITCH_IN,
	RECORD_SWITCH_OUT,
	RECORD_LOST,
	RECORD_LOST_SAMPLES, /* by the hardware, or perf's own sum of an event's losses */
	RECORD_THROTTLE,
	RECORD_UNTHROTTLE,
	RECORD_MAP,
	RECORD_AUX,
};

/* What a sample says beyond who, when and where. Pointers are into the raw record. */
struct sample_fields {
	uint64_t ip, address, physical, weight, data_source;
	uint64_t period;       /* 0 if the event does not write it */
	const uint64_t *chain; /* innermost first, with the kernel's PERF_CONTEXT markers */
	size_t chain_length;
	const uint8_t *raw;
	size_t raw_size;
	struct {
		const uint64_t *values; /* one for each bit of the mask, lowest first */
		uint64_t mask;
		size_t count; /* 0 if the task has none, as a kernel thread */
		enum perf_sample_regs_abi abi;
	} user_registers;
	const uint8_t *stack; /* the user's, from its pointer up */
	size_t stack_size;
	uint64_t page_bytes; /* only with SAMPLE_DATA_PAGE_SIZE; 0 if no page is there */
	bool is_guest;
};

struct record {
	enum record_kind kind;
	uint64_t event_id;
	uint64_t time_ns;
	pid_t pid, tid; /* for FORK, EXIT and NAME: the task that the record is about */
	int cpu;
	union {
		struct {
			struct group_values group;
			struct sample_fields sample;
		}; /* SAMPLE */
		struct {
			struct maps_entry mapping; /* its name is inside the raw record */
			const uint8_t *build_id;   /* likewise; it comes in place of the inode */
			size_t build_id_size;
		}; /* MAP */
		struct {
			uint64_t offset, size, flags;
		} aux;
		struct {
			pid_t pid, tid;
		} parent; /* FORK */
		struct {
			const char *text; /* inside the raw record */
			bool is_exec;
		} name;
		uint64_t lost;
	};
};

/* Stands for a loss that the kernel has not told of. How many were lost is not known. */
static inline struct record record_of_untold_loss(uint64_t time_ns)
{
	return (struct record){ RECORD_LOST,	    .time_ns = time_ns, .pid = ID_RELEASED,
				.tid = ID_RELEASED, .cpu = -1,		.lost = 1 };
}

/* What decides the layout of an event's records. */
struct record_format {
	uint64_t sample_type, read_format, user_register_mask;
	uint8_t user_registers, interrupt_registers; /* how many */
	bool has_branch_index, has_branch_counters;
	bool has_trailer;	/* sample_id_all */
	bool has_swapped_pairs; /* its words came from a big-endian host */
};

/* Of a record that may not be aligned. */
static inline struct perf_event_header record_header(const uint8_t *record)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	return header;
}

struct record_format record_format_of(const struct perf_event_attr *attr);

/*
 * @raw is aligned to 8 bytes. Returns false for a record that is too short for what it claims to
 * be. A sample has group values only in the read format of event_attr().
 */
bool record_decode_as(struct record *record, const struct perf_event_header *raw,
		      const struct record_format *format);
/* The same for events made by event_attr() that sample no registers. */
bool record_decode(struct record *record, const struct perf_event_header *raw,
		   uint64_t sample_type);

/* The thread of a sample, without decoding it. ID_RELEASED for any other record. */
static inline pid_t record_sampled_tid(const struct perf_event_header *raw, uint64_t sample_type)
{
	size_t words_before =
		1 + !!(sample_type & PERF_SAMPLE_IDENTIFIER) + !!(sample_type & PERF_SAMPLE_IP);
	size_t offset = words_before * sizeof(uint64_t) + sizeof(pid_t);
	pid_t tid = ID_RELEASED;

	if (raw->type == PERF_RECORD_SAMPLE && sample_type & PERF_SAMPLE_TID &&
	    raw->size >= offset + sizeof(tid))
		memcpy(&tid, (const char *)raw + offset, sizeof(tid));
	return tid;
}
#endif
