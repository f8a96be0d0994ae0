#include "base/text.h"

#include "base/util.h"
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

struct glyph {
	const char *bytes;
	size_t size, consumed;
	int width;
};

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static struct glyph next_non_ascii(const char *raw, enum text_style style)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	mbstate_t state = { 0 };
	wchar_t code = 0;
	locale_t previous;
	size_t size;
	int width;

	pthread_once(&once, load_utf8_locale);
	previous = uselocale(utf8_locale);
	size = mbrtowc(&code, raw, strnlen(raw, 4), &state);
	width = wcwidth(code);
	uselocale(previous);

	if (size > 4 || code > 0x10ffff)
		return style == TEXT_UNICODE ? (struct glyph){ "\xef\xbf\xbd", 3, 1, 1 }
					     : (struct glyph){ "?", 1, 1, 1 };
	/* Characters without width include those that reorder a line or hide part of it. */
	if (style == TEXT_ASCII || (style == TEXT_PRINTABLE && width < 1))
		return (struct glyph){ "?", 1, size, 1 };
	return (struct glyph){ raw, size, size, MAX(width, 0) };
}

static struct glyph next_glyph(const char *raw, enum text_style style)
{
	unsigned char byte = (unsigned char)*raw;
	bool is_control = byte < ' ' || byte == 0x7f;

	if (byte >= 0x80)
		return next_non_ascii(raw, style);
	return (struct glyph){ is_control && style != TEXT_UNICODE ? "?" : raw, 1, 1, 1 };
}

int text_clean(char *out, size_t size, const char *raw, enum text_style style, int max_width)
{
	size_t used = 0;
	int width = 0;

	while (*raw) {
		struct glyph glyph = next_glyph(raw, style);

		if (used + glyph.size >= size || glyph.width > max_width - width)
			break;
		memcpy(out + used, glyph.bytes, glyph.size);
		used += glyph.size;
		width += glyph.width;
		raw += glyph.consumed;
	}
	out[used] = '\0';
	return width;
}

int text_width(const char *raw, enum text_style style)
{
	int width = 0;

	while (*raw) {
		struct glyph glyph = next_glyph(raw, style);

		width += glyph.width;
		raw += glyph.consumed;
	}
	return width;
}

int wrapped_length(const char *text, int width)
{
	const char *space;

	if ((int)strlen(text) <= width)
		return (int)strlen(text);
	space = memrchr(text, ' ', (size_t)width + 1);
	if (space && space > text)
		return (int)(space - text);
	/* Not inside a character. */
	while (width > 1 && (text[width] & 0xc0) == 0x80)
		width--;
	return width;
}
