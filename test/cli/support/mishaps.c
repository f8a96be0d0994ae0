/*
 * Preloaded into numatop, to make things go wrong at a moment that a test cannot hit from outside.
 *
 * HOLD_MS       The first look-up of a page makes the file `held` and waits, as if its process
 *               held the mmap lock: while there is a file `gate`, and then for so long.
 * A file `stop` is removed while an interval is being ended, and the process stops there.
 */
#include <fcntl.h>
#include <numaif.h>
#include <poll.h>
#include <signal.h>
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

/* The collector sleeps so only while it waits to hear who runs on each CPU. */
int usleep(useconds_t useconds)
{
	if (!unlink("stop"))
		raise(SIGSTOP);
	return nanosleep(&(struct timespec){ useconds / 1000000, useconds % 1000000 * 1000L },
			 NULL);
}
