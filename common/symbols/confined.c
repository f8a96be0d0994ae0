#include "confined.h"

#include "base/clock.h"
#include "bounds.h"
#include "host/task.h"
#include "symbols/symbols.h"
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

struct table_header {
	size_t entries, name_bytes;
};

/* The kernel's own sum of children has the user's command too, and lacks those that live. */
static _Atomic uint64_t children_ns;

uint64_t own_cpu_ns(void)
{
	return clock_ns(CLOCK_PROCESS_CPUTIME_ID) + children_ns;
}

static void count_cpu(struct confined *child, uint64_t cpu_ns)
{
	children_ns += excess(cpu_ns, child->cpu_ns);
	child->cpu_ns = MAX(child->cpu_ns, cpu_ns);
}

static void read_cpu(struct confined *child)
{
	struct timespec used;
	clockid_t clock;

	if (!clock_getcpuclockid(child->pid, &clock) && !clock_gettime(clock, &used))
		count_cpu(child, ns_of(used));
}

static bool lower_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		return false;
	limit.rlim_cur = limit.rlim_max = MIN(value, limit.rlim_cur);
	return !setrlimit(resource, &limit);
}

static bool drop_rights(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3] = { 0 };
	const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	/* The parent has the same, and must still be able to end this child. */
	const uint32_t needed = 1U << CAP_SETUID | 1U << CAP_SETGID | 1U << CAP_KILL;

	if (syscall(SYS_capget, &header, rights))
		return false;
	/* In a user namespace that has no such ids, it loses only its capabilities. */
	if ((rights[0].effective & needed) == needed && !setgroups(0, NULL) &&
	    !setresgid(NOBODY, NOBODY, NOBODY) && setresuid(NOBODY, NOBODY, NOBODY) &&
	    errno != EINVAL)
		return false;
	return !(rights[0].permitted | rights[1].permitted) || !syscall(SYS_capset, &header, none);
}

bool confined_lock_down(void)
{
	/* A change of user clears the signal for the parent's death. */
	return drop_rights() && !prctl(PR_SET_PDEATHSIG, SIGKILL) && !prctl(PR_SET_DUMPABLE, 0) &&
	       !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && lower_limit(RLIMIT_NOFILE, 0) &&
	       lower_limit(RLIMIT_NPROC, 0);
}

static void close_between(int first, int last)
{
	if (first > last || !syscall(SYS_close_range, first, last, 0))
		return;
	/* Before Linux 5.9. Above all, no library may write to the terminal. */
	for (int fd = first; fd <= MIN(last, FD_SETSIZE); fd++)
		close(fd);
}

/* Or events and sockets that the parent closes would live on. */
static void close_all_but(struct ids *kept)
{
	int next = 0;

	ids_sort(kept);
	array_for_each(fd, kept) {
		if (*fd < next)
			continue;
		close_between(next, *fd - 1);
		next = *fd + 1;
	}
	close_between(next, INT_MAX);
}

static _Noreturn void run_child(const struct sysroot *root, const struct confined_job *job, int out)
{
	int kept[] = { root->fd, out, job->files[0], job->files[1], job->files[2] };
	sigset_t blocked;
	long pages;

	/* None of the parent's handlers is to run here. A fault kills, blocked or not. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGVTALRM);
	signal(SIGVTALRM, SIG_DFL);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close_all_but(&(struct ids){ .items = kept, .count = COUNT_OF(kept) });
	if (!sysroot_number(root, &pages, "proc/self/statm") && lower_limit(RLIMIT_CORE, 0) &&
	    lower_limit(RLIMIT_AS, (rlim_t)pages * getpagesize() + job->max_bytes))
		job->run(job->context, out);
	_exit(0);
}

/* A child that named itself could be seen before it had. Returns its PID, 0 in it, or -errno. */
static pid_t fork_named(const char *name)
{
	char own_name[TASK_NAME_SIZE] = "";
	pid_t pid;

	prctl(PR_GET_NAME, own_name);
	prctl(PR_SET_NAME, name);
	pid = fork();
	if (pid < 0)
		pid = -errno;
	if (pid)
		prctl(PR_SET_NAME, own_name);
	return pid;
}

int confined_start(struct confined *child, const struct sysroot *root,
		   const struct confined_job *job)
{
	int ends[2], rc;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	*child = (struct confined){ .socket = ends[0] };
	child->deadline_ns = monotonic_ns() + job->max_ms * NS_PER_MS;
	child->pid = fork_named(SYMBOLS_CHILD_NAME);
	if (!child->pid)
		run_child(root, job, ends[1]);
	rc = MIN(child->pid, 0);
	close(ends[1]);
	if (rc)
		close(ends[0]);
	return rc;
}

void confined_end(struct confined *child)
{
	struct rusage used = { 0 };

	/* If another thread has reaped it, the PID is no longer ours to kill. */
	if (!wait4(child->pid, NULL, WNOHANG, &used)) {
		kill(child->pid, SIGKILL);
		TEMP_FAILURE_RETRY(wait4(child->pid, NULL, 0, &used));
	}
	timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);
	count_cpu(child, (uint64_t)used.ru_utime.tv_sec * NS_PER_S +
				 (uint64_t)used.ru_utime.tv_usec * 1000);
	close(child->socket);
}

void confined_send(int out, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t length = write(out, (const char *)data + done, size - done);

		if (length <= 0)
			_exit(1);
		done += (size_t)length;
	}
}

bool confined_await(int socket, void *query, size_t size)
{
	return recv(socket, query, size, MSG_WAITALL) == (ssize_t)size;
}

int confined_ask(struct confined *child, const void *query, size_t size, uint64_t max_ms)
{
	child->deadline_ns = monotonic_ns() + max_ms * NS_PER_MS;
	return send(child->socket, query, size, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size
		       ? 0
		       : -ENODATA;
}

int confined_receive(struct confined *child, void *data, size_t size)
{
	struct pollfd input = { .fd = child->socket, .events = POLLIN };

	for (size_t done = 0; done < size;) {
		ssize_t length;

		if (TEMP_FAILURE_RETRY(poll(&input, 1, ms_until(child->deadline_ns))) <= 0)
			return -ETIMEDOUT;
		length = read(child->socket, (char *)data + done, size - done);
		if (length <= 0)
			return -ENODATA;
		done += (size_t)length;
	}
	read_cpu(child);
	return 0;
}

void confined_send_symbol_table(int out, const struct symbol_table *table)
{
	struct table_header header = { table->count, table->names.count };

	confined_send(out, &header, sizeof(header));
	confined_send(out, table->items, table->count * sizeof(struct symbol_entry));
	confined_send(out, table->names.items, table->names.count);
}

/* The file may have damaged the child's memory. */
static bool names_are_sound(const struct symbol_table *table)
{
	array_for_each(entry, table)
		if (entry->name >= table->names.count)
			return false;
	return !table->names.count || !table->names.items[table->names.count - 1];
}

int confined_receive_symbol_table(struct confined *child, struct symbol_table *table, size_t *room)
{
	struct table_header header;
	int rc = confined_receive(child, &header, sizeof(header));
	size_t entry_bytes;

	if (rc)
		return rc;
	if (header.entries > MAX_TABLE_BYTES || header.name_bytes > MAX_TABLE_BYTES)
		return -EBADMSG;
	entry_bytes = header.entries * sizeof(struct symbol_entry);
	if (entry_bytes + header.name_bytes > *room)
		return -ENOSPC;
	array_reserve(table, header.entries);
	array_reserve(&table->names, header.name_bytes);
	rc = confined_receive(child, table->items, entry_bytes);
	if (!rc)
		rc = confined_receive(child, table->names.items, header.name_bytes);
	if (rc)
		return rc;
	table->count = header.entries;
	table->names.count = header.name_bytes;
	*room -= symbol_table_bytes(table);
	return names_are_sound(table) ? 0 : -EBADMSG;
}
