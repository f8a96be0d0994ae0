#include "rescue.h"

#include "base/util.h"
#include "screen.h"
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
} rescue;

static void restore_and_die(int signal_number)
{
	tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
	(void)!write(STDOUT_FILENO, rescue.sequence, rescue.length);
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
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, NULL);
}

void rescue_disarm(void)
{
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		signal(fatal_signals[i], SIG_DFL);
}
