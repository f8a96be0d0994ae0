#include "sink.h"

#include "base/text.h"
#include <limits.h>
#include <stdio_ext.h>
#include <string.h>

int sink_open(struct sink *sink, const char *path, struct error *err)
{
	if (!path || !strcmp(path, "-"))
		*sink = (struct sink){ stdout, "standard output" };
	else
		*sink = (struct sink){ fopen(path, "we"), path };
	return sink->file ? 0 : error_errno(err, -errno, "cannot write %s", path);
}

int sink_flush(struct sink *sink, struct error *err)
{
	int failure;

	/* After an earlier write has failed, errno still says why: nothing but writes came since.
	 */
	if (!ferror(sink->file) && !fflush(sink->file))
		return 0;
	failure = errno ?: EIO;
	__fpurge(sink->file);
	if (failure == EINTR)
		return error_set(err, -EINTR, "cannot write %s: its reader is not reading",
				 sink->name);
	return error_errno(err, -failure, "cannot write %s", sink->name);
}

int sink_close(struct sink *sink, int rc, struct error *err)
{
	if (!sink->file)
		return rc;
	if (rc >= 0)
		rc = sink_flush(sink, err) ?: rc;
	if (sink->file != stdout && fclose(sink->file) && rc >= 0)
		rc = error_errno(err, -errno, "cannot write %s", sink->name);
	sink->file = NULL;
	return rc;
}

void complain(const char *untrusted)
{
	char clean[1024];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	fprintf(stderr, "numatop: %s\n", clean);
}
