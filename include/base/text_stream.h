/* A stream into memory. That of open_memstream() silently drops what it has no room for. */
#ifndef NUMATOP_BASE_TEXT_STREAM_H
#define NUMATOP_BASE_TEXT_STREAM_H
#include "base/array.h"
#include <stdio.h>

struct text_stream {
	FILE *file;
	ARRAY(char) text;
};

/* @stream must stay in its place. Returns its file. */
FILE *text_stream_open(struct text_stream *stream);
/* Returns the text, which the caller frees. */
char *text_stream_close(struct text_stream *stream);
#endif
