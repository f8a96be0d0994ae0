/* Words for a command that a person will paste into a shell. */
#ifndef NUMATOP_BASE_SHELL_H
#define NUMATOP_BASE_SHELL_H
#include <stdbool.h>
#include <stddef.h>

/*
 * Appends a space, unless @line is empty, and the untrusted @word in printable ASCII, quoted where
 * need be. False if it does not fit.
 */
bool shell_append(char *line, size_t size, const char *word);
/* Whether @line is only such words, and so can do nothing but be arguments. */
bool shell_is_quoted(const char *line);
#endif
