#include "base/text_stream.h"

#include "base/memory.h"
#include <string.h>

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
	struct text_stream *stream = cookie;

	array_reserve(&stream->text, stream->text.count + size);
	memcpy(stream->text.items + stream->text.count, bytes, size);
	stream->text.count += size;
	return (ssize_t)size;
}

FILE *text_stream_open(struct text_stream *stream)
{
	FILE *file = fopencookie(stream, "w", (cookie_io_functions_t){ .write = append });

	*stream = (struct text_stream){ memory_check(file) };
	return file;
}

char *text_stream_close(struct text_stream *stream)
{
	fclose(stream->file);
	array_push(&stream->text);
	return stream->text.items;
}
