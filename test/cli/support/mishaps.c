/*
 * Preloaded into numatop, to make things go wrong at a moment that a test cannot hit from outside.
 *
 * HOLD_MS       The first look-up of a page makes the file `held` and waits, as if its process
 *               held the mmap lock: while there is a file `gate`, and then for so long.
 * While an interval is being ended, one of these files is removed, and the process stops there:
 * `stop-at-clock`, `stop-again` (likewise), `stop-at-proc` and `stop`.
 */
#include <fcntl.h>
#include <numaif.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

long move_pages(int pid, unsigned long count, void **pages, const int *nodes, int *status,
		int flags)
{
	const char *hold_ms = getenv("HOLD_MS");
	/* The main thread only tries whether it may. */
	int fd = hold_ms && gettid() != getpid() ? open("held", O_CREAT | O_EXCL, 0600) : -1;

	if (fd >= 0) {
		close(fd);
		while (!access("gate", F_OK))
			poll(NULL, 0, 10);
		poll(NULL, 0, (int)strtol(hold_ms, NULL, 10));
	}
	return syscall(SYS_move_pages, pid, count, pages, nodes, status, flags);
}

/* In a run of `report`, the other threads read the wall clock only for the end of an interval. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	int rc = (int)syscall(SYS_clock_gettime, clock_id, tp);
	bool is_process_clock = clock_id < 0;

	if (gettid() == getpid())
		return rc;
	if (clock_id == CLOCK_REALTIME ? !unlink("stop-at-clock") || !unlink("stop-again")
				       : is_process_clock && !unlink("stop-at-proc"))
		raise(SIGSTOP);
	return rc;
}

/* The collector sleeps so only while it waits to hear who runs on each CPU. */
int usleep(useconds_t useconds)
{
	if (!unlink("stop"))
		raise(SIGSTOP);
	return nanosleep(&(struct timespec){ useconds / 1000000, useconds % 1000000 * 1000L },
			 NULL);
}
