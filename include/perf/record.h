/* Decodes the records of a perf ring. */
#ifndef NUMATOP_PERF_RECORD_H
#define NUMATOP_PERF_RECORD_H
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
};

struct record {
	enum record_kind kind;
	uint64_t event_id;
	uint64_t time_ns;
	pid_t pid, tid; /* for FORK, EXIT and NAME: the task that the record is about */
	int cpu;
	union {
		struct group_values group; /* SAMPLE */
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
 * @sample_type is that of the events on the ring: any of IDENTIFIER, TID, TIME, CPU and READ.
 * Returns false for a record that is too short for what it claims to be.
 */
bool record_decode(struct record *record, const struct perf_event_header *raw,
		   uint64_t sample_type);
#endif
