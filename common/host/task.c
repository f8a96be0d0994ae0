#include "host/task.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/util.h"
#include <string.h>
#include <unistd.h>

#define PF_EXITING 0x00000004
#define PF_FORKNOEXEC 0x00000040
#define PF_KTHREAD 0x00200000
#define STAT_SIZE 1024
#define INITIAL_PID_NAMESPACE "pid:[4026531836]"

/* As numbered in proc(5). */
enum stat_field {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME = 15,
	STAT_CHILD_USER_TIME = 16,
	STAT_CHILD_SYSTEM_TIME = 17,
	STAT_THREADS = 20,
	STAT_START = 22,
	STAT_CPU = 39,
};

static int parse_stat(char *text, struct task_stat *stat)
{
	uint64_t field[STAT_CPU + 1];
	char *name, *name_end, *at;

	/* The name may hold anything, so the last bracket ends it. */
	name = strchr(text, '(');
	name_end = strrchr(text, ')');
	if (!name || !name_end || name_end < name || strlen(name_end) < 4)
		return -EINVAL;
	at = name_end + 3;
	for (int i = STAT_PARENT; i <= STAT_CPU; i++) {
		const char *start = at;

		field[i] = strtoull(start, &at, 10);
		if (at == start)
			return -EINVAL;
	}
	*stat = (struct task_stat){
		.parent = (pid_t)field[STAT_PARENT],
		.threads = (int)field[STAT_THREADS],
		.last_cpu = (int)field[STAT_CPU],
		.has_exited = name_end[2] == 'Z' || name_end[2] == 'X',
		.is_exiting = field[STAT_FLAGS] & PF_EXITING,
		.is_kernel = field[STAT_FLAGS] & PF_KTHREAD,
		.is_forked = field[STAT_FLAGS] & PF_FORKNOEXEC,
		.faults = field[STAT_MINOR_FAULTS] + field[STAT_MAJOR_FAULTS],
		.start_ns = ticks_to_ns(field[STAT_START]),
		.cpu_ns = ticks_to_ns(field[STAT_USER_TIME] + field[STAT_SYSTEM_TIME]),
		.reaped_cpu_ns =
			ticks_to_ns(field[STAT_CHILD_USER_TIME] + field[STAT_CHILD_SYSTEM_TIME]),
	};
	memcpy(stat->name, name + 1, MIN((size_t)(name_end - name - 1), sizeof(stat->name) - 1));
	return 0;
}

int task_read_stat(const struct sysroot *root, pid_t pid, pid_t tid, struct task_stat *stat)
{
	char text[STAT_SIZE];
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/task/%d/stat", pid, tid);

	return length < 0 ? (int)length : parse_stat(text, stat);
}

int task_read_process_stat(const struct sysroot *root, pid_t pid, struct task_stat *stat)
{
	char text[STAT_SIZE];
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/stat", pid);

	return length < 0 ? (int)length : parse_stat(text, stat);
}

pid_t task_live_id(const struct sysroot *root, pid_t pid)
{
	struct ids tids = { 0 };
	struct task_stat stat;
	pid_t live = pid;

	if (task_read_stat(root, pid, pid, &stat) < 0 || !stat.has_exited || stat.threads < 2)
		return pid;
	/* Lowest first: an old thread is the least likely to exit while it is being read. */
	sysroot_list_ids(root, &tids, "", "proc/%d/task", pid);
	for (size_t i = 0; live == pid && i < tids.count; i++)
		if (!task_read_stat(root, pid, tids.items[i], &stat) && !stat.has_exited)
			live = tids.items[i];
	array_free(&tids);
	return live;
}

/* The @column-th number after @label, or 0. The kernel escapes newlines in the Name line. */
static uint64_t status_number(const char *text, const char *label, int column)
{
	char *at = strstr(text, label);
	uint64_t value = 0;

	if (at)
		for (at += strlen(label); column >= 0; column--)
			value = strtoull(at, &at, 10);
	return value;
}

int task_read_status(const struct sysroot *root, pid_t id, struct task_status *status)
{
	char text[16384];
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/status", id);

	if (length < 0)
		return (int)length;
	*status = (struct task_status){
		.pid = (pid_t)status_number(text, "\nTgid:", 0),
		.uid = (uid_t)status_number(text, "\nUid:", 1),
		.resident_bytes = status_number(text, "\nVmRSS:", 0) * KIB,
		.footprint = { status_number(text, "\nRssAnon:", 0) * KIB,
			       status_number(text, "\nRssFile:", 0) * KIB,
			       status_number(text, "\nRssShmem:", 0) * KIB,
			       status_number(text, "\nHugetlbPages:", 0) * KIB },
		.page_table_bytes = status_number(text, "\nVmPTE:", 0) * KIB,
	};
	return status->pid ? 0 : -ESRCH;
}

uint64_t task_thread_cpu_ns(const struct sysroot *root, pid_t pid, pid_t tid,
			    const struct task_stat *stat)
{
	long cpu_ns = 0;

	sysroot_number(root, &cpu_ns, "proc/%d/task/%d/schedstat", pid, tid);
	return cpu_ns > 0 ? (uint64_t)cpu_ns : stat->cpu_ns;
}

int task_process_cpu_ns(pid_t pid, uint64_t *cpu_ns)
{
	/* The kernel's encoding of a process's clock. clock_getcpuclockid() costs a second call. */
	clockid_t clock = (clockid_t)(~(unsigned int)pid << 3 | 2);
	struct timespec time;

	if (pid < 1 || clock_gettime(clock, &time))
		return -ESRCH;
	*cpu_ns = ns_of(time);
	return 0;
}

char *task_read_command(const struct sysroot *root, pid_t pid)
{
	char text[TASK_COMMAND_SIZE];
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/cmdline", pid);

	if (!length)
		length = sysroot_read(root, text, sizeof(text), "proc/%d/cmdline",
				      task_live_id(root, pid));
	if (length < 0) {
		errno = (int)-length;
		return NULL;
	}
	while (length && !text[length - 1])
		length--;
	for (ssize_t i = 0; i < length; i++)
		if (!text[i])
			text[i] = ' ';
	return estrdup(text);
}

char *task_read_cgroups(const struct sysroot *root, pid_t pid)
{
	char text[16384], *rest = text, *end = text;
	ssize_t length = sysroot_read(root, text, sizeof(text), "proc/%d/cgroup", pid);

	if (length < 0) {
		errno = (int)-length;
		return NULL;
	}
	/* Each line is ID:CONTROLLERS:PATH. */
	for (char *line; (line = strsep(&rest, "\n"));) {
		size_t size;

		strsep(&line, ":");
		strsep(&line, ":");
		if (!line)
			continue;
		size = strlen(line);
		memmove(end, line, size);
		end += size;
		*end++ = '\n';
	}
	return easprintf("%.*s", (int)(end - text), text);
}

bool task_ids_are_ours(const struct sysroot *root)
{
	char text[16384];

	/* NSpid has one id for each namespace from that of /proc down to ours. */
	if (!root->is_host || sysroot_read(root, text, sizeof(text), "proc/self/status") < 0)
		return false;
	return (pid_t)status_number(text, "\nTgid:", 0) == getpid() &&
	       !status_number(text, "\nNSpid:", 1);
}

bool task_ids_hide_others(const struct sysroot *root)
{
	char target[64];

	return !sysroot_link(root, target, sizeof(target), "proc/self/ns/pid") &&
	       strcmp(target, INITIAL_PID_NAMESPACE) != 0;
}

int64_t task_clock_offset_ns(const struct sysroot *root)
{
	char text[256], *at = text + strlen("monotonic");
	uint64_t offset_ns;

	if (sysroot_read(root, text, sizeof(text), "proc/self/timens_offsets") < 0 ||
	    strncmp(text, "monotonic", strlen("monotonic")) != 0)
		return 0;
	/* Seconds, which may be negative, and nanoseconds. */
	offset_ns = (uint64_t)strtoll(at, &at, 10) * NS_PER_S;
	return (int64_t)(offset_ns + strtoull(at, NULL, 10));
}
