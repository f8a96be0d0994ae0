#include "rescue.h"

#include "base/memory.h"
#include "base/util.h"
#include "screen.h"
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static const int fatal_signals[] = { SIGSEGV, SIGBUS, SIGFPE,  SIGILL,	SIGABRT,
				     SIGTRAP, SIGSYS, SIGXCPU, SIGUSR1, SIGUSR2 };

/* A signal handler can be given nothing, and may not call curses. */
static struct {
	struct termios modes;
	char sequence[256];
	size_t length;
	volatile sig_atomic_t is_armed;
	struct cleanup cleanup;
} rescue;

static bool takes_output(void)
{
	return poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT }, 1, 0) > 0;
}

/* Writes to it then succeed, and reads fail. */
static void lead_nowhere(int fd)
{
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(nowhere, fd);
	close(nowhere);
}

void tui_stop_waiting(void)
{
	if (!rescue.is_armed)
		return;
	/* If the terminal hangs up within a mouse report, ncurses reads on until a read fails. */
	lead_nowhere(STDIN_FILENO);
	if (takes_output())
		return;
	/* Only the two together undo a Ctrl-S. */
	tcflow(STDOUT_FILENO, TCOOFF);
	tcflow(STDOUT_FILENO, TCOON);
	if (takes_output())
		return;
	tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
	lead_nowhere(STDOUT_FILENO);
}

static void restore(void *unused)
{
	(void)unused;
	tui_stop_waiting();
	tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
	(void)!write(STDOUT_FILENO, rescue.sequence, rescue.length);
}

static void restore_and_die(int signal_number)
{
	restore(NULL);
	raise(signal_number);
}

static const char *capability(const char *name)
{
	return tigetstr(name) ?: "";
}

void rescue_save_modes(void)
{
	tcgetattr(STDOUT_FILENO, &rescue.modes);
}

void rescue_arm(void)
{
	struct sigaction action = { .sa_handler = restore_and_die,
				    .sa_flags = SA_RESETHAND | SA_NODEFER };

	snprintf(rescue.sequence, sizeof(rescue.sequence), "%s%s%s%s%s",
		 has_mouse() ? "\033[?1006;1000l" : "", capability("sgr0"), capability("cnorm"),
		 capability("rmkx"), capability("rmcup"));
	rescue.length = strlen(rescue.sequence);
	rescue.is_armed = true;
	rescue.cleanup.run = restore;
	cleanup_add(&rescue.cleanup);
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, NULL);
}

void rescue_disarm(void)
{
	rescue.is_armed = false;
	cleanup_remove(&rescue.cleanup);
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		signal(fatal_signals[i], SIG_DFL);
}
