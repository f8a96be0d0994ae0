/* The file that holds frames, one after another. docs/recordings.md has the format. */
#ifndef NUMATOP_RECORDING_RECORDING_H
#define NUMATOP_RECORDING_RECORDING_H
#include "base/bytes.h"
#include "frame/frame.h"
#include "frame/time_range.h"

#define FILE_MAGIC_SIZE 8
/* What a file takes beyond its intervals. */
#define RECORDING_OVERHEAD 72

bool recording_has_magic(const char magic[FILE_MAGIC_SIZE]);

/* A zeroed one is ready. It may write several files, one after another. */
struct recording_writer {
	uint64_t marker;			/* 0 until the file has a header */
	uint64_t start_ns, end_ns, end_unix_ns; /* of the interval that is packed */
	struct ZSTD_CCtx_s *compressor;
	struct bytes plain, packed;
};

/* Makes `packed` the bytes of the next interval. */
int recording_pack(struct recording_writer *writer, const struct frame *frame, struct error *err);
/* The caller checks the stream for errors. After an end, a write starts another file. */
void recording_write(struct recording_writer *writer, FILE *out);
void recording_write_end(struct recording_writer *writer, FILE *out);
void recording_writer_free(struct recording_writer *writer);

struct recording;

/*
 * The magic has been read from @fd, which may be a pipe. Borrows the arguments. @warnings gets a
 * line for each fault that the file survives.
 */
int recording_open(struct recording **out, int fd, const char *name, struct strings *warnings,
		   struct error *err);
/* A second reader of one that can seek, at its start. It borrows what @recording does. */
struct recording *recording_clone(const struct recording *recording, struct strings *warnings);
void recording_close(struct recording *recording); /* accepts NULL */

/* Sets *@frame to the next one, which the caller frees, or to NULL at the end. */
int recording_read(struct recording *recording, struct frame **frame, struct error *err);
/* Where the times that people give count from. */
uint64_t recording_start_ns(const struct recording *recording);
/* Not in a pipe, nor in files that were joined, whose clocks need not agree. */
bool recording_can_seek(const struct recording *recording);
/* Goes to the first interval that ends after @ns, by the wall clock or else the monotonic one. */
void recording_seek(struct recording *recording, uint64_t ns, bool is_wall_time);
/*
 * Where the wall clock jumps, a time of day can come twice or out of order, and bisecting fails.
 * There this makes each end of @range the first moment at which the clock ran or jumped up to it.
 * The recording must be able to seek, and keeps its place.
 */
void recording_pin_range(struct recording *recording, struct time_range *range);
/* The end of the last interval of one that can seek, or 0. It keeps its place. */
uint64_t recording_end_ns(struct recording *recording);
/* Goes to the last interval that ends before @end_ns and returns its end, or stays and gives 0. */
uint64_t recording_seek_back(struct recording *recording, uint64_t end_ns);
#endif
