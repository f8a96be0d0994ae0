#include "labels.h"

#include "base/text.h"
#include <limits.h>
#include <string.h>

/* They mean nothing to Prometheus, but something to a terminal that shows a scrape. */
static size_t control_length(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	if (bytes[0] == 0xc2 && bytes[1] < 0xa0)
		return 2;
	return (bytes[0] < ' ' && bytes[0] != '\n') || bytes[0] == 0x7f;
}

size_t labels_append(char text[LABELS_SIZE], size_t used, const char *name, const char *untrusted)
{
	char clean[LABEL_VALUE_SIZE], *end = text + used;

	/* To Prometheus, an empty label is no label. */
	if (!*untrusted)
		return used;
	text_clean(clean, sizeof(clean), untrusted, TEXT_UNICODE, INT_MAX);
	end = stpcpy(stpcpy(stpcpy(end, used ? "," : ""), name), "=\"");
	for (const char *at = clean; *at; at++) {
		if (strchr("\\\"\n", *at)) {
			*end++ = '\\';
			*end++ = *at == '\n' ? 'n' : *at;
		} else if (control_length(at)) {
			at += control_length(at) - 1;
			*end++ = '?';
		} else {
			*end++ = *at;
		}
	}
	return (size_t)(stpcpy(end, "\"") - text);
}
