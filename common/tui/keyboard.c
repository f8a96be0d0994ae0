#include "tui/keyboard.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	PIPE_TIMEOUT_MS = 100
};

static bool input_is_waiting(void)
{
	return poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) > 0;
}

static bool read_byte(struct keyboard *keyboard, unsigned char *byte)
{
	*byte = keyboard->lookahead;
	keyboard->lookahead = 0;
	if (*byte)
		return true;
	if (!input_is_waiting())
		return false;
	keyboard->has_ended = read(STDIN_FILENO, byte, 1) != 1;
	return !keyboard->has_ended;
}

/* Without curses, the arrows are the only sequences that matter: ESC [ A and ESC O A, or B. */
static int read_after_escape(struct keyboard *keyboard)
{
	unsigned char byte;

	if (!read_byte(keyboard, &byte))
		return INPUT_ESCAPE;
	if (byte != '[' && byte != 'O') {
		keyboard->lookahead = byte;
		return INPUT_ESCAPE;
	}
	/* The digits in a sequence such as ESC [ 5 ~ are not sort keys. */
	while (read_byte(keyboard, &byte) && byte >= '0' && byte <= ';')
		;
	if (byte == 'A')
		return INPUT_UP;
	return byte == 'B' ? INPUT_DOWN : 0;
}

static bool read_plain_key(struct keyboard *keyboard, struct tui_input *input)
{
	unsigned char byte;

	if (!read_byte(keyboard, &byte))
		return false;
	*input = (struct tui_input){ byte == INPUT_ESCAPE ? read_after_escape(keyboard) : byte };
	return true;
}

bool keyboard_read(struct keyboard *keyboard, struct tui *tui, struct browser *browser,
		   struct tui_input *input)
{
	int waiting = 0;

	if (keyboard->has_ended)
		return false;
	if (!tui)
		return read_plain_key(keyboard, input);
	if (tui_read(tui, browser, input))
		return true;
	/* Curses reports the end of input just as it reports none yet. */
	keyboard->has_ended =
		input_is_waiting() && (ioctl(STDIN_FILENO, FIONREAD, &waiting) || !waiting);
	return false;
}

void keyboard_wait(const struct keyboard *keyboard)
{
	if (!keyboard->has_ended && !isatty(STDIN_FILENO))
		poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, PIPE_TIMEOUT_MS);
}

void keyboard_replace(struct keyboard *keyboard, bool has_screen)
{
	int fd = has_screen ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;

	keyboard->has_ended = fd < 0 || dup2(fd, STDIN_FILENO) < 0;
	if (fd >= 0)
		close(fd);
}
