#include "source/perf_data.h"

#include <string.h>

bool perf_data_has_magic(const char magic[FILE_MAGIC_SIZE])
{
	return !memcmp(magic, "PERFILE2", FILE_MAGIC_SIZE);
}

int perf_data_open(struct perf_data **out, int fd, const char magic[FILE_MAGIC_SIZE],
		   const struct perf_data_options *options, struct error *err)
{
	(void)out, (void)fd, (void)magic;
	return error_set(err, -ENOTSUP, "%s: perf.data cannot be read", options->name);
}

void perf_data_close(struct perf_data *file)
{
	(void)file;
}

int perf_data_next(struct perf_data *file, struct frame **frame, struct error *err)
{
	(void)file, (void)frame, (void)err;
	return SOURCE_ENDED;
}
