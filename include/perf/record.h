/* Decodes the records of a perf ring. */
#ifndef NUMATOP_PERF_RECORD_H
#define NUMATOP_PERF_RECORD_H
#include "host/maps.h"
#include "perf/event.h"

/* The kernel's id for a task that has exited and been released. */
#define ID_RELEASED (-1)
/* Its id for the idle task, and for every task outside our PID namespace. */
#define ID_IDLE 0

enum record_kind {
	RECORD_OTHER,
	RECORD_SAMPLE,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_NAME,
	RECORD_SWITCH_IN,
	RECORD_SWITCH_OUT,
	RECORD_LOST,
	RECORD_THROTTLE,
	RECORD_MAP,
	RECORD_AUX,
};

/* What a sample says beyond who, when and where. Pointers are into the raw record. */
struct sample_fields {
	uint64_t ip, address, physical, weight, data_source;
	const uint64_t *chain; /* innermost first, with the kernel's PERF_CONTEXT markers */
	size_t chain_length;
	const uint8_t *raw;
	size_t raw_size;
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
		};			   /* SAMPLE */
		struct maps_entry mapping; /* MAP; its name is inside the raw record */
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

/*
 * @sample_type is that of the events on the ring: any of IDENTIFIER, IP, TID, TIME, ADDR, CPU,
 * READ, CALLCHAIN, RAW, WEIGHT, DATA_SRC and PHYS_ADDR.
 * Returns false for a record that is too short for what it claims to be.
 */
bool record_decode(struct record *record, const struct perf_event_header *raw,
		   uint64_t sample_type);
#endif
