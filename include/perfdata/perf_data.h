/* Makes frames from what `perf record` wrote, from the start on. For one thread. */
#ifndef NUMATOP_PERFDATA_PERF_DATA_H
#define NUMATOP_PERFDATA_PERF_DATA_H
#include "frame/frame.h"
#include "frame/request.h"
#include "recording/recording.h"

struct perf_data_options {
	const char *name;	 /* for messages */
	uint64_t interval_ns;	 /* 0: one frame for all of the range */
	struct time_range range; /* samples outside it are left out */
	unsigned int needs;	 /* enum need */
	/* Gets a line for each fault that the file survives, such as a cut-off end. */
	struct strings *warnings;
	bool waits_for_downloads; /* of debug files */
	bool (*is_stopped)(void); /* or NULL. If it says so, the file ends there */
	bool is_directory; /* as of `perf record --threads`; the descriptor is of its file `data` */
	int directory_fd;
};

struct perf_data;

/* Also true for the first version of perf.data, which perf_data_open() refuses by name. */
bool perf_data_has_magic(const char magic[FILE_MAGIC_SIZE]);
/* @magic has been read from @fd, which may be a pipe. Borrows @fd and what @options points to. */
int perf_data_open(struct perf_data **out, int fd, const char magic[FILE_MAGIC_SIZE],
		   const struct perf_data_options *options, struct error *err);
void perf_data_close(struct perf_data *file); /* accepts NULL */

/* Sets *@frame, which the caller frees, and returns 0; or returns SOURCE_ENDED or -errno. */
int perf_data_next(struct perf_data *file, struct frame **frame, struct error *err);
/* As far as it is known from what has been read. */
struct file_span perf_data_span(const struct perf_data *file);
#endif
