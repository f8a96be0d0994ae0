/* The frames of a recording or a perf.data file that lie in a span. */
#ifndef NUMATOP_SOURCE_REEL_H
#define NUMATOP_SOURCE_REEL_H
#include "source/perf_data.h"

struct reel {
	const char *name;
	int fd;
	struct span span;
	struct strings *warnings;
	struct recording *recording; /* or */
	struct perf_data *perf_data;
	struct perf_data_options perf_options;
	uint64_t origin_ns;  /* the start of the file's first frame */
	struct frame *first; /* until it is read */
};

/* Fails if the span holds no frame. Either way, @reel is to be closed. It must not move. */
int reel_open(struct reel *reel, const struct file_options *options, struct strings *warnings,
	      struct error *err);
void reel_close(struct reel *reel);

/* Sets *@frame to the next one, which the caller frees, or to NULL at the end. */
int reel_read(struct reel *reel, struct frame **frame, struct error *err);
/* Gives it a recording that can seek, if need be by copying its frames to memory. */
int reel_make_seekable(struct reel *reel, struct error *err);
/* Goes to the frame that holds @moment. */
void reel_seek(struct reel *reel, struct moment moment);
/* Reads the last frame that ends before @end_ns, as reel_read() does. */
int reel_read_back(struct reel *reel, uint64_t end_ns, struct frame **frame, struct error *err);
#endif
