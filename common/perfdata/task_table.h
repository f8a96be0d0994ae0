/* The tasks and mappings that a file's records have told of so far, and their rows in a frame. */
#ifndef NUMATOP_PERFDATA_TASK_TABLE_H
#define NUMATOP_PERFDATA_TASK_TABLE_H
#include "base/limits.h"
#include "engine/address_space.h"
#include "frame/frame.h"

/* A child shares its parent's mappings until either maps something, since most soon exec. */
struct shared_space {
	struct address_space space;
	size_t users;
};

/* An index in the frame of that serial number. */
struct frame_row {
	uint64_t serial;
	uint32_t index;
};

struct recorded_process {
	struct task_key key;
	struct task_name name;
	struct shared_space *mappings; /* NULL for none */
	size_t live_threads;
	bool has_exited;
	uint64_t needed_at; /* the table's exits when a sweep last kept one of its threads */
	struct frame_row row;
};

struct recorded_thread {
	struct task_key key, process_key; /* the latter tells when the PID has been reused */
	struct recorded_process *process;
	struct task_name name;
	bool has_exited;
	uint64_t exit_number;
	struct frame_row row;
	int last_node;
	uint32_t last_usage; /* in the frame of its row; NO_ENTRY for none */
};

/* A zeroed one is empty. */
struct task_table {
	struct idmap processes, threads;
	uint64_t exits, swept_exits;
	size_t mappings, name_bytes;
	struct limit passed; /* the last for which a task or mapping was left out */
	struct frame *frame;
	uint64_t serial;
	struct idmap usages; /* to indexes in the frame */
	struct recorded_thread *last_sampled;
};

/* Samples are counted in @frame from now on. It is borrowed, and may be NULL while none come. */
void task_table_begin(struct task_table *table, struct frame *frame);
void task_table_free(struct task_table *table);

/* Takes a FORK, EXIT, NAME or MAP record. Returns 0 or -ENOMEM. */
int task_table_apply(struct task_table *table, const struct record *record);
/* Counts a sample, and returns its thread; NULL if memory ran out. */
struct recorded_thread *task_table_count(struct task_table *table, pid_t pid, pid_t tid, int node);
/* NO_TASK if the thread is not known. */
pid_t task_table_pid_of(const struct task_table *table, pid_t tid);
#endif
