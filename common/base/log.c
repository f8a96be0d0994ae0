#include "base/log.h"

#include "base/clock.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static struct {
	FILE *file;
	const char *path;
	enum log_level level;
	uint64_t start_ns;
	atomic_int failure;
} sink;

int log_open(const char *path, enum log_level level, struct error *err)
{
	sink.file = fopen(path, "we");
	if (!sink.file)
		return error_errno(err, -errno, "cannot write %s", path);
	sink.path = path;
	sink.level = level;
	sink.start_ns = monotonic_ns();
	return 0;
}

void log_write(enum log_level level, const char *format, ...)
{
	char text[1024];
	va_list args;

	if (!sink.file || level > sink.level)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (fprintf(sink.file, "%llu: %s\n", (monotonic_ns() - sink.start_ns) / NS_PER_S, text) <
		    0 ||
	    fflush(sink.file))
		sink.failure = -errno;
}

int log_check(struct error *err)
{
	return sink.failure ? error_errno(err, sink.failure, "cannot write %s", sink.path) : 0;
}

void log_close(void)
{
	if (sink.file)
		fclose(sink.file);
	sink.file = NULL;
}
