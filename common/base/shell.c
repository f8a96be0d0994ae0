#include "base/shell.h"

#include <stdio.h>
#include <string.h>

static bool is_plain(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	       (byte >= '0' && byte <= '9') || strchr("_-+=:,./@%", byte);
}

static bool is_printable(char byte)
{
	return byte >= ' ' && byte <= '~';
}

bool shell_append(char *line, size_t size, const char *word)
{
	bool needs_quotes = !*word, needs_escapes = false;
	size_t used = strlen(line);

	for (const char *at = word; *at; at++) {
		needs_quotes |= !is_plain(*at);
		needs_escapes |= !is_printable(*at);
	}
	used += (size_t)snprintf(line + used, size - used, "%s%s%s", used ? " " : "",
				 needs_escapes ? "$" : "", needs_quotes ? "'" : "");
	for (const char *at = word; *at && used < size; at++) {
		if (needs_escapes && (!is_printable(*at) || strchr("'\\", *at)))
			used += (size_t)snprintf(line + used, size - used, "\\%03o",
						 (unsigned char)*at);
		else if (*at == '\'')
			used += (size_t)snprintf(line + used, size - used, "'\\''");
		else
			used += (size_t)snprintf(line + used, size - used, "%c", *at);
	}
	if (needs_quotes && used < size)
		used += (size_t)snprintf(line + used, size - used, "'");
	return used < size;
}

bool shell_is_quoted(const char *line)
{
	for (const char *at = line; *at; at++) {
		bool has_escapes = !strncmp(at, "$'", 2);

		if (!strncmp(at, "\\'", 2)) {
			at++;
		} else if (has_escapes || *at == '\'') {
			for (at += 1 + has_escapes; *at != '\''; at++)
				if (!is_printable(*at) ||
				    (has_escapes && *at == '\\' && (at[1] < '0' || at[1] > '7')))
					return false;
		} else if (*at != ' ' && !is_plain(*at)) {
			return false;
		}
	}
	return true;
}
