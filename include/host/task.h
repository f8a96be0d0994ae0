/* What /proc says about one process or thread. Functions return 0 or -errno. */
#ifndef NUMATOP_HOST_TASK_H
#define NUMATOP_HOST_TASK_H
#include "base/sysroot.h"

#define TASK_NAME_SIZE 16
#define TASK_COMMAND_SIZE 4096 /* longer command lines are truncated */
#define NO_UID ((uid_t)-1)

struct task_stat {
	char name[TASK_NAME_SIZE];
	pid_t parent;
	int threads;
	int last_cpu;
	bool has_exited; /* a zombie */
	bool is_exiting; /* that, or on its way there */
	bool is_kernel;
	bool is_forked;		/* it has not called exec since its fork */
	uint64_t faults;	/* minor and major */
	uint64_t start_ns;	/* since boot, rounded down to a tick */
	uint64_t cpu_ns;	/* in ticks too */
	uint64_t reaped_cpu_ns; /* of the descendants that its process has waited for */
};

/* A process's resident bytes. A page that it maps twice counts twice. */
struct footprint {
	uint64_t anonymous, file, shared, hugetlb;
};

struct task_status {
	pid_t pid;		 /* of the process, also where the id is a thread's */
	uid_t uid;		 /* effective */
	uint64_t resident_bytes; /* without hugetlb pages */
	struct footprint footprint;
	uint64_t page_table_bytes;
};

int task_read_stat(const struct sysroot *root, pid_t pid, pid_t tid, struct task_stat *stat);
/* The same with the sums of all the threads, which takes a step for each. */
int task_read_process_stat(const struct sysroot *root, pid_t pid, struct task_stat *stat);
/*
 * A main thread that exits before the others keeps the PID, but has no memory, files or root. This
 * returns an id that has them, for /proc/ID and system calls: @pid, unless only others are alive.
 */
pid_t task_live_id(const struct sysroot *root, pid_t pid);
int task_read_status(const struct sysroot *root, pid_t id, struct task_status *status);
/* To the nanosecond where the kernel keeps schedstat, else @stat's figure. */
uint64_t task_thread_cpu_ns(const struct sysroot *root, pid_t pid, pid_t tid,
			    const struct task_stat *stat);
/*
 * The CPU time of all the threads that @pid ever had, from its CPU clock: far cheaper than any
 * file, and open to every user. Only for the PIDs of our own namespace.
 */
int task_process_cpu_ns(pid_t pid, uint64_t *cpu_ns);

/* The caller frees these. NULL sets errno. Reading a command line waits for the mmap lock. */
char *task_read_command(const struct sysroot *root, pid_t pid);
/* One line for each hierarchy, holding the process's path in it. */
char *task_read_cgroups(const struct sysroot *root, pid_t pid);

/* False where /proc was mounted for another PID namespace, so that its ids are not ours. */
bool task_ids_are_ours(const struct sysroot *root);
/* True inside a PID namespace, where perf gives outside tasks the idle task's id. */
bool task_ids_hide_others(const struct sysroot *root);
/* How far our monotonic clock is ahead of perf's, which ignores time namespaces. */
int64_t task_clock_offset_ns(const struct sysroot *root);
#endif
