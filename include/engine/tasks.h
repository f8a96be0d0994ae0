/*
 * The processes and threads that exist or lately did, and what each has used in this interval.
 * Records keep it up to date. A live table also asks /proc about the tasks that they leave out;
 * that of a file has only the records. It is for one thread, and pointers into it stay valid until
 * it is told to forget: by tasks_end_interval(), tasks_forget_exited() or coalescing.
 */
#ifndef NUMATOP_ENGINE_TASKS_H
#define NUMATOP_ENGINE_TASKS_H
#include "base/limits.h"
#include "frame/frame.h"
#include "perf/record.h"

/* Of a file's table, as docs/limits.md states. */
#define MAX_THREADS (1 << 19)

struct node_usage {
	struct node_usage *next;
	int node;
	struct usage usage;
};

struct thread {
	struct task_key key; /* no start time while it is only listed */
	struct process *process;
	struct thread *next; /* in its process */
	struct node_usage *usages;
	union {
		uint64_t proc_cpu_ns; /* live: what /proc last said */
		uint64_t exit_number; /* in a file: among the table's exits */
	};
	uint64_t scanned_cpu_ns; /* what it had been given in this interval by then */
	uint64_t last_seen_ns;	 /* once it has exited: when it last ran; else 0 */
	int last_node;
	bool has_last_node;
	struct task_name name;
	bool is_only_listed; /* nothing but its id has been read */
	bool has_events;     /* it has events of its own */
};

struct process {
	struct task_key key;
	struct thread *threads;
	struct thread *others; /* stands for those that cannot be told apart */
	char *cgroups;
	/* Its CPU clock as /proc scans last read it, and how much of that went to threads. */
	uint64_t clock_ns, credited_ns;
	uid_t uid;
	pid_t tree, family;    /* 0 until they are known */
	uint32_t identified_s; /* when its owners were read; 0 if not since its last exec */
	int live_threads;
	pid_t last_to_exit; /* the thread that left it without any, or 0 */
	struct task_name name, tree_name;
	/* As bits, they keep it in a smaller size of the allocator's. */
	bool is_kernel : 1, in_command : 1, is_descendant : 1;
	bool has_exited_threads : 1;
	bool is_active : 1;   /* listed in tasks.active */
	bool has_run : 1;     /* in this interval */
	bool was_sampled : 1; /* likewise, and the profile has an entry for it */
};

struct tasks {
	const struct sysroot *root; /* NULL for a file */
	uint64_t boot_offset_ns;    /* from record time stamps to start times */
	uint64_t last_loss_ns;
	pid_t command_pid;	     /* or 0 */
	const struct ids *followed;  /* the PIDs whose descendants are marked, or NULL */
	bool knows_earlier_children; /* from a scan that was over before the command ran */
	ARRAY(struct process *) all;
	struct idmap processes, threads; /* the newest of each id */
	/* Those that started, exec'ed or first ran since somebody last emptied this list. */
	ARRAY(struct process *) active;
	struct process *command_rest; /* stands for what the command's tasks did unseen */
	size_t only_listed;	      /* how many threads are */
	size_t births; /* threads added in this interval, or since they were last coalesced */
	uint64_t events_version; /* rises when a thread gets or loses events of its own */

	uint64_t exits, swept_exits;
	/* Of a file: */
	ARRAY(struct thread *) sampled; /* in this interval, by their first sample */
	struct limit passed;
};

void tasks_free(struct tasks *tasks);

/* Applies a FORK, EXIT, NAME or LOST record. Returns the thread that it is about, or NULL. */
struct thread *tasks_apply(struct tasks *tasks, const struct record *record);
/* The thread that had these ids, both above 0, at that time. An unknown one is looked up. */
struct thread *tasks_running(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns);
/* The PID of a sample that may name only its thread, as SPE's do. ID_RELEASED if it is unknown. */
pid_t tasks_pid_of(const struct tasks *tasks, const struct record *sample);
/* Brings the thread in line with what /proc has just said, and returns it. */
struct thread *tasks_observe(struct tasks *tasks, pid_t pid, pid_t tid,
			     const struct task_stat *stat);
/* Notes that @process has this thread, without reading anything. */
void tasks_list(struct tasks *tasks, struct process *process, pid_t tid);
void tasks_retire(struct thread *thread, uint64_t time_ns);
bool tasks_has_exited(const struct tasks *tasks, const struct process *process);

struct thread *tasks_others_of(struct tasks *tasks, struct process *process);
struct thread *tasks_command_rest(struct tasks *tasks);

/* What it has used there in this interval, which is zero at first. */
struct usage *thread_usage_on(struct thread *thread, int node);
void tasks_credit(struct tasks *tasks, struct thread *thread, int node, const struct usage *usage);
uint64_t thread_cpu_ns(const struct thread *thread);
uint64_t process_cpu_ns(const struct process *process);

/* Copies the processes that ran, or all of them, to @frame.  */
void tasks_export(const struct tasks *tasks, struct frame *frame, bool with_idle);
/* For coalescing. A new process has no threads, and what a child inherits from @parent, if any. */
struct process *tasks_add_process(struct tasks *tasks, struct task_key key,
				  const struct process *parent);
bool tasks_may_forget(const struct thread *thread, uint64_t now_ns);
/* The caller takes them off their lists. They must have no usage and no threads left. */
void tasks_forget_thread(struct tasks *tasks, struct thread *thread);
void tasks_forget_process(struct tasks *tasks, struct process *process);

/* Forgets the usage, and the tasks that exited a while ago. */
void tasks_end_interval(struct tasks *tasks, uint64_t now_ns);

/* The rest is for a file. This gives a sample's thread, whose usage must then count it. */
struct thread *tasks_sampled_thread(struct tasks *tasks, pid_t pid, pid_t tid);
/* Moves the sampled tasks to @frame, which ends the interval. */
void tasks_export_sampled(struct tasks *tasks, struct frame *frame);
/* Call it after each record. Now and then it forgets exited tasks, and then returns true. */
bool tasks_forget_exited(struct tasks *tasks);
#endif
