/* The terminal is given back when memory runs out. */
#include "support/fixture.h"

#include "tui/tui.h"
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define XTERM_MAIN_SCREEN "\033[?1049l"

/* In a program of its own, because a forked child runs no cleanups. */
static int run_out_on(const char *terminal)
{
	int fd = open(terminal, O_RDWR | O_NOCTTY);
	struct error err;
	struct tui *tui;

	for (int standard = 0; standard <= STDERR_FILENO; standard++)
		dup2(fd, standard);
	setenv("TERM", "xterm", 1);
	if (tui_open(&tui, &err) < 0)
		return 2;
	out_of_memory();
}

static void the_message_comes_on_a_restored_terminal(void **state)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY), status;
	struct termios before = { 0 }, after = { 0 };
	char output[4096] = "";
	size_t size = 0;
	pid_t child;

	(void)state;
	assert_true(master >= 0 && !unlockpt(master) && !tcgetattr(master, &before));
	child = fork();
	if (!child)
		_exit(execl("/proc/self/exe", "rescue_test", ptsname(master), NULL));
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(WEXITSTATUS(status), 1);
	for (ssize_t got; (got = read(master, output + size, sizeof(output) - 1 - size)) > 0;)
		size += (size_t)got;
	expect_within(strstr(output, XTERM_MAIN_SCREEN) ?: "", "numatop: out of memory\r\n");
	assert_int_equal(tcgetattr(master, &after), 0);
	assert_int_equal(after.c_lflag, before.c_lflag);
	close(master);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_message_comes_on_a_restored_terminal),
	};

	return argc > 1 ? run_out_on(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
