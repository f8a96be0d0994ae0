/* Text from other processes is untrusted bytes. These make it safe, whatever the locale. */
#ifndef NUMATOP_BASE_TEXT_H
#define NUMATOP_BASE_TEXT_H
#include <stddef.h>

enum text_style {
	TEXT_UNICODE,	/* valid UTF-8: a bad byte becomes U+FFFD, and controls stay */
	TEXT_PRINTABLE, /* UTF-8 in which whatever is not a visible character is '?' */
	TEXT_ASCII,	/* the same, for terminals that know only ASCII */
};

/* Enough for any text of @length bytes. */
#define TEXT_CLEAN_SIZE(length) (3 * (length) + 1)

/*
 * Copies as many whole characters as fit in @size bytes, with the NUL, and in @max_width terminal
 * cells. Returns the cells used.
 */
int text_clean(char *out, size_t size, const char *raw, enum text_style style, int max_width);
/* The cells that all of @raw takes once cleaned. */
int text_width(const char *raw, enum text_style style);
/* How many bytes of clean @text go on a line of @width, if it is broken at spaces. */
int wrapped_length(const char *text, int width);
#endif
