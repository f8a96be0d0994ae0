#include "base/sink.h"

#include "base/memory.h"
#include "base/text.h"
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
	struct sink *sink = cookie;

	for (size_t done = 0; done < size && !sink->failure;) {
		ssize_t written = write(sink->fd, bytes + done, size - done);

		if (written < 0)
			sink->failure = errno;
		else
			done += (size_t)written;
	}
	return (ssize_t)size;
}

int sink_open_as(struct sink *sink, const char *path, int flags, mode_t mode, struct error *err)
{
	*sink = (struct sink){ .name = "standard output", .fd = STDOUT_FILENO };
	sink->is_stdout = !path || !strcmp(path, "-");
	if (!sink->is_stdout) {
		sink->name = path;
		sink->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, mode);
	}
	if (sink->fd < 0)
		return error_errno(err, -errno, "cannot write %s", path);
	sink->file = memory_check(
		fopencookie(sink, "w", (cookie_io_functions_t){ .write = write_bytes }));
	return 0;
}

int sink_open(struct sink *sink, const char *path, struct error *err)
{
	return sink_open_as(sink, path, O_TRUNC, 0666, err);
}

int sink_flush(struct sink *sink, struct error *err)
{
	fflush(sink->file);
	if (sink->failure == EINTR)
		return error_set(err, -EINTR, "cannot write %s: its reader is not reading",
				 sink->name);
	return sink->failure ? error_errno(err, -sink->failure, "cannot write %s", sink->name) : 0;
}

int sink_close(struct sink *sink, int rc, struct error *err)
{
	if (!sink->file)
		return rc;
	if (rc >= 0)
		rc = sink_flush(sink, err) ?: rc;
	fclose(sink->file);
	sink->file = NULL;
	if (!sink->is_stdout && close(sink->fd) && rc >= 0)
		return error_errno(err, -errno, "cannot write %s", sink->name);
	return rc;
}

void complain(const char *untrusted)
{
	char clean[1024];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);

	fprintf(stderr, "numatop: %s\n", clean);
}
