#include "signals.h"

#include "base/util.h"
#include "tui/tui.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum {
	FROM_TERMINAL = 0x80,
	TIMEOUT_US = 800000,
	AGAIN_US = 20000
};

/* A handler can be given nothing. */
static int pipe_fds[2];
static volatile sig_atomic_t has_stopped;

static bool is_stop(int number)
{
	return number != SIGWINCH && number != SIGCHLD;
}

static void note_signal(int number, siginfo_t *info, void *context)
{
	static const struct itimerval deadline = { .it_value.tv_usec = TIMEOUT_US,
						   .it_interval.tv_usec = AGAIN_US };
	unsigned char byte =
		(unsigned char)(number | (info->si_code == SI_KERNEL ? FROM_TERMINAL : 0));
	int saved_errno = errno;

	(void)context;
	(void)!write(pipe_fds[1], &byte, 1);
	has_stopped |= is_stop(number);
	if (is_stop(number))
		setitimer(ITIMER_REAL, &deadline, NULL);
	errno = saved_errno;
}

static void interrupt(int number)
{
	int saved_errno = errno;

	(void)number;
	tui_stop_waiting();
	errno = saved_errno;
}

int signals_open(struct error *err)
{
	static const int handled[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCHLD };
	struct sigaction action = { .sa_sigaction = note_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART },
			 inherited;
	sigset_t none;

	if (pipe2(pipe_fds, O_CLOEXEC | O_NONBLOCK))
		return error_errno(err, -errno, "cannot make a pipe");
	for (size_t i = 0; i < COUNT_OF(handled); i++) {
		/* nohup is honoured. An ignored INT is not: shells give background jobs that. */
		sigaction(handled[i], NULL, &inherited);
		if (handled[i] != SIGHUP || inherited.sa_handler != SIG_IGN)
			sigaction(handled[i], &action, NULL);
	}
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	/* These become errors of the read or write that caused them. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGTTIN, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	return pipe_fds[0];
}

bool signals_have_stopped(void)
{
	return has_stopped;
}

struct signals_seen signals_take(int fd)
{
	struct signals_seen seen = { 0 };
	unsigned char byte;

	while (read(fd, &byte, 1) == 1) {
		int number = byte & ~FROM_TERMINAL;

		seen.resized |= number == SIGWINCH;
		seen.child_changed |= number == SIGCHLD;
		if (is_stop(number)) {
			seen.stop = number;
			seen.stop_was_typed = byte & FROM_TERMINAL;
		}
	}
	return seen;
}
