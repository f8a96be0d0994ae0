#include "base/log.h"

#include "base/clock.h"
#include "base/sink.h"
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#define READER_TIMEOUT_MS 100

static struct {
	FILE *file;
	const char *path;
	enum log_level level;
	uint64_t start_ns;
	atomic_int failure;
	unsigned long left_out; /* lines since the last one written; under the file's lock */
} sink;

int log_open(const char *path, enum log_level level, struct error *err)
{
	if (check_not_being_recorded(path, err) < 0)
		return -EBUSY;
	sink.file = fopen(path, "we");
	if (!sink.file)
		return error_errno(err, -errno, "cannot write %s", path);
	sink.path = path;
	sink.level = level;
	sink.start_ns = monotonic_ns();
	return 0;
}

/* The collector writes here, and must not wait for a pipe or terminal that has stalled. */
static int write_line(const char *text)
{
	unsigned long long second = (monotonic_ns() - sink.start_ns) / NS_PER_S;

	if (!poll(&(struct pollfd){ fileno(sink.file), POLLOUT }, 1,
		  sink.left_out ? 0 : READER_TIMEOUT_MS)) {
		sink.left_out++;
		return 0;
	}
	if (sink.left_out)
		fprintf(sink.file, "%llu: %lu lines are left out, because nobody read\n", second,
			sink.left_out);
	sink.left_out = 0;
	return fprintf(sink.file, "%llu: %s\n", second, text) < 0 || fflush(sink.file) ? -errno : 0;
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
	flockfile(sink.file);
	sink.failure = write_line(text) ?: sink.failure;
	funlockfile(sink.file);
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
